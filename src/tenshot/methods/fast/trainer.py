"""A whole step of the `fast` recipe: batch, forward pass, losses and update (MT-GAN Eq. 7-9)."""

import copy
import math
from collections.abc import Iterator, Sequence

from torch import Tensor, nn
from torch.nn.utils import parametrize
from torch.utils._pytree import tree_flatten, tree_unflatten

from tenshot.losses.adversarial import Losses, adversarial_loss
from tenshot.losses.preservation import (
    content_loss,
    gamut_loss,
    spill_loss,
    structure_loss,
    tone_loss,
)
from tenshot.losses.reconstruction import cycle_loss, identity_loss
from tenshot.methods.fast.analysis import Analysis
from tenshot.methods.fast.batches import Batch, Batches
from tenshot.methods.fast.content_weight import AdaptiveContentWeight
from tenshot.methods.fast.recipe import FastRecipe
from tenshot.methods.fast.regions import Extractors
from tenshot.methods.fast.selection import CheckpointSelection
from tenshot.methods.mtgan.learner import Sides
from tenshot.training.augment import jittered, shifted
from tenshot.training.checkpoint import State
from tenshot.training.cuda_graph import CudaGraph, Gradients
from tenshot.training.update import Updater
from tenshot.translators.painter import Painter
from tenshot.translators.starts import PainterGan
from tenshot.translators.stored import as_saved

_QUERY_BATCHES = 10


class Direction:
    """F and D_Y, or the dual's H and D_X, and what trains them."""

    def __init__(
        self,
        analysis: Analysis,
        gan: PainterGan,
        recipe: FastRecipe,
        extractors: Extractors,
        size: int | None,
        seed: tuple[int, int],
    ) -> None:
        """`seed` ends in 0 for source to target, and in 1 for the way back."""
        self.analysis, self.gan, evidence = analysis, gan, analysis.evidence
        self.name = "content back" if seed[1] else "content"
        self.painter = painter = Painter(
            size, recipe.widths, recipe.regions, region_head=False, smooth=analysis.smooth
        )
        painter.generator, painter.region_head = gan.generator, analysis.source.region_head
        painter.colour_map = analysis.colour_map
        painter.differs.copy_(analysis.scope.differs)
        painter.noise.draw()
        # Objects are held by their outlines, and must be free to change within them.
        limit = math.inf if analysis.scope.objects else recipe.leash
        self.content_weight = AdaptiveContentWeight(limit, evidence.strength, evidence.content_gap)
        for network in (painter, gan.train().requires_grad_(), self.content_weight):
            extractors.hardware.place(network)
        gan.critic.estimate_spectral_norms()
        self.selection = CheckpointSelection(painter, evidence)
        self.batches = Batches(analysis, painter.noise, recipe, extractors, seed)


class FastTrainer:
    def __init__(
        self,
        directions: list[Direction],
        recipe: FastRecipe,
        extractors: Extractors,
        rate_multiplier: float,
        *,
        selecting: bool,
    ) -> None:
        self.directions, self.recipe, self.extractors = directions, recipe, extractors
        self.primal, self.selecting, self.graph = directions[0].gan, selecting, CudaGraph()
        self.generators = nn.ModuleList(each.gan.generator for each in directions)
        self.discriminators = nn.ModuleList(each.gan.critic for each in directions)
        networks = self.generators, self.discriminators
        self.weights = [list(each.parameters()) for each in networks]
        self.update = Updater.of(*networks, recipe, extractors.hardware.dtype, rate_multiplier)
        self.averages = list(self.update.average.children())
        self.state: State = {
            "generators": self.generators,
            "discriminators": self.discriminators,
            "content_weights": nn.ModuleList(each.content_weight for each in directions),
            "selections": nn.ModuleList(each.selection for each in directions),
            **self.update.state,
        }

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        batches = [each.batches.at(index, each.content_weight) for each in self.directions]
        tensors, layout = tree_flatten(batches)  # a CUDA graph takes plain tensors
        generators, discriminators = self.weights

        def differentiate(*tensors: Tensor) -> Gradients:
            losses = self.losses(tree_unflatten(tensors, layout))
            return losses.gradients(generators, discriminators), losses.report()

        gradients, report = self.graph(differentiate, *tensors)
        self.update(generators + discriminators, gradients, index, fraction)  # Eq. 7-8
        for direction, average in zip(self.directions, self.averages, strict=True):
            direction.content_weight.note(report[direction.name])
            if self.selecting:
                direction.selection.consider(average, index + 1)
        return report

    def losses(self, batches: Sequence[Batch]) -> Losses:
        """Eq. 9: the forward pass of each direction, and the sum of their terms."""
        pairs, parts = list(zip(self.directions, batches, strict=True)), []
        # Cached, so that spectral norms are estimated once for the real and the fake pass.
        with self.extractors.hardware.autocast(), parametrize.cached():
            for (direction, batch), (dual, dual_batch) in zip(pairs, pairs[::-1], strict=True):
                x, y = batch.source, batch.target
                fake = direction.painter.paint(x.pixels, x.regions, batch.noise)  # F(x)
                losses = self.translation_losses(direction, batch, fake)
                if dual is not direction:
                    # Regions mean the same in both domains, so a translation has its input's.
                    cycled = dual.painter.paint(fake, x.regions, dual_batch.noise)  # H(F(x))
                    cycle = cycle_loss(cycled, x.pixels)  # Eq. 5
                    of_y = direction.painter.paint(y.pixels, y.regions, batch.noise)  # F(y)
                    identity = identity_loss(of_y, y.pixels)  # Eq. 6
                    losses = losses.plus("cycle", self.recipe.cycle, cycle)
                    losses = losses.plus("identity", self.recipe.identity, identity)
                parts.append(losses)
        return sum(parts[1:], parts[0])

    def translation_losses(self, direction: Direction, batch: Batch, fake: Tensor) -> Losses:
        """Eq. 4, and the terms that keep F(x) near x."""
        recipe, x, y = self.recipe, batch.source, batch.target
        objects, discriminator = direction.analysis.scope.objects, direction.gan.critic
        content_weight, tone_weight, structure_weight = (
            (recipe.content_objects, recipe.tone_objects, recipe.structure_objects)
            if objects
            else (recipe.content_whole, recipe.tone_whole, recipe.structure_whole)
        )
        mapped, seen = direction.painter.colour_map(x.pixels), shifted(fake, x.shift)
        # The features' colours are jittered, so that their heads cannot go by a palette that ten
        # pictures happen to have.
        features = self.extractors.resnet(jittered(seen, x.jitters))
        on_fake = discriminator(seen, features, x.head_regions)
        on_real = discriminator(shifted(y.pixels, y.shift), y.features, y.head_regions)
        content = content_loss(features[-1], x.features[-1])
        for_generator = (
            adversarial_loss(on_fake, x.head_weights, real=True)  # non-saturating
            + content_weight * batch.content_multiplier * content
            + tone_weight * tone_loss(fake, mapped)
            + structure_weight * structure_loss(fake, mapped)
            + gamut_loss(fake)
        )
        if objects:
            share = direction.painter.share(x.regions)
            for_generator = for_generator + recipe.spill * spill_loss(fake, mapped, share)
        on_real_cost = adversarial_loss(on_real, y.head_weights, real=True)
        for_discriminator = on_real_cost + adversarial_loss(on_fake, x.head_weights, real=False)
        return Losses(for_generator, for_discriminator, {direction.name: content})

    def query_losses(self, query: Sides) -> Iterator[Losses]:
        sides = zip(self.directions, (query, query[::-1]), strict=False)
        served = [(each.batches.of(pictures), each.content_weight) for each, pictures in sides]
        for step in range(_QUERY_BATCHES):
            yield self.losses([batches.at(step, weight) for batches, weight in served])

    def translators(self) -> list[Painter]:
        """With the best of the averaged weights."""
        painters = [copy.deepcopy(each.painter) for each in self.directions]
        for painter, each, average in zip(painters, self.directions, self.averages, strict=True):
            kept = each.selection.selected(average) if self.selecting else average
            painter.generator.load_state_dict(as_saved(kept).state_dict())
        return [painter.eval().requires_grad_(False) for painter in painters]
