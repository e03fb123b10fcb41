"""StarGAN: one translator for many labels."""
