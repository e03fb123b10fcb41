"""One direction of the `paper` recipe in one step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from torch import Tensor

from tenshot.losses.adversarial import Form, adversarial_loss
from tenshot.losses.players import Losses
from tenshot.networks.starts import ResnetPlayers


@dataclass(frozen=True)
class PaperPlay:
    players: ResnetPlayers
    x: Tensor
    y: Tensor
    form: Form
    # When x and y are a query: the support pictures whose statistics the generator works with
    support: Tensor | None = None
    history: Callable[[Tensor], Tensor] | None = None  # from new fakes to those for the critic

    def there(self) -> Tensor:
        return self.players.generator(self.x, self.support)

    def back(self, translated: Tensor, dual: Self) -> Tensor:
        return dual.players.generator(translated, dual.support)

    def same(self) -> Tensor:
        return self.players.generator(self.y, self.support)

    def judged(self, translated: Tensor) -> Losses:
        critic, form = self.players.critic, self.form
        on_fake = [critic(translated)]
        on_shown = [critic(self.history(translated))] if self.history else on_fake
        real_cost = adversarial_loss([critic(self.y)], real=True, form=form)
        critics = real_cost + adversarial_loss(on_shown, real=False, form=form)
        if form == "log":  # Eq. 4 itself, which the generator lowers and the critic raises
            return Losses(-real_cost - adversarial_loss(on_fake, real=False), critics)
        return Losses(adversarial_loss(on_fake, real=True, form=form), critics)
