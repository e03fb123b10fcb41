"""The ways of training a translator or a start."""
