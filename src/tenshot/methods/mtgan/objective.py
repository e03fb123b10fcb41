"""What a step minimises: MT-GAN's Eq. 9. On the first step it is Eq. 3, and on a query Eq. 12."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from tenshot.losses.adversarial import Losses, adversarial_loss
from tenshot.losses.reconstruction import cycle_loss, identity_loss
from tenshot.methods.mtgan.recipe import PaperRecipe
from tenshot.translators.starts import ResnetGan


@dataclass(frozen=True)
class Direction:
    """F, D_Y, x and y; or the dual's H, D_X, y and x."""

    gan: ResnetGan
    x: Tensor
    y: Tensor
    # When x and y are a query: the support pictures whose statistics the generator works with
    support: Tensor | None = None
    history: Callable[[Tensor], Tensor] | None = None  # from new fakes to those that D is shown


def objective(primal: Direction, dual: Direction, recipe: PaperRecipe) -> Losses:
    return half(primal, dual, recipe) + half(dual, primal, recipe)


def half(direction: Direction, dual: Direction, recipe: PaperRecipe) -> Losses:
    """The terms in which this direction's generator runs first."""
    generator, discriminator = direction.gan.generator, direction.gan.critic
    x, y, form = direction.x, direction.y, recipe.adversarial
    fake = generator(x, direction.support)  # F(x)

    on_fake = [discriminator(fake)]
    on_shown = [discriminator(direction.history(fake))] if direction.history else on_fake
    real_cost = adversarial_loss([discriminator(y)], real=True, form=form)
    for_discriminator = real_cost + adversarial_loss(on_shown, real=False, form=form)
    if form == "log":  # Eq. 4 itself, which the generator lowers and the discriminator raises
        for_generator = -real_cost - adversarial_loss(on_fake, real=False)
    else:
        for_generator = adversarial_loss(on_fake, real=True, form=form)

    cycle = cycle_loss(dual.gan.generator(fake, dual.support), x)  # Eq. 5, of H(F(x))
    identity = identity_loss(generator(y, direction.support), y)  # Eq. 6, of F(y)
    losses = Losses(for_generator, for_discriminator).plus("cycle", recipe.cycle, cycle)
    return losses.plus("identity", recipe.identity, identity)
