"""Fine-tuning on one task: the networks, their optimisers and the step (MT-GAN Eq. 7-8)."""

import copy
from collections.abc import Iterable, Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from tenshot.fewshot.crops import CropPool
from tenshot.fewshot.objective import Play, objective
from tenshot.fewshot.recipe import Recipe
from tenshot.fewshot.task import Domain, Extractors, Task
from tenshot.media.picture import thinned, to_tensor
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.critics import Critics
from tenshot.networks.painter import Painter
from tenshot.training.average import update_average
from tenshot.training.checkpoint import State
from tenshot.training.muon import Muon

_WARM_UP_STEPS = 10
_BETAS = (0.0, 0.99)
_COLOUR_SAMPLES = 2**16  # from each picture


class Direction:
    """The networks and the batches of one way across a task."""

    def __init__(
        self, task: Task, size: int, recipe: Recipe, extractors: Extractors, seed: tuple[int, int]
    ) -> None:
        self.recipe, self.seed = recipe, seed
        self.painter = Painter(size, recipe.widths, recipe.regions)
        self.painter.region_head = task.source.region_head
        if not task.scope.objects:
            self.painter.colour_map = ColourMap.fit(_colours(task.source), _colours(task.target))
        self.painter.differs.copy_(task.scope.differs)
        self.painter.noise.draw()
        self.critics = Critics(recipe.critic_width, recipe.regions)
        extractors.hardware.place(self.painter)
        extractors.hardware.place(self.critics)

        # Both sides are weighted to the same mix of regions. A region that one side lacks then
        # counts for little, and the critics cannot win by counting skies.
        wanted = torch.minimum(task.source.shares(), task.target.shares())
        wanted *= task.scope.differs + 0.2
        wanted /= wanted.sum()
        self.source = CropPool(
            task.source, wanted, recipe, extractors, (*seed, 0), self.painter.colour_map
        )
        self.target = CropPool(task.target, wanted, recipe, extractors, (*seed, 1))

    def play(self, step: int) -> Play:
        noise, side = self.painter.noise, self.recipe.crop
        random = np.random.default_rng((*self.seed, 2, step))
        origins = random.integers(noise.side, size=(self.recipe.batch, 2)).tolist()
        planes = torch.cat([noise(origin, side, side) for origin in origins])
        return Play(self.painter, self.critics, self.source.at(step), self.target.at(step), planes)


class Learner:
    """A trainer for `tenshot.training.loop`."""

    def __init__(
        self,
        task: Task,
        recipe: Recipe,
        extractors: Extractors,
        *,
        size: int,
        both: bool,
        seed: int,
        start: Mapping[str, Tensor] | None = None,
    ) -> None:
        """`start` holds generator weights, which both directions begin from (Eq. 2)."""
        self.recipe, self.extractors, self.objects = recipe, extractors, task.scope.objects
        torch.default_generator.manual_seed(seed)  # networks are initialised on the CPU
        self.directions = [
            Direction(each, size, recipe, extractors, (seed, index))
            for index, each in enumerate([task, task.reversed()] if both else [task])
        ]
        self.generators = nn.ModuleList(each.painter.generator for each in self.directions)
        self.critics = nn.ModuleList(each.critics for each in self.directions)
        if start:
            for generator in self.generators:
                generator.load_state_dict(start)
        self.average = copy.deepcopy(self.generators).requires_grad_(False)

        weights = list(self.generators.parameters())
        kernels = [each for each in weights if _is_hidden_kernel(each)]
        others = [each for each in weights if not _is_hidden_kernel(each)]
        self.optimisers: dict[str, torch.optim.Optimizer] = {
            "muon": Muon(kernels, recipe.kernel_learning_rate, extractors.hardware.dtype),
            "adam": torch.optim.Adam(others, recipe.learning_rate, _BETAS, fused=True),
            "critic_adam": torch.optim.Adam(
                self.critics.parameters(), recipe.critic_learning_rate, _BETAS, fused=True
            ),
        }
        self.state: State = {
            "generators": self.generators,
            "critics": self.critics,
            "average": self.average,
            **self.optimisers,
        }

    def step(self, index: int, fraction: float) -> Tensor:
        plays = [direction.play(index) for direction in self.directions]
        # Cached, so that spectral norms are estimated once for the real and the fake pass.
        with self.extractors.hardware.autocast(), parametrize.cached():
            losses = objective(plays, self.extractors.vgg, self.recipe, self.objects)
        weights = list(self.generators.parameters())
        losses.critics.backward(inputs=list(self.critics.parameters()), retain_graph=True)
        losses.generators.backward(inputs=weights)
        nn.utils.clip_grad_norm_(weights, 1.0)

        # A short warm-up, then level for half the run, then down to almost nothing.
        rate = min(1, (index + 1) / _WARM_UP_STEPS) * min(1, 2.05 - 2 * fraction)
        for optimiser in self.optimisers.values():
            for group in optimiser.param_groups:
                group["lr"] = rate * optimiser.defaults["lr"]
            optimiser.step()
            optimiser.zero_grad()
        update_average(self.average, self.generators, index, self.recipe.average)
        return (losses.generators + losses.critics).detach()

    def painters(self) -> list[Painter]:
        """Each direction's translator, with the averaged weights as a model file holds them."""
        painters = []
        for direction, generator in zip(self.directions, self.average, strict=True):
            painter = copy.deepcopy(direction.painter).eval().requires_grad_(False)
            weights = generator.state_dict()
            painter.generator.load_state_dict({key: each.half() for key, each in weights.items()})
            painters.append(painter)
        return painters


def _is_hidden_kernel(weight: Tensor) -> bool:
    return weight.ndim == 4 and weight.shape[3] > 1 and weight.shape[0] > 3


def _colours(domain: Domain) -> Iterable[Tensor]:
    return (to_tensor(thinned(picture, _COLOUR_SAMPLES)) for picture in domain.pictures)
