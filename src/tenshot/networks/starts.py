"""MT-GAN's meta-learners G and D: the generator and the critic that a task is learned from."""

from collections.abc import Sequence
from typing import Any, ClassVar

from torch import nn

from tenshot.networks.critics import Critics, Resnet18Critics, VggCritics
from tenshot.networks.generator import Generator
from tenshot.networks.noise import NoiseTexture
from tenshot.networks.painter import MAX_REGIONS, Painter
from tenshot.networks.patch_critic import PatchCritic
from tenshot.networks.resnet import ResnetGenerator
from tenshot.networks.resnet_translator import ResnetTranslator
from tenshot.networks.stored import MAX_WIDTH, Stored, require_within


class Players(Stored):
    """A generator and its critic. New ones hold the random weights of `--init none`."""

    translator: ClassVar[type[Painter] | type[ResnetTranslator]]  # what the generator ends up in
    generator: nn.Module
    critic: nn.Module


class PainterPlayers(Players):
    architecture = "painter-start"
    version = 2
    translator = Painter
    critic_kind: ClassVar[type[Resnet18Critics] | type[VggCritics]] = Resnet18Critics
    generator: Generator
    critic: Critics

    def __init__(self, widths: Sequence[int], regions: int, critic_width: int) -> None:
        super().__init__()
        require_within(range(1, MAX_WIDTH + 1), *widths, critic_width)
        require_within(range(1, MAX_REGIONS + 1), regions)
        self._settings = {"widths": list(widths), "regions": regions, "critic_width": critic_width}
        self.generator = Generator(widths, regions, NoiseTexture.channels)
        self.critic = self.critic_kind(critic_width, regions)

    def settings(self) -> dict[str, Any]:
        return dict(self._settings)


class VggPainterPlayers(PainterPlayers):
    """Its critics read features that `learn` does not compute, so only its generator is used."""

    version = 1
    critic_kind = VggCritics


class ResnetPlayers(Players):
    architecture = "resnet-start"
    version = 1
    translator = ResnetTranslator
    generator: ResnetGenerator
    critic: PatchCritic

    def __init__(self, width: int, blocks: int, critic_width: int, critic_halvings: int) -> None:
        super().__init__()
        self._settings = {
            "width": width,
            "blocks": blocks,
            "critic_width": critic_width,
            "critic_halvings": critic_halvings,
        }
        self.generator = ResnetGenerator(3, width, blocks, "mt-gan")
        self.critic = PatchCritic(critic_width, critic_halvings)
        for name, weight in self.named_parameters():  # CycleGAN's initialisation
            if name.endswith("bias"):
                nn.init.zeros_(weight)
            else:
                nn.init.normal_(weight, 0 if weight.ndim == 4 else 1, 0.02)

    def settings(self) -> dict[str, Any]:
        return dict(self._settings)
