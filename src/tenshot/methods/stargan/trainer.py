"""Training one translator for many labels: the networks, their optimisers and the step."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from tenshot.data.labels import LabelledPictures
from tenshot.hardware import Hardware
from tenshot.io.picture import Pixels
from tenshot.methods.stargan.draws import ContrastingDraws, Draw, UniformDraws
from tenshot.methods.stargan.mirroring import survives_mirroring
from tenshot.methods.stargan.networks import networks_for
from tenshot.methods.stargan.objective import Batch, objective
from tenshot.methods.stargan.recipe import FastRecipe, PaperRecipe
from tenshot.training.checkpoint import State
from tenshot.training.cuda_graph import CudaGraph, Gradients
from tenshot.training.process_group import ProcessGroup
from tenshot.training.squares import random_square
from tenshot.training.update import Updater
from tenshot.translators.labelled import Labelled
from tenshot.translators.stored import as_saved


class StarTrainer:
    """A trainer for `tenshot.training.loop`. A step is D's updates and then G's."""

    def __init__(
        self,
        data: LabelledPictures,
        read: Callable[[int], Pixels],
        recipe: FastRecipe | PaperRecipe,
        hardware: Hardware,
        group: ProcessGroup,
        size: int,
        seed: int,
    ) -> None:
        """`read` gives a picture of `data` with a short side of `size`."""
        self.data, self.read, self.recipe, self.hardware = data, read, recipe, hardware
        self.group, self.size, self.seed = group, size, seed
        self.rows = group.share(recipe.batch, "batch")
        self.mirror = recipe.mirror == "always" or (
            recipe.mirror == "auto" and survives_mirroring(data.present, read)
        )
        self.draw: Callable[[int, np.random.Generator], Draw] = (
            UniformDraws(data.present)
            if recipe.draws == "uniform"
            else ContrastingDraws(data.present, data.exclusive)
        )
        self.latest, self.discriminator = networks_for(recipe, data, size, hardware)
        networks = nn.ModuleList([self.latest.generator, self.discriminator])
        hardware.place(networks)
        self.weights = [list(each.parameters()) for each in networks]
        self.update = Updater.of(self.latest.generator, self.discriminator, recipe, hardware.dtype)
        self.state: State = {"networks": networks, **self.update.state}
        self._graphs = CudaGraph(), CudaGraph()

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        generator, discriminator = self.weights
        # The discriminator's last update and the generator's come from one forward pass: turn 0.
        for turn in (*range(1, self.recipe.critic_steps), 0):
            differentiate = partial(self._differentiate, discriminator_only=turn > 0)
            own = self._graphs[turn > 0](differentiate, *self.batch(index, turn))
            gradients, report = self.group.total(own, len(self.rows) / self.recipe.batch)
            weights = discriminator if turn else generator + discriminator
            self.update(weights, gradients, index, fraction)
        return report

    def batch(self, step: int, turn: int) -> Batch:
        """This process's rows of a batch that is the same however many processes share it."""
        random = np.random.default_rng((self.seed, 0, step, turn))
        draw = self.draw(self.recipe.batch, random)
        present = self.data.present[draw.pictures]
        wanted = np.where(draw.named, self.data.present[draw.partners], present)
        mix = random.random(self.recipe.batch)
        squares = [
            random_square(
                self.read(int(draw.pictures[row])),
                self.size,
                np.random.default_rng((self.seed, 1 + row, step, turn)),
                centred=self.recipe.crop == "centre",
                mirror=self.mirror,
            )
            for row in self.rows
        ]
        rest = [torch.from_numpy(a[self.rows]).float() for a in (present, wanted, draw.named, mix)]
        return Batch(*map(self.hardware.send, [torch.cat(squares), *rest]))

    def translators(self) -> list[Labelled]:
        """With the averaged weights, as a model file holds them."""
        translator = as_saved(self.latest)
        translator.generator = as_saved(self.update.average)
        return [translator.eval()]

    def _differentiate(self, *tensors: Tensor, discriminator_only: bool) -> Gradients:
        (generator, discriminator), batch = self.weights, Batch(*tensors)
        with self.hardware.autocast(), parametrize.cached():
            losses = objective(
                self.latest,
                self.discriminator,
                batch,
                self.recipe,
                discriminator_only=discriminator_only,
            )
        if discriminator_only:
            return list(torch.autograd.grad(losses.discriminators, discriminator)), losses.report()
        return losses.gradients(generator, discriminator), losses.report()
