"""MT-GAN: a translation learned from a few unpaired pictures a side."""
