"""DAI2I: a frozen translator, adapted to pictures that it never saw."""
