"""Picture and video files. The only user of pyvips, tifffile and PyAV."""
