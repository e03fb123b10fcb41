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
    if len(plays) == 1:
        return plays[0].judged(plays[0].there())
    primal, dual = plays
    return half(primal, dual, recipe) + half(dual, primal, recipe)


def half(play: Play, dual: Play, recipe: Recipe) -> Losses:
    """The terms in which `play`'s generator runs first."""
    translated = play.there()
    judged = play.judged(translated)  # Eq. 4
    cycle = cycle_loss(play.back(translated, dual), play.x)  # Eq. 5
    identity = identity_loss(play.same(), play.y)  # Eq. 6
    return Losses(
        generators=judged.generators + recipe.cycle * cycle + recipe.identity * identity,
        critics=judged.critics,
        terms=judged.terms | {"cycle": cycle, "identity": identity},
    )
