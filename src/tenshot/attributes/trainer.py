"""Training one translator for many labels: the networks, their optimisers and the step."""

import copy
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from tenshot.attributes.draws import ContrastingDraws, Draw, UniformDraws
from tenshot.attributes.mirroring import survives_mirroring
from tenshot.attributes.objective import Batch, objective
from tenshot.attributes.recipe import FastRecipe, PaperRecipe, Recipe
from tenshot.hardware import Hardware
from tenshot.media.labels import LabelledPictures
from tenshot.media.picture import Pixels
from tenshot.networks.editor import Editor, EditorCritic
from tenshot.networks.extractors import VggFeatures
from tenshot.networks.labelled import Labelled
from tenshot.networks.stargan import StarGan, halvings_at
from tenshot.networks.stored import as_saved
from tenshot.training.average import update_average
from tenshot.training.checkpoint import State
from tenshot.training.optimisers import (
    assign,
    descend,
    fast_adam,
    fast_schedule,
    muon_and_adam,
    published_adam,
)
from tenshot.training.replay import Gradients, Replayed
from tenshot.training.squares import random_square
from tenshot.training.team import Team


class StarTrainer:
    """A trainer for `tenshot.training.loop`. A step is the critic's updates and the generator's."""

    latest: Editor | StarGan
    critic: nn.Module
    draw: Callable[[int, np.random.Generator], Draw]

    def __init__(
        self,
        data: LabelledPictures,
        read: Callable[[int], Pixels],
        recipe: Recipe,
        hardware: Hardware,
        team: Team,
        size: int,
        seed: int,
    ) -> None:
        """`read` gives a picture of `data` with a short side of `size`."""
        self.data, self.read, self.recipe, self.hardware = data, read, recipe, hardware
        self.team, self.size, self.seed = team, size, seed
        self.rows = team.share(recipe.batch, "batch")
        self.mirror = recipe.mirror == "always" or (
            recipe.mirror == "auto" and survives_mirroring(data.present, read)
        )
        if isinstance(recipe, FastRecipe):
            self._set_up_fast(recipe)
        else:
            assert isinstance(recipe, PaperRecipe)
            self._set_up_paper(recipe)
        self.generator = self.latest.generator
        self.average = copy.deepcopy(self.generator).requires_grad_(False)
        self.state: State = {
            "generator": self.generator,
            "critic": self.critic,
            "average": self.average,
            "critic_adam": self.critic_adam,
            **self.optimisers,
        }
        self._for_critic, self._for_both = Replayed(), Replayed()

    def _set_up_paper(self, recipe: PaperRecipe) -> None:
        widths = recipe.width, recipe.blocks, recipe.critic_width, halvings_at(self.size)
        self.latest = StarGan(self.size, self.data.labels, self.data.exclusive, *widths)
        assert self.latest.critic is not None
        self.critic = self.latest.critic
        self.hardware.place(self.latest)
        self.draw = UniformDraws(self.data.present)
        generator = self.latest.generator
        self.optimisers = {"adam": published_adam(generator.parameters(), recipe.learning_rate)}
        self.critic_adam = published_adam(self.critic.parameters(), recipe.critic_learning_rate)

    def _set_up_fast(self, recipe: FastRecipe) -> None:
        labels, exclusive, vgg = (
            self.data.labels,
            self.data.exclusive,
            VggFeatures(self.hardware.dtype),
        )
        self.latest = Editor(self.size, labels, exclusive, recipe.widths)
        self.critic = EditorCritic(len(labels), exclusive, recipe.critic_width, vgg)
        for network in (self.latest, self.critic, vgg):
            self.hardware.place(network)
        self.draw = ContrastingDraws(self.data.present, exclusive)
        rates = recipe.kernel_learning_rate, recipe.learning_rate
        self.optimisers = muon_and_adam(self.latest.generator, *rates, self.hardware.dtype)
        self.critic_adam = fast_adam(self.critic.parameters(), recipe.critic_learning_rate)

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        fast = isinstance(self.recipe, FastRecipe)
        # StarGAN holds its rate for half the run, and then lowers it linearly to 0.
        scale = fast_schedule(index, fraction) if fast else min(1, 2 - 2 * fraction)
        generator, critic = list(self.generator.parameters()), list(self.critic.parameters())
        critic_only = partial(self._differentiate, critic_only=True)
        for turn in range(1, self.recipe.critic_steps):
            self._share(critic, self._for_critic(critic_only, *self.batch(index, turn)))
            descend([self.critic_adam], scale)
        # The critic's last update and the generator's come from one forward pass.
        report = self._share(
            generator + critic, self._for_both(self._differentiate, *self.batch(index, 0))
        )
        if fast:
            nn.utils.clip_grad_norm_(generator, 1.0)
        descend([self.critic_adam, *self.optimisers.values()], scale)
        update_average(self.average, self.generator, index, self.recipe.average)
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

    def translator(self) -> Labelled:
        """With the averaged weights, as a model file holds them."""
        translator = as_saved(self.latest)
        translator.generator = as_saved(self.average)
        return translator.eval()

    def _differentiate(self, *batch: Tensor, critic_only: bool = False) -> Gradients:
        with self.hardware.autocast(), parametrize.cached():
            losses = objective(
                self.latest, self.critic, Batch(*batch), self.recipe, critic_only=critic_only
            )
        critic = list(self.critic.parameters())
        if critic_only:
            return list(torch.autograd.grad(losses.critics, critic)), losses.report()
        return losses.gradients(list(self.generator.parameters()), critic), losses.report()

    def _share(self, weights: list[nn.Parameter], own: Gradients) -> dict[str, Tensor]:
        """Give the weights the whole batch's gradients. Returns the whole batch's losses."""
        gradients, report = self.team.total(own, len(self.rows) / self.recipe.batch)
        assign(weights, gradients)
        return report
