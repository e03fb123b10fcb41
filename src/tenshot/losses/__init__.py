"""Loss terms, a family a file."""
