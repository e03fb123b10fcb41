"""What a step minimises: MT-GAN's Eq. 9, with the `fast` recipe's further terms.

It is a function of networks and a batch, and changes neither, so meta-training can call it on
support and query batches alike.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torch import Tensor

from tenshot.fewshot.crops import Crops
from tenshot.fewshot.recipe import Recipe
from tenshot.losses.adversarial import adversarial_loss
from tenshot.losses.content import content_loss
from tenshot.losses.cycle import cycle_loss
from tenshot.losses.gamut import gamut_loss
from tenshot.losses.identity import identity_loss
from tenshot.losses.spill import spill_loss
from tenshot.losses.structure import structure_loss
from tenshot.losses.tone import tone_loss
from tenshot.networks.critics import Critics
from tenshot.networks.painter import Painter


@dataclass(frozen=True)
class Play:
    """One direction's networks and batch: F, D_Y, x and y; or the dual's H, D_X, y and x."""

    painter: Painter
    critics: Critics
    source: Crops
    target: Crops
    noise: Tensor


@dataclass(frozen=True)
class Losses:
    """Each kind of network descends its own loss. Both come from one forward pass."""

    generators: Tensor
    critics: Tensor


def objective(
    plays: Sequence[Play], vgg: Callable[[Tensor], list[Tensor]], recipe: Recipe, objects: bool
) -> Losses:
    """For one direction, or for a direction and its dual. `objects` is the task's scope."""
    content, tone, structure = (
        (recipe.content_objects, recipe.tone_objects, recipe.structure_objects)
        if objects
        else (recipe.content_whole, recipe.tone_whole, recipe.structure_whole)
    )
    generator_terms, critic_terms = [], []
    for play, dual in zip(plays, reversed(plays), strict=True):
        source, target = play.source, play.target
        translated = play.painter.paint(source.pixels, source.regions, play.noise)
        fake = source.window(translated)
        features = vgg(fake)

        on_fake = play.critics(fake, features, source.critic_regions)
        on_real = play.critics(target.window(target.pixels), target.features, target.critic_regions)
        critic_terms += [  # Eq. 4
            adversarial_loss(on_real, target.critic_weights, real=True),
            adversarial_loss(on_fake, source.critic_weights, real=False),
        ]
        base = play.painter.colour_map(source.window(source.pixels))
        generator_terms += [
            adversarial_loss(on_fake, source.critic_weights, real=True),
            content * content_loss(features[-1], source.features[-1]),
            tone * tone_loss(fake, base),
            structure * structure_loss(fake, base),
            gamut_loss(fake),
        ]
        if objects:
            share = source.window(play.painter.share(source.regions))
            generator_terms.append(recipe.spill * spill_loss(fake, base, share))
        if dual is not play:
            # Regions mean the same in both domains, so a translation has its input's.
            back = dual.painter.paint(translated, source.regions, dual.noise)
            same = play.painter.paint(target.pixels, target.regions, play.noise)
            generator_terms += [
                recipe.cycle * cycle_loss(back, source.pixels),  # Eq. 5
                recipe.identity * identity_loss(same, target.pixels),  # Eq. 6
            ]
    return Losses(_total(generator_terms), _total(critic_terms))


def _total(terms: list[Tensor]) -> Tensor:
    return sum(terms[1:], start=terms[0])
