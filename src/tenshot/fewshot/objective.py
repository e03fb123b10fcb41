"""What a step minimises: MT-GAN's Eq. 9. On the first step it is Eq. 3, and on a query Eq. 12.

It is a function of networks and a batch, and serves both recipes, in `learn` and in meta-training.
"""

from collections.abc import Sequence
from typing import Protocol, Self

from torch import Tensor

from tenshot.fewshot.recipe import Recipe
from tenshot.losses.cycle import cycle_loss
from tenshot.losses.identity import identity_loss
from tenshot.losses.players import Losses


class Play(Protocol):
    """One direction's networks and batch: F, D_Y, x and y; or the dual's H, D_X, y and x."""

    @property
    def x(self) -> Tensor: ...
    @property
    def y(self) -> Tensor: ...

    def there(self) -> Tensor:
        """F(x)."""

    def back(self, translated: Tensor, dual: Self) -> Tensor:
        """H(F(x))."""

    def same(self) -> Tensor:
        """F(y)."""

    def judged(self, translated: Tensor) -> Losses:
        """Eq. 4, and any further terms of the recipe."""


def objective(plays: Sequence[Play], recipe: Recipe) -> Losses:
    """For one direction, or for a direction and its dual."""
    judged, cycles, identities = [], [], []
    for play, dual in zip(plays, reversed(plays), strict=True):
        translated = play.there()
        judged.append(play.judged(translated))
        if dual is not play:
            cycles.append(cycle_loss(play.back(translated, dual), play.x))  # Eq. 5
            identities.append(identity_loss(play.same(), play.y))  # Eq. 6
    if len(plays) == 1:
        return judged[0]
    cycle, identity = cycles[0] + cycles[1], identities[0] + identities[1]
    adversarial = judged[0].generators + judged[1].generators
    return Losses(
        generators=adversarial + recipe.cycle * cycle + recipe.identity * identity,
        critics=judged[0].critics + judged[1].critics,
        terms={"cycle": cycle, "identity": identity},
    )
