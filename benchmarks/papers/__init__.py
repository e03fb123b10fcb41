"""The experiments of MT-GAN and DAI2I."""
