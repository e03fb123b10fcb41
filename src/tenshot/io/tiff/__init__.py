"""TIFF, through tifffile: scientific stacks, maps and pyramids as well as photos."""
