"""One direction of the `fast` recipe in one step, and its loss terms."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from torch import Tensor

from tenshot.fewshot.fast.augment import jittered
from tenshot.fewshot.fast.crops import Crops, shifted
from tenshot.fewshot.recipe import FastRecipe
from tenshot.losses.adversarial import adversarial_loss
from tenshot.losses.content import content_loss
from tenshot.losses.gamut import gamut_loss
from tenshot.losses.players import Losses
from tenshot.losses.spill import spill_loss
from tenshot.losses.structure import structure_loss
from tenshot.losses.tone import tone_loss
from tenshot.networks.critics import Critics
from tenshot.networks.extractors import Resnet18Features
from tenshot.networks.painter import Painter


class Batch(NamedTuple):
    """All that changes between one direction's steps, the weights aside."""

    source: Crops
    target: Crops
    noise: Tensor
    pull: Tensor  # the leash's


@dataclass(frozen=True)
class FastPlay:
    name: str  # under which the content term is reported
    painter: Painter
    critics: Critics
    source: Crops
    target: Crops
    noise: Tensor
    pull: Tensor  # the leash's
    extractor: Resnet18Features
    recipe: FastRecipe
    objects: bool  # the task's scope

    @property
    def x(self) -> Tensor:
        return self.source.pixels

    @property
    def y(self) -> Tensor:
        return self.target.pixels

    def there(self) -> Tensor:
        return self.painter.paint(self.x, self.source.regions, self.noise)

    def back(self, translated: Tensor, dual: Self) -> Tensor:
        # Regions mean the same in both domains, so a translation has its input's.
        return dual.painter.paint(translated, self.source.regions, dual.noise)

    def same(self) -> Tensor:
        return self.painter.paint(self.y, self.target.regions, self.noise)

    def judged(self, translated: Tensor) -> Losses:
        recipe, source, target = self.recipe, self.source, self.target
        content, tone, structure = (
            (recipe.content_objects, recipe.tone_objects, recipe.structure_objects)
            if self.objects
            else (recipe.content_whole, recipe.tone_whole, recipe.structure_whole)
        )
        base, seen = self.painter.colour_map(self.x), shifted(translated, source.shift)
        # The features' colours are jittered, so that their critics cannot go by a palette that ten
        # pictures happen to have.
        features = self.extractor(jittered(seen, source.jitters))
        on_fake = self.critics(seen, features, source.critic_regions)
        on_real = self.critics(
            shifted(self.y, target.shift), target.features, target.critic_regions
        )
        departure = content_loss(features[-1], source.features[-1])
        generator = (
            adversarial_loss(on_fake, source.critic_weights, real=True)  # non-saturating
            + content * self.pull * departure
            + tone * tone_loss(translated, base)
            + structure * structure_loss(translated, base)
            + gamut_loss(translated)
        )
        if self.objects:
            share = self.painter.share(source.regions)
            generator = generator + recipe.spill * spill_loss(translated, base, share)
        return Losses(
            generator,
            adversarial_loss(on_real, target.critic_weights, real=True)
            + adversarial_loss(on_fake, source.critic_weights, real=False),
            {self.name: departure},
        )
