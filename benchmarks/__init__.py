"""Measurements. Run one from the repository's root, as `python -m benchmarks.speed.step`."""
