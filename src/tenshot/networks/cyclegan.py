"""The generator of a CycleGAN or CUT checkpoint."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.networks.resnet import Norm, ResnetGenerator
from tenshot.networks.translator import Context, Origin, Send, Translator
from tenshot.networks.view import View

_SMALLEST = 2 * ResnetGenerator.stride  # reflection needs two pixels a side in the blocks
_PATCHES, _PATCH = 8, 160  # along each side of a surveyed picture, and their size


class CycleGan(Translator):
    """Its files record no scale, so it works at each picture's own.

    Its norms go by the whole picture. In tiles they all use one estimate of that, so no seam shows.
    """

    architecture = "cyclegan"
    version = 1
    stride = ResnetGenerator.stride
    tileable = True
    whole_pixels = 2048**2

    def __init__(self, width: int, blocks: int, antialiased: bool) -> None:
        super().__init__()
        self._settings = {"width": width, "blocks": blocks, "antialiased": antialiased}
        self.generator = ResnetGenerator(3, width, blocks, "cut" if antialiased else "cyclegan")
        self.halo = self.generator.halo

    def settings(self) -> dict[str, Any]:
        return dict(self._settings)

    def context(self, picture: Tensor) -> Context:
        return ()

    def survey(self, picture: View, send: Send) -> Context:
        """Each norm's means and variances, over a grid of patches at the picture's own scale."""
        height, width = (min(_PATCH, side) for side in (picture.height, picture.width))
        tops, lefts = (
            torch.linspace(0, spare, _PATCHES).int().tolist()
            for spare in (picture.height - height, picture.width - width)
        )
        bands = (picture.rows(slice(top, top + height)) for top in tops)
        patches = [band[..., left : left + width].clone() for band in bands for left in lefts]
        statistics: list[Tensor] = []

        def measure(norm: Norm, features: Tensor) -> Tensor:
            statistics.append(norm.weight.new_zeros(2, len(norm.weight)))
            mean, variance = statistics[-1]
            return F.batch_norm(features, mean, variance, norm.weight, norm.bias, True, momentum=1)

        self.generator.normalised_by(measure, self.padded(send(torch.cat(patches))))
        return tuple(statistics)

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        if not context:
            return self.generator(tile)
        statistics = iter(context)

        def shared(norm: Norm, features: Tensor) -> Tensor:
            mean, variance = next(statistics)
            return F.batch_norm(features, mean, variance, norm.weight, norm.bias)

        return self.generator.normalised_by(shared, tile)

    def padded(self, picture: Tensor) -> Tensor:
        lacking: list[Any] = [torch.sym_max(0, _SMALLEST - side) for side in picture.shape[2:]]
        return super().padded(F.pad(picture, (0, lacking[1], 0, lacking[0]), mode="replicate"))
