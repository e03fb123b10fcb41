"""The translator that the `paper` recipe learns."""

from typing import Any

from torch import Tensor

from tenshot.networks.resnet import ResnetGenerator
from tenshot.networks.stored import SIZES, require_within
from tenshot.networks.translator import Context, Origin, Translator


class ResnetTranslator(Translator):
    """MT-GAN's generator. Its batch norms hold the support set's statistics, so it is local."""

    architecture = "resnet"
    version = 1
    stride = ResnetGenerator.stride
    tileable = True

    def __init__(self, size: int | None, width: int, blocks: int) -> None:
        super().__init__()
        require_within(SIZES, *([] if size is None else [size]))
        self.size, self.width, self.blocks = size, width, blocks
        self.generator = ResnetGenerator(3, width, blocks, "mt-gan")
        self.halo = self.generator.halo

    def settings(self) -> dict[str, Any]:
        return {"size": self.size, "width": self.width, "blocks": self.blocks}

    def context(self, picture: Tensor) -> Context:
        return ()

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        return self.generator(tile)
