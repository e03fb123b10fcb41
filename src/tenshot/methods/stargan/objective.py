"""What a step minimises: StarGAN's Eq. 5 and 6, with the adversarial term of its Eq. 8."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from tenshot.losses.adversarial import Losses, adversarial_loss, gradient_penalty
from tenshot.losses.classification import classification_loss
from tenshot.losses.preservation import gamut_loss
from tenshot.losses.reconstruction import cycle_loss, identity_loss
from tenshot.methods.stargan.recipe import Recipe
from tenshot.translators.labelled import Labelled

Discriminator = Callable[[Tensor, Tensor], tuple[list[Tensor], Tensor]]


class Batch(NamedTuple):
    pictures: Tensor  # x: (N, 3, S, S)
    present: Tensor  # c': (N, labels), of 0 and 1
    wanted: Tensor  # c, which equals c' where it is not named
    named: Tensor  # 1 for the labels that the generator is told
    mix: Tensor  # (N,), for the gradient penalty


def objective(
    translator: Labelled,
    discriminator: Discriminator,
    batch: Batch,
    recipe: Recipe,
    *,
    discriminator_only: bool = False,
) -> Losses:
    """With `discriminator_only`, the generator's loss is left at 0."""
    real, form, exclusive = batch.pictures, recipe.adversarial, translator.exclusive
    own, asked = (batch.named * (2 * each - 1) for each in (batch.present, batch.wanted))
    with torch.set_grad_enabled(not discriminator_only):
        fake = translator.edit(real, asked)
    on_real, real_attributes = discriminator(real, own)
    on_fake, fake_attributes = discriminator(fake, asked)

    real_classification = classification_loss(
        real_attributes, batch.present, exclusive=exclusive
    )  # Eq. 2
    discriminators = (  # Eq. 5
        adversarial_loss(on_real, real=True, form=form)
        + adversarial_loss(on_fake, real=False, form=form)
        + recipe.classification * real_classification
    )
    if recipe.gradient_penalty:

        def scores(pictures: Tensor) -> Tensor:
            return torch.cat([each.flatten() for each in discriminator(pictures, own)[0]])

        penalty = gradient_penalty(scores, real, fake, batch.mix)
        discriminators = discriminators + recipe.gradient_penalty * penalty
    if discriminator_only:
        return Losses(torch.zeros_like(discriminators), discriminators)

    fake_classification = classification_loss(
        fake_attributes, batch.wanted, exclusive=exclusive
    )  # Eq. 3
    cycle = cycle_loss(translator.edit(fake, own), real)  # Eq. 4
    generators = (  # Eq. 6
        adversarial_loss(on_fake, real=True, form=form)
        + recipe.classification * fake_classification
        + recipe.cycle * cycle
        # The rest are not StarGAN's, and are 0 in the `paper` recipe.
        + recipe.change * identity_loss(fake, real)
        + gamut_loss(fake)
    )
    return Losses(
        generators, discriminators, {"classification": fake_classification, "cycle": cycle}
    )
