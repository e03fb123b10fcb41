"""The discriminators and classifiers of every method."""
