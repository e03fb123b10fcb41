"""One direction of the `fast` recipe in one step, and its loss terms."""

from dataclasses import dataclass
from typing import Self

from torch import Tensor

from tenshot.fewshot.fast.crops import Crops
from tenshot.fewshot.recipe import FastRecipe
from tenshot.losses.adversarial import adversarial_loss
from tenshot.losses.content import content_loss
from tenshot.losses.gamut import gamut_loss
from tenshot.losses.players import Losses
from tenshot.losses.spill import spill_loss
from tenshot.losses.structure import structure_loss
from tenshot.losses.tone import tone_loss
from tenshot.networks.critics import Critics
from tenshot.networks.extractors import VggFeatures
from tenshot.networks.painter import Painter


@dataclass(frozen=True)
class FastPlay:
    painter: Painter
    critics: Critics
    source: Crops
    target: Crops
    noise: Tensor
    vgg: VggFeatures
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
        fake, base = source.window(translated), self.painter.colour_map(source.window(self.x))
        features = self.vgg(fake)
        on_fake = self.critics(fake, features, source.critic_regions)
        on_real = self.critics(target.window(self.y), target.features, target.critic_regions)
        generator = (
            adversarial_loss(on_fake, source.critic_weights, real=True)  # non-saturating
            + content * content_loss(features[-1], source.features[-1])
            + tone * tone_loss(fake, base)
            + structure * structure_loss(fake, base)
            + gamut_loss(fake)
        )
        if self.objects:
            share = source.window(self.painter.share(source.regions))
            generator = generator + recipe.spill * spill_loss(fake, base, share)
        return Losses(
            generator,
            adversarial_loss(on_real, target.critic_weights, real=True)
            + adversarial_loss(on_fake, source.critic_weights, real=False),
        )
