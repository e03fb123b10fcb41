"""Fine-tuning F, H, D_Y and D_X on one task (MT-GAN Eq. 1-2 and 7-8)."""

import copy
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from tenshot.extractors.downloads import Weights
from tenshot.hardware import Hardware
from tenshot.io.picture import Pixels
from tenshot.losses.adversarial import Losses
from tenshot.methods.mtgan.history import History
from tenshot.methods.mtgan.learner import Sides
from tenshot.methods.mtgan.objective import Direction, half, objective
from tenshot.methods.mtgan.recipe import PaperRecipe
from tenshot.networks.norms import calibrate
from tenshot.training.checkpoint import State
from tenshot.training.cuda_graph import CudaGraph, Gradients, side_by_side
from tenshot.training.optimisers import Sgd
from tenshot.training.squares import random_square
from tenshot.training.update import Updater
from tenshot.translators.resnet import ResnetTranslator
from tenshot.translators.starts import Gan, ResnetGan
from tenshot.translators.stored import as_saved

_JITTER = 136 / 128  # pictures are read this much larger than they are cropped
_CALIBRATION_PIXELS = 2**19  # 32 crops of 128 px


class PaperMethod:
    def __init__(self, recipe: PaperRecipe, hardware: Hardware, size: int | None) -> None:
        self.recipe, self.hardware, self.size = recipe, hardware, size
        self.downloads: list[Weights] = []
        self.reading_size = size and round(size * _JITTER)

    def blank(self) -> ResnetGan:
        recipe = self.recipe
        return ResnetGan(recipe.width, recipe.blocks, recipe.critic_width, recipe.critic_halvings)

    def learner(
        self, support: Sides, start: Gan | None, seed: int, *, both: bool, inner: bool
    ) -> PaperTrainer:
        """It always learns both ways. With no start, it has no meta-learning."""
        assert start is None or isinstance(start, ResnetGan)
        # Eq. 1-2: F and D_Y begin as G and D, and H and D_X as the copies wc(G) and wc(D).
        primal, dual = (copy.deepcopy(start) if start else self.blank() for _ in range(2))
        return PaperTrainer(self, support, primal, dual, seed, inner)


class PaperTrainer:
    def __init__(
        self,
        method: PaperMethod,
        support: Sides,
        primal: ResnetGan,
        dual: ResnetGan,
        seed: int,
        inner: bool,
    ) -> None:
        self.recipe, self.hardware, self.size = method.recipe, method.hardware, method.size
        self.support, self.primal, self.dual, self.seed = support, primal, dual, seed
        self.crop = min(self.recipe.crop, (self.size or self.recipe.crop) // 4 * 4)
        self.histories = [History(self.recipe.history, self.crop) for _ in range(2)]
        networks = nn.ModuleList([primal, dual, *self.histories]).train().requires_grad_()
        self.hardware.place(networks)

        generators = nn.ModuleList([primal.generator, dual.generator])
        discriminators = nn.ModuleList([primal.critic, dual.critic])
        self.generators = list(generators.parameters())
        self.discriminators = list(discriminators.parameters())
        self.weights: list[Tensor] = [*self.generators, *self.discriminators]
        if inner:
            rate = self.recipe.inner_learning_rate
            self.update = Updater(generators, {"sgd": Sgd(self.weights, rate)})
        else:
            self.update = Updater.of(generators, discriminators, self.recipe, self.hardware.dtype)
        self.state: State = {"networks": networks, **self.update.state}
        self._graph = CudaGraph()

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        """Eq. 7-8: all four networks move at once."""
        gradients, report = self._graph(self._differentiate, *self.batch(index))
        self.update(self.weights, gradients, index, fraction)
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
        return self._objective(*self._directions(*batch))

    def query_losses(self, query: Sides) -> Iterator[Losses]:
        """Eq. 12. Generators normalise by their support sets, as the saved translators will."""
        random = np.random.default_rng((self.seed, 1))
        x, y = (self._crops(pictures, len(pictures), random) for pictures in query)
        supports = self._calibration()
        yield self._objective(
            Direction(self.primal, x, y, supports[0]), Direction(self.dual, y, x, supports[1])
        )

    def translators(self) -> list[ResnetTranslator]:
        translators = []
        for generator, pictures in zip(
            self.update.average.children(), self._calibration(), strict=True
        ):
            with torch.random.fork_rng(devices=[]):
                translator = ResnetTranslator(self.size, self.recipe.width, self.recipe.blocks)
            translator.generator = as_saved(generator)
            with self.hardware.autocast():
                calibrate(translator.generator, pictures)
            translators.append(translator.eval())
        return translators

    def _directions(self, x: Tensor, y: Tensor, *orders: Tensor) -> tuple[Direction, Direction]:
        past = [
            partial(history, order=order) if self.recipe.history else None
            for history, order in zip(self.histories, orders, strict=True)
        ]
        return Direction(self.primal, x, y, None, past[0]), Direction(
            self.dual, y, x, None, past[1]
        )

    def _differentiate(self, *batch: Tensor) -> Gradients:
        """Eq. 9 by halves, which a CPU holds one at a time and a GPU runs at once."""

        def of_half(direction: Direction, dual: Direction) -> Gradients:
            with self.hardware.autocast():
                losses = half(direction, dual, self.recipe)
            discriminator = list(direction.gan.critic.parameters())
            return losses.gradients(self.generators, discriminator), losses.report()

        directions, shared = self._directions(*batch), len(self.generators)
        (first, report), (second, other) = side_by_side(
            [partial(of_half, *directions), partial(of_half, *directions[::-1])]
        )
        torch._foreach_add_(first[:shared], second[:shared])
        return first + second[shared:], {name: report[name] + other[name] for name in report}

    def _objective(self, primal: Direction, dual: Direction) -> Losses:
        with self.hardware.autocast():
            return objective(primal, dual, self.recipe)

    def _calibration(self) -> list[Tensor]:
        random = np.random.default_rng((self.seed, 2))
        count = max(self.recipe.batch, _CALIBRATION_PIXELS // self.crop**2)
        return [self._crops(pictures, count, random) for pictures in self.support]

    def _crops(self, pictures: Sequence[Pixels], most: int, random: np.random.Generator) -> Tensor:
        chosen = random.permutation(len(pictures))[:most].tolist()
        crops = [random_square(pictures[index], self.crop, random) for index in chosen]
        return self.hardware.send(torch.cat(crops))
