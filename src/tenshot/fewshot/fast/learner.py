"""Fine-tuning on one task: the networks, their optimisers and the step (MT-GAN Eq. 7-8)."""

import copy
import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from tenshot.fewshot.fast.crops import CropPool
from tenshot.fewshot.fast.play import FastPlay
from tenshot.fewshot.fast.task import DOWNLOADS, Domain, Extractors, Task, study
from tenshot.fewshot.learner import Sides
from tenshot.fewshot.objective import objective
from tenshot.fewshot.recipe import FastRecipe
from tenshot.hardware import Hardware
from tenshot.losses.players import Losses
from tenshot.media.picture import thinned, to_tensor
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.painter import Painter
from tenshot.networks.pretrained import Weights
from tenshot.networks.starts import PainterPlayers, Players
from tenshot.networks.stored import as_saved
from tenshot.training.average import update_average
from tenshot.training.checkpoint import State
from tenshot.training.optimisers import assign, descend, fast_adam, fast_schedule, muon_and_adam

log = logging.getLogger(__name__)

_COLOUR_SAMPLES = 2**16  # from each picture
_QUERY_BATCHES = 10


class FastMethod:
    downloads: tuple[Weights, ...] = DOWNLOADS

    def __init__(self, recipe: FastRecipe, hardware: Hardware, size: int) -> None:
        self.recipe, self.hardware, self.size, self.reading_size = recipe, hardware, size, size

    @cached_property
    def extractors(self) -> Extractors:
        return Extractors(self.hardware)

    def blank(self) -> PainterPlayers:
        return PainterPlayers(self.recipe.widths, self.recipe.regions, self.recipe.critic_width)

    def learner(
        self, support: Sides, start: Players | None, seed: int, *, both: bool, inner: bool
    ) -> "FastLearner":
        task = study(*support, self.recipe, self.extractors, seed)
        if task.scope.objects and not inner:
            log.info(
                'Only objects will change. For a whole-picture look, configure scope = "whole".'
            )
        return FastLearner(
            self,
            [
                Direction(each, self._players(start), self, (seed, index))
                for index, each in enumerate([task, task.reversed()] if both else [task])
            ],
        )

    def _players(self, start: Players | None) -> PainterPlayers:
        # Not a deep copy: copies of a spectrally normalised layer share one cached weight.
        players = self.blank()
        if start is not None:
            players.load_state_dict(start.state_dict())
        return players


class Direction:
    """The networks and the batches of one way across a task."""

    def __init__(
        self, task: Task, players: PainterPlayers, method: FastMethod, seed: tuple[int, int]
    ) -> None:
        self.players, self.method, self.seed = players, method, seed
        self.painter = Painter(method.size, method.recipe.widths, method.recipe.regions)
        self.painter.generator, self.painter.region_head = (
            players.generator,
            task.source.region_head,
        )
        if not task.scope.objects:
            self.painter.colour_map = ColourMap.fit(_colours(task.source), _colours(task.target))
        self.painter.differs.copy_(task.scope.differs)
        self.painter.noise.draw()
        method.hardware.place(self.painter)
        method.hardware.place(players.train().requires_grad_())
        players.critic.settle()
        self.serve(task)

    def serve(self, task: Task) -> None:
        """Cut the batches from this task's pictures."""
        self.task, recipe, extractors = task, self.method.recipe, self.method.extractors
        # Both sides are weighted to the same mix of regions. A region that one side lacks then
        # counts for little, and the critics cannot win by counting skies.
        wanted = torch.minimum(task.source.shares(), task.target.shares())
        wanted *= task.scope.differs + 0.2
        wanted /= wanted.sum()
        self.source = CropPool(
            task.source, wanted, recipe, extractors, (*self.seed, 0), self.painter.colour_map
        )
        self.target = CropPool(task.target, wanted, recipe, extractors, (*self.seed, 1))

    def play(self, step: int) -> FastPlay:
        noise, recipe = self.painter.noise, self.method.recipe
        random = np.random.default_rng((*self.seed, 2, step))
        origins = random.integers(noise.side, size=(recipe.batch, 2)).tolist()
        return FastPlay(
            self.painter,
            self.players.critic,
            self.source.at(step),
            self.target.at(step),
            torch.cat([noise(origin, recipe.crop, recipe.crop) for origin in origins]),
            self.method.extractors.vgg,
            recipe,
            self.task.scope.objects,
        )


class FastLearner:
    def __init__(self, method: FastMethod, directions: list[Direction]) -> None:
        self.recipe, self.hardware, self.directions = method.recipe, method.hardware, directions
        self.primal = directions[0].players
        self.generators = nn.ModuleList(each.players.generator for each in directions)
        self.critics = nn.ModuleList(each.players.critic for each in directions)
        self.average = copy.deepcopy(self.generators).requires_grad_(False)
        rates = self.recipe.kernel_learning_rate, self.recipe.learning_rate
        self.optimisers = muon_and_adam(self.generators, *rates, self.hardware.dtype) | {
            "critic_adam": fast_adam(self.critics.parameters(), self.recipe.critic_learning_rate)
        }
        self.state: State = {
            "generators": self.generators,
            "critics": self.critics,
            "average": self.average,
            **self.optimisers,
        }

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        losses = self.losses(self.directions, index)
        generators, critics = list(self.generators.parameters()), list(self.critics.parameters())
        assign(generators + critics, losses.gradients(generators, critics))
        nn.utils.clip_grad_norm_(generators, 1.0)
        descend(self.optimisers.values(), fast_schedule(index, fraction))
        update_average(self.average, self.generators, index, self.recipe.average)
        return losses.report()

    def losses(self, directions: Sequence[Direction], step: int) -> Losses:
        plays = [direction.play(step) for direction in directions]
        # Cached, so that spectral norms are estimated once for the real and the fake pass.
        with self.hardware.autocast(), parametrize.cached():
            return objective(plays, self.recipe)

    def query_losses(self, query: Sides) -> Iterator[Losses]:
        task = self.directions[0].task.on(*query, self.hardware)
        directions = [copy.copy(each) for each in self.directions]
        for direction, each in zip(directions, (task, task.reversed()), strict=False):
            direction.serve(each)
        return (self.losses(directions, step) for step in range(_QUERY_BATCHES))

    def translators(self) -> list[Painter]:
        """With the averaged weights."""
        painters = [copy.deepcopy(each.painter) for each in self.directions]
        for painter, average in zip(painters, self.average, strict=True):
            painter.generator.load_state_dict(as_saved(average).state_dict())
        return [painter.eval().requires_grad_(False) for painter in painters]


def _colours(domain: Domain) -> Iterable[Tensor]:
    return (to_tensor(thinned(picture, _COLOUR_SAMPLES)) for picture in domain.pictures)
