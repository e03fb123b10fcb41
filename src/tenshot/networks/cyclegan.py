"""The generator of a CycleGAN or CUT checkpoint."""

from typing import Any

from torch import Tensor
from torch.nn import functional as F

from tenshot.networks.resnet import ResnetGenerator
from tenshot.networks.translator import WHOLE, Context, Origin, Translator

_SMALLEST = 2 * ResnetGenerator.stride  # reflection needs two pixels a side in the blocks


class CycleGan(Translator):
    """Its files record no scale, so it works at each picture's own."""

    architecture = "cyclegan"
    version = 1
    stride = ResnetGenerator.stride
    halo = WHOLE
    tileable = False

    def __init__(self, width: int, blocks: int, antialiased: bool) -> None:
        super().__init__()
        self._settings = {"width": width, "blocks": blocks, "antialiased": antialiased}
        self.generator = ResnetGenerator(3, width, blocks, "cut" if antialiased else "cyclegan")

    def settings(self) -> dict[str, Any]:
        return dict(self._settings)

    def context(self, picture: Tensor) -> Context:
        return ()

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        return self.generator(tile)

    def padded(self, picture: Tensor) -> Tensor:
        below, right = (max(0, _SMALLEST - side) for side in picture.shape[2:])
        return super().padded(F.pad(picture, (0, right, 0, below), mode="replicate"))
