"""What a long job tells whoever is watching it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, SupportsFloat

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Progress:
    """`done` counts steps or pictures; `fraction` runs from 0 to 1."""

    done: int
    fraction: float
    seconds_left: float
    # The latest training step's. `float()` reads one, and waits for the device.
    losses: Mapping[str, SupportsFloat] = field(default_factory=dict, compare=False)
    # Only trainers give these. `stop()` ends the run as Ctrl-C does. `sheet()` draws the contact
    # sheet of the model as it is now, and must be called before the watcher returns.
    stop: Callable[[], None] | None = field(default=None, compare=False)
    sheet: Callable[[], Image] | None = field(default=None, compare=False)
    # Where a trainer saves its model if this step is the last.
    output: Path | None = field(default=None, compare=False)


Watcher = Callable[[Progress], None]
