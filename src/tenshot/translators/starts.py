"""MT-GAN's meta-learners G and D: the generator and discriminator that a task begins with."""

from collections.abc import Sequence
from typing import ClassVar

from torch import nn

from tenshot.data.channels import RGB
from tenshot.networks.discriminators.patch_heads import PatchHeads, Resnet18Heads, VggHeads
from tenshot.networks.discriminators.patchgan import PatchGan
from tenshot.networks.limits import MAX_WIDTH, require_within
from tenshot.networks.noise import NoiseTexture
from tenshot.networks.resnet import ResnetGenerator
from tenshot.networks.unet import Generator
from tenshot.translators.painter import MAX_REGIONS, Painter
from tenshot.translators.resnet import ResnetTranslator
from tenshot.translators.stored import Stored


class Gan(Stored):
    """A generator and its discriminator. New ones hold the random weights of `--init none`."""

    translator: ClassVar[type[Painter] | type[ResnetTranslator]]  # what the generator ends up in
    generator: nn.Module
    critic: nn.Module  # the discriminator, under its released tensor name

    def can_take(self, stored: Stored) -> bool:
        return isinstance(stored, type(self) | self.translator)

    def take(self, stored: Stored) -> None:
        """Its generator's weights, and its discriminator's if it has one of the same kind."""
        self.generator.load_state_dict(stored.get_submodule("generator").state_dict())
        if type(stored) is type(self):
            self.critic.load_state_dict(stored.get_submodule("critic").state_dict())


class PainterGan(Gan):
    architecture = "painter-start"
    version = 2
    translator = Painter
    heads: ClassVar[type[Resnet18Heads] | type[VggHeads]] = Resnet18Heads
    generator: Generator
    critic: PatchHeads

    def __init__(self, widths: Sequence[int], regions: int, critic_width: int) -> None:
        super().__init__(widths=list(widths), regions=regions, critic_width=critic_width)
        require_within(range(1, MAX_WIDTH + 1), *widths, critic_width)
        require_within(range(1, MAX_REGIONS + 1), regions)
        self.generator = Generator(widths, regions, NoiseTexture.channels)
        self.critic = self.heads(critic_width, regions)


class VggPainterGan(PainterGan):
    """Its heads read features that `learn` does not compute, so only its generator is used."""

    version = 1
    heads = VggHeads


class ResnetGan(Gan):
    architecture = "resnet-start"
    version = 1
    translator = ResnetTranslator
    generator: ResnetGenerator
    critic: PatchGan

    def __init__(self, width: int, blocks: int, critic_width: int, critic_halvings: int) -> None:
        super().__init__(
            width=width, blocks=blocks, critic_width=critic_width, critic_halvings=critic_halvings
        )
        self.generator = ResnetGenerator(RGB, RGB, width, blocks, "mt-gan")
        self.critic = PatchGan(critic_width, critic_halvings)
        for name, weight in self.named_parameters():  # CycleGAN's initialisation
            if name.endswith("bias"):
                nn.init.zeros_(weight)
            else:
                nn.init.normal_(weight, 0 if weight.ndim == 4 else 1, 0.02)
