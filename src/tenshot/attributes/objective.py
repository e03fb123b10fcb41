"""What a step minimises: StarGAN's Eq. 5 and 6, with the adversarial term of its Eq. 8."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from tenshot.attributes.recipe import Recipe
from tenshot.losses.adversarial import adversarial_loss
from tenshot.losses.classification import classification_loss
from tenshot.losses.cycle import cycle_loss
from tenshot.losses.gamut import gamut_loss
from tenshot.losses.gradient_penalty import gradient_penalty
from tenshot.losses.identity import identity_loss
from tenshot.losses.players import Losses
from tenshot.networks.labelled import Labelled

Critic = Callable[[Tensor, Tensor], tuple[list[Tensor], Tensor]]


class Batch(NamedTuple):
    pictures: Tensor  # x: (N, 3, S, S)
    present: Tensor  # c': (N, labels), of 0 and 1
    wanted: Tensor  # c, which equals c' where it is not named
    named: Tensor  # 1 for the labels that the generator is told
    mix: Tensor  # (N,), for the gradient penalty


def objective(
    translator: Labelled, critic: Critic, batch: Batch, recipe: Recipe, *, critic_only: bool = False
) -> Losses:
    """With `critic_only`, the generator's loss is left at 0."""
    real, form, exclusive = batch.pictures, recipe.adversarial, translator.exclusive
    own, asked = (batch.named * (2 * each - 1) for each in (batch.present, batch.wanted))
    with torch.set_grad_enabled(not critic_only):
        fake = translator.edit(real, asked)
    on_real, real_attributes = critic(real, own)
    on_fake, fake_attributes = critic(fake, asked)

    reading = classification_loss(real_attributes, batch.present, exclusive=exclusive)  # Eq. 2
    critics = (  # Eq. 5
        adversarial_loss(on_real, real=True, form=form)
        + adversarial_loss(on_fake, real=False, form=form)
        + recipe.classification * reading
    )
    if recipe.gradient_penalty:

        def realness(pictures: Tensor) -> Tensor:
            return torch.cat([each.flatten() for each in critic(pictures, own)[0]])

        penalty = gradient_penalty(realness, real, fake, batch.mix)
        critics = critics + recipe.gradient_penalty * penalty
    if critic_only:
        return Losses(torch.zeros_like(critics), critics)

    obeying = classification_loss(fake_attributes, batch.wanted, exclusive=exclusive)  # Eq. 3
    cycle = cycle_loss(translator.edit(fake, own), real)  # Eq. 4
    generators = (  # Eq. 6
        adversarial_loss(on_fake, real=True, form=form)
        + recipe.classification * obeying
        + recipe.cycle * cycle
        # The rest are not StarGAN's, and are 0 in the `paper` recipe.
        + recipe.change * identity_loss(fake, real)
        + gamut_loss(fake)
    )
    return Losses(generators, critics, {"classification": obeying, "cycle": cycle})
