"""The generator of a CycleGAN or CUT checkpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.view import View
from tenshot.hardware import laid_out
from tenshot.networks.resnet import Norm, ResnetGenerator
from tenshot.translators.contract import Context, Origin, Translator

_SMALLEST = 2 * ResnetGenerator.stride  # reflection needs two pixels a side in the blocks
_PATCHES, _PATCH = 8, 160  # along each side of a tiled picture, and their size


@dataclass(frozen=True)
class Statistics(Context):
    norms: Sequence[Tensor] = ()  # each one's (2, width) means and variances; none if untiled


class CycleGan(Translator[Statistics]):
    """Its files record no scale, so it works at each picture's own.

    Its norms go by the whole picture. In tiles they all use one estimate of that, so no seam shows.
    """

    architecture = "cyclegan"
    version = 1
    stride = ResnetGenerator.stride
    tileable = True
    whole_pixels = 2048**2

    def __init__(self, width: int, blocks: int, antialiased: bool) -> None:
        super().__init__(width=width, blocks=blocks, antialiased=antialiased)
        paper: Any = "cut" if antialiased else "cyclegan"
        self.generator = ResnetGenerator(self.channels_in, self.channels_out, width, blocks, paper)
        self.halo = self.generator.halo

    def context(self, picture: Tensor | View) -> Statistics:
        """Each norm's means and variances, over a grid of patches at the picture's own scale."""
        if isinstance(picture, Tensor):
            return Statistics()
        height, width = (min(_PATCH, side) for side in picture.shape)
        tops, lefts = (
            torch.linspace(0, spare, _PATCHES).int().tolist()
            for spare in (picture.height - height, picture.width - width)
        )
        strips = (picture.rows(slice(top, top + height)) for top in tops)
        patches = [each[..., left : left + width].clone() for each in strips for left in lefts]
        statistics: list[Tensor] = []

        def measure(norm: Norm, features: Tensor) -> Tensor:
            statistics.append(norm.weight.new_zeros(2, len(norm.weight)))
            mean, variance = statistics[-1]
            return F.batch_norm(features, mean, variance, norm.weight, norm.bias, True, momentum=1)

        batch = laid_out(torch.cat(patches).to(self.generator.output.weight.device))
        self.generator.normalised_by(measure, self.padded(batch))
        return Statistics(statistics)

    def forward(
        self,
        tile: Tensor,
        context: Statistics,
        origin: Origin = (0, 0),
        label: Tensor | None = None,
    ) -> Tensor:
        if not context.norms:
            return self.generator(tile)
        statistics = iter(context.norms)

        def shared(norm: Norm, features: Tensor) -> Tensor:
            mean, variance = next(statistics)
            return F.batch_norm(features, mean, variance, norm.weight, norm.bias)

        return self.generator.normalised_by(shared, tile)

    def padded(self, picture: Tensor) -> Tensor:
        lacking: list[Any] = [torch.sym_max(0, _SMALLEST - side) for side in picture.shape[2:]]
        return super().padded(F.pad(picture, (0, lacking[1], 0, lacking[0]), mode="replicate"))
