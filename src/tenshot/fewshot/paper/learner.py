"""Fine-tuning F, H, D_Y and D_X on one task (MT-GAN Eq. 1-2 and 7-8)."""

import copy
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from tenshot.fewshot.learner import Sides
from tenshot.fewshot.objective import half, objective
from tenshot.fewshot.paper.history import History
from tenshot.fewshot.paper.play import PaperPlay
from tenshot.fewshot.recipe import PaperRecipe
from tenshot.hardware import Hardware
from tenshot.losses.players import Losses
from tenshot.media.picture import Pixels
from tenshot.networks.norms import calibrate
from tenshot.networks.pretrained import Weights
from tenshot.networks.resnet_translator import ResnetTranslator
from tenshot.networks.starts import Players, ResnetPlayers
from tenshot.networks.stored import as_saved
from tenshot.training.checkpoint import State
from tenshot.training.optimisers import assign, descend, published_adam
from tenshot.training.replay import Gradients, Replayed, side_by_side
from tenshot.training.squares import random_square

_JITTER = 136 / 128  # pictures are read this much larger than they are cropped
_CALIBRATION_PIXELS = 2**19  # 32 crops of 128 px


class PaperMethod:
    downloads: tuple[Weights, ...] = ()

    def __init__(self, recipe: PaperRecipe, hardware: Hardware, size: int | None) -> None:
        self.recipe, self.hardware, self.size = recipe, hardware, size
        self.reading_size = size and round(size * _JITTER)

    def blank(self) -> ResnetPlayers:
        recipe = self.recipe
        return ResnetPlayers(
            recipe.width, recipe.blocks, recipe.critic_width, recipe.critic_halvings
        )

    def learner(
        self, support: Sides, start: Players | None, seed: int, *, both: bool, inner: bool
    ) -> PaperLearner:
        """It always learns both ways. With no start, this is CycleGAN."""
        assert start is None or isinstance(start, ResnetPlayers)
        # Eq. 1-2: F and D_Y begin as G and D, and H and D_X as the copies wc(G) and wc(D).
        primal, dual = (copy.deepcopy(start) if start else self.blank() for _ in range(2))
        return PaperLearner(self, support, primal, dual, seed, inner)


class PaperLearner:
    def __init__(
        self,
        method: PaperMethod,
        support: Sides,
        primal: ResnetPlayers,
        dual: ResnetPlayers,
        seed: int,
        inner: bool,
    ) -> None:
        self.recipe, self.hardware, self.size = method.recipe, method.hardware, method.size
        self.support, self.primal, self.dual, self.seed = support, primal, dual, seed
        self.crop = min(self.recipe.crop, (self.size or self.recipe.crop) // 4 * 4)
        self.histories = [History(self.recipe.history, self.crop) for _ in range(2)]
        networks = nn.ModuleList([primal, dual, *self.histories]).train().requires_grad_()
        self.hardware.place(networks)

        self.generators = [*primal.generator.parameters(), *dual.generator.parameters()]
        self.critics = [*primal.critic.parameters(), *dual.critic.parameters()]
        self.weights: list[Tensor] = [*self.generators, *self.critics]
        self.optimiser = (
            torch.optim.SGD(self.weights, self.recipe.inner_learning_rate, fused=True)
            if inner
            else published_adam(self.weights, self.recipe.learning_rate)
        )
        self.state: State = {"networks": networks, "optimiser": self.optimiser}
        self._replayed = Replayed()

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        """Eq. 7-8: all four networks move at once."""
        gradients, report = self._replayed(self._differentiate, *self.batch(index))
        assign(self.weights, gradients)
        descend([self.optimiser])
        return report

    def batch(self, step: int) -> list[Tensor]:
        """x and y, then each direction's order for its history."""
        random = np.random.default_rng((self.seed, 0, step))
        sides = [self._crops(pictures, self.recipe.batch, random) for pictures in self.support]
        return sides + [
            self.hardware.send(history.order(step, len(side), random))
            for history, side in zip(self.histories, sides, strict=True)
        ]

    def losses(self, *batch: Tensor) -> Losses:
        """Eq. 9."""
        return self._objective(*self._plays(*batch))

    def query_losses(self, query: Sides) -> Iterator[Losses]:
        """Eq. 12. Generators normalise by their support sets, as the saved translators will."""
        random = np.random.default_rng((self.seed, 1))
        x, y = (self._crops(pictures, len(pictures), random) for pictures in query)
        supports, form = self._calibration(), self.recipe.adversarial
        yield self._objective(
            PaperPlay(self.primal, x, y, form, supports[0]),
            PaperPlay(self.dual, y, x, form, supports[1]),
        )

    def translators(self) -> list[ResnetTranslator]:
        translators = []
        for players, pictures in zip((self.primal, self.dual), self._calibration(), strict=True):
            with torch.random.fork_rng(devices=[]):
                translator = ResnetTranslator(self.size, self.recipe.width, self.recipe.blocks)
            translator.generator = as_saved(players.generator)
            with self.hardware.autocast():
                calibrate(translator.generator, pictures)
            translators.append(translator.eval())
        return translators

    def _plays(self, x: Tensor, y: Tensor, *orders: Tensor) -> tuple[PaperPlay, PaperPlay]:
        past = [
            partial(history, order=order) if self.recipe.history else None
            for history, order in zip(self.histories, orders, strict=True)
        ]
        return (
            PaperPlay(self.primal, x, y, self.recipe.adversarial, history=past[0]),
            PaperPlay(self.dual, y, x, self.recipe.adversarial, history=past[1]),
        )

    def _differentiate(self, *batch: Tensor) -> Gradients:
        """Eq. 9 by halves, which a CPU holds one at a time and a GPU runs at once."""

        def of_half(play: PaperPlay, dual: PaperPlay) -> Gradients:
            with self.hardware.autocast():
                losses = half(play, dual, self.recipe)
            critic = list(play.players.critic.parameters())
            return losses.gradients(self.generators, critic), losses.report()

        plays, shared = self._plays(*batch), len(self.generators)
        (first, report), (second, other) = side_by_side(
            [partial(of_half, *plays), partial(of_half, *plays[::-1])]
        )
        torch._foreach_add_(first[:shared], second[:shared])
        return first + second[shared:], {name: report[name] + other[name] for name in report}

    def _objective(self, *plays: PaperPlay) -> Losses:
        with self.hardware.autocast():
            return objective(plays, self.recipe)

    def _calibration(self) -> list[Tensor]:
        random = np.random.default_rng((self.seed, 2))
        count = max(self.recipe.batch, _CALIBRATION_PIXELS // self.crop**2)
        return [self._crops(pictures, count, random) for pictures in self.support]

    def _crops(self, pictures: Sequence[Pixels], most: int, random: np.random.Generator) -> Tensor:
        chosen = random.permutation(len(pictures))[:most].tolist()
        crops = [random_square(pictures[index], self.crop, random) for index in chosen]
        return self.hardware.send(torch.cat(crops))
