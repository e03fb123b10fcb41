"""Fine-tuning on one task: the networks, their optimisers and the step (MT-GAN Eq. 7-8)."""

import copy
import logging
from collections.abc import Iterator, Sequence
from functools import cached_property

from torch import Tensor, nn
from torch.nn.utils import parametrize
from torch.utils._pytree import tree_flatten, tree_unflatten

from tenshot.fewshot.fast.direction import Direction
from tenshot.fewshot.fast.plasticity import growth, shrink_to
from tenshot.fewshot.fast.play import Batch
from tenshot.fewshot.fast.referee import is_round
from tenshot.fewshot.fast.task import DOWNLOADS, Extractors, study, without_regions
from tenshot.fewshot.learner import Sides
from tenshot.fewshot.objective import objective
from tenshot.fewshot.recipe import FastRecipe
from tenshot.hardware import Hardware
from tenshot.losses.players import Losses
from tenshot.networks.painter import Painter
from tenshot.networks.pretrained import Weights
from tenshot.networks.starts import PainterPlayers, Players
from tenshot.networks.stored import as_saved
from tenshot.training.average import update_average
from tenshot.training.checkpoint import State
from tenshot.training.optimisers import assign, descend, fast_adam, fast_schedule, muon_and_adam
from tenshot.training.replay import Gradients, Replayed

log = logging.getLogger(__name__)

_QUERY_BATCHES = 10


class FastMethod:
    downloads: tuple[Weights, ...] = DOWNLOADS

    def __init__(self, recipe: FastRecipe, hardware: Hardware, size: int | None) -> None:
        self.recipe, self.hardware, self.size, self.reading_size = recipe, hardware, size, size

    @cached_property
    def extractors(self) -> Extractors:
        return Extractors(self.hardware)

    def blank(self) -> PainterPlayers:
        return PainterPlayers(self.recipe.widths, self.recipe.regions, self.recipe.critic_width)

    def learner(
        self, support: Sides, start: Players | None, seed: int, *, both: bool, inner: bool
    ) -> FastLearner:
        queried = self.recipe.meta_gradient != "reptile"
        task = (
            study(*support, self.recipe, self.extractors, seed, new_pictures=queried or not inner)
            if self.size
            else without_regions(*support, self.recipe, self.extractors)
        )
        if task.scope.objects and not inner:
            log.info(
                'Only objects will change. For a whole-picture look, configure scope = "whole".'
            )
        tasks = [task, task.reversed()] if both else [task]
        players, haste = [self._players(start) for _ in tasks], 1.0
        if start is not None and not inner:  # Reptile subtracts weights, so it must not scale them
            fresh = self.blank()
            haste = growth(start.generator, fresh.generator)
            for each in players:
                shrink_to(each.critic, fresh.critic)
        directions = [
            Direction(*pair, self.recipe, self.extractors, self.size, (seed, index))
            for index, pair in enumerate(zip(tasks, players, strict=True))
        ]
        refereed = self.recipe.keep == "best" and not inner
        return FastLearner(self, directions, haste, refereed=refereed)

    def _players(self, start: Players | None) -> PainterPlayers:
        # Not a deep copy: copies of a spectrally normalised layer share one cached weight.
        players = self.blank()
        if start is not None:
            players.load_state_dict(start.state_dict())
        return players


class FastLearner:
    def __init__(
        self, method: FastMethod, directions: list[Direction], haste: float, *, refereed: bool
    ) -> None:
        """`haste` multiplies the rate of the generators' hidden kernels."""
        self.recipe, self.hardware, self.directions = method.recipe, method.hardware, directions
        self.primal, self.refereed = directions[0].players, refereed
        self.generators = nn.ModuleList(each.players.generator for each in directions)
        self.critics = nn.ModuleList(each.players.critic for each in directions)
        self.averages = nn.ModuleList(each.average for each in directions)
        self.weights = list(self.generators.parameters()), list(self.critics.parameters())
        rates = haste * self.recipe.kernel_learning_rate, self.recipe.learning_rate
        self.optimisers = muon_and_adam(self.generators, *rates, self.hardware.dtype) | {
            "critic_adam": fast_adam(self.critics.parameters(), self.recipe.critic_learning_rate)
        }
        self.replayed = Replayed()
        self.state: State = {
            "generators": self.generators,
            "critics": self.critics,
            "averages": self.averages,
            "leashes": nn.ModuleList(each.leash for each in directions),
            "referees": nn.ModuleList(each.referee for each in directions),
            **self.optimisers,
        }

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        tensors, layout = tree_flatten([each.batch(index) for each in self.directions])

        def differentiate(*tensors: Tensor) -> Gradients:
            losses = self.losses(self.directions, tree_unflatten(tensors, layout))
            return losses.gradients(*self.weights), losses.report()

        gradients, report = self.replayed(differentiate, *tensors)
        generators, critics = self.weights
        assign(generators + critics, gradients)
        nn.utils.clip_grad_norm_(generators, 1.0)
        descend(self.optimisers.values(), fast_schedule(index, fraction))
        update_average(self.averages, self.generators, index, self.recipe.average)
        for direction in self.directions:
            direction.leash.note(report[direction.name])
            if self.refereed and is_round(index + 1):
                direction.referee.consider(direction.average)
        return report

    def losses(self, directions: Sequence[Direction], batches: Sequence[Batch]) -> Losses:
        plays = [each.play(batch) for each, batch in zip(directions, batches, strict=True)]
        # Cached, so that spectral norms are estimated once for the real and the fake pass.
        with self.hardware.autocast(), parametrize.cached():
            return objective(plays, self.recipe)

    def query_losses(self, query: Sides) -> Iterator[Losses]:
        task = self.directions[0].task.on(*query, self.hardware)
        directions = [copy.copy(each) for each in self.directions]
        for direction, each in zip(directions, (task, task.reversed()), strict=False):
            direction.serve(each)
        for step in range(_QUERY_BATCHES):
            yield self.losses(directions, [each.batch(step) for each in directions])

    def translators(self) -> list[Painter]:
        """With the best of the averaged weights."""
        painters = [copy.deepcopy(each.painter) for each in self.directions]
        for painter, each in zip(painters, self.directions, strict=True):
            kept = each.referee.winner(each.average) if self.refereed else each.average
            painter.generator.load_state_dict(as_saved(kept).state_dict())
        return [painter.eval().requires_grad_(False) for painter in painters]
