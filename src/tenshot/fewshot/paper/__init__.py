"""The `paper` recipe: CycleGAN's game on two networks of each kind, and its step."""
