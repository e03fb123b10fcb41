"""What `learn` and meta-training ask of a recipe."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from tenshot.extractors.downloads import Weights
from tenshot.io.picture import Pixels
from tenshot.losses.adversarial import Losses
from tenshot.training.loop import Trainer
from tenshot.translators.contract import Translator
from tenshot.translators.starts import Gan

Sides = tuple[Sequence[Pixels], Sequence[Pixels]]  # source and target, at the reading size


class Learner(Trainer, Protocol):
    """Fine-tunes on one task's support set."""

    @property
    def primal(self) -> Gan:
        """F and D_Y, as they are now."""

    def query_losses(self, query: Sides) -> Iterator[Losses]:
        """Eq. 12 on other pictures of the task, in one batch or several."""

    def translators(self) -> Sequence[Translator]:
        """Each direction as a model file holds it."""


class Method(Protocol):
    """A recipe, on a device and at a size."""

    downloads: list[Weights]
    reading_size: int | None  # the short side at which it wants its pictures; None for their own

    def blank(self) -> Gan:
        """Networks with random weights, drawn from PyTorch's global generator."""

    def learner(
        self, support: Sides, start: Gan | None, seed: int, *, both: bool, inner: bool
    ) -> Learner:
        """`start` is copied. `inner` asks for meta-training's inner loop, not the test-time one."""
