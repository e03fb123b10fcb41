"""One way across a task: its networks and its batches."""

import copy
import math

import numpy as np
import torch

from tenshot.fewshot.fast.crops import CropPool
from tenshot.fewshot.fast.leash import Leash
from tenshot.fewshot.fast.play import Batch, FastPlay
from tenshot.fewshot.fast.referee import Referee
from tenshot.fewshot.fast.task import Extractors, Task
from tenshot.fewshot.recipe import FastRecipe
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.painter import Painter
from tenshot.networks.starts import PainterPlayers


class Direction:
    def __init__(
        self,
        task: Task,
        players: PainterPlayers,
        recipe: FastRecipe,
        extractors: Extractors,
        size: int | None,
        seed: tuple[int, int],
    ) -> None:
        """`seed` ends in 0 for the way there, and in 1 for the way back."""
        self.players, self.recipe, self.extractors, self.seed = players, recipe, extractors, seed
        self.name = "content back" if seed[1] else "content"
        self.painter = Painter(size, recipe.widths, recipe.regions)
        self.painter.generator = players.generator
        self.painter.region_head = task.source.region_head
        if not task.scope.objects:
            samples = task.source.colour_samples(), task.target.colour_samples()
            self.painter.colour_map = ColourMap.fit(*samples)
        self.painter.differs.copy_(task.scope.differs)
        self.painter.noise.draw()
        extractors.hardware.place(self.painter)
        extractors.hardware.place(players.train().requires_grad_())
        players.critic.settle()
        self.average = copy.deepcopy(players.generator).requires_grad_(False)
        self.referee = Referee(self.painter, task, extractors)
        # Objects are held by their outlines, and must be free to change within them.
        length = math.inf if task.scope.objects else recipe.leash
        self.leash = Leash(length, self.referee.evidence, self.referee.gap)
        extractors.hardware.place(self.leash)
        self.serve(task)

    def serve(self, task: Task) -> None:
        """Cut the batches from this task's pictures."""
        self.task, shared = task, (self.recipe, self.extractors)
        # Both sides are weighted to the same mix of regions. A region that one side lacks then
        # counts for little, and the critics cannot win by counting skies.
        wanted = torch.minimum(task.source.shares(), task.target.shares())
        wanted *= task.scope.differs + 0.2
        wanted /= wanted.sum()
        self.source = CropPool(
            task.source, wanted, *shared, (*self.seed, 0), self.painter.colour_map
        )
        self.target = CropPool(task.target, wanted, *shared, (*self.seed, 1))

    def batch(self, step: int) -> Batch:
        noise, side = self.painter.noise, self.recipe.crop
        random = np.random.default_rng((*self.seed, 2, step))
        origins = random.integers(noise.side, size=(self.recipe.batch, 2)).tolist()
        windows = torch.cat([noise(origin, side, side) for origin in origins])
        return Batch(self.source.at(step), self.target.at(step), windows, self.leash.pull())

    def play(self, batch: Batch) -> FastPlay:
        return FastPlay(
            self.name,
            self.painter,
            self.players.critic,
            *batch,
            self.extractors.resnet,
            self.recipe,
            self.task.scope.objects,
        )
