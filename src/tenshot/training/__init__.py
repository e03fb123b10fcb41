"""What every trainer shares: the loop, its budget, checkpoints and settings."""
