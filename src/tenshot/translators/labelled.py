"""What the translators that take a label have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from tenshot.networks.limits import require_within
from tenshot.translators.contract import Context, Translator

LABELLED_SIZES = range(32, 1025)
MAX_LABELS = 256


class Labelled[Own: Context = Any](Translator[Own]):
    """A label is (N, labels): 1 turns one on, -1 turns it off, and 0 leaves it as it is."""

    size: int

    def __init__(self, size: int, labels: Sequence[str], exclusive: bool, **more: Any) -> None:
        super().__init__(size=size, labels=list(labels), exclusive=exclusive, **more)
        require_within(LABELLED_SIZES, size)
        require_within(range(1, MAX_LABELS + 1), len(labels))
        if not all(isinstance(label, str) for label in labels):
            raise TypeError(f"Expected names, got {labels}")
        self.size, self.labels, self.exclusive = size, tuple(labels), exclusive

    @abstractmethod
    def edit(self, pictures: Tensor, label: Tensor) -> Tensor:
        """What `forward` does once the label is complete. Training calls this."""
