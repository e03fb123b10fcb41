"""Translating many files: their names, the workers, and the output manifest."""
