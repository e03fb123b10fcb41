"""The translator contract, the architectures and the frozen extractors."""
