"""Meta-training, for either few-shot recipe."""
