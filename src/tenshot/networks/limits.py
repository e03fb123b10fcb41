"""The largest networks that can be built."""

MAX_WIDTH = 512


def require_within(allowed: range, *values: int) -> None:
    """Constructors call this, so that a damaged file cannot ask for a network of any size."""
    if not all(isinstance(value, int) and value in allowed for value in values):
        raise ValueError(f"Expected {allowed[0]} to {allowed[-1]}, got {values}")
