"""The translator contract, and one module for each architecture in a model file."""
