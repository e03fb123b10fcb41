"""What the benchmarks share: episodes, timing, resuming and a judge of attributes."""
