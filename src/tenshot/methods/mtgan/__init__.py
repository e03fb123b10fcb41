"""MT-GAN on one task: the `paper` recipe, and what any few-shot recipe must offer."""
