"""What a long job tells whoever is watching it."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`done` counts steps or pictures; `fraction` runs from 0 to 1."""

    done: int
    fraction: float
    seconds_left: float


Watcher = Callable[[Progress], None]
