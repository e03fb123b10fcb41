"""What a long job tells whoever is watching it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import SupportsFloat


@dataclass(frozen=True)
class Progress:
    """`done` counts steps or pictures; `fraction` runs from 0 to 1."""

    done: int
    fraction: float
    seconds_left: float
    # The latest training step's. `float()` reads one, and waits for the device.
    losses: Mapping[str, SupportsFloat] = field(default_factory=dict, compare=False)


Watcher = Callable[[Progress], None]
