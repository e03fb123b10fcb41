"""The repainter's version 1, which model files hold and `learn` no longer makes."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from tenshot.data.channels import RGB
from tenshot.data.filters import ramp, smoothed_within_edges
from tenshot.networks.abstraction import carried_up, flattened, importance
from tenshot.networks.dabs import REACH, Brushwork, banded, dabbed
from tenshot.networks.unet import Generator, doubled
from tenshot.translators.coarse_to_fine import CoarseToFine, pyramid_of
from tenshot.translators.contract import Context, Origin
from tenshot.translators.tiled import in_tiles

_FACE_SPARED, _DETAIL_SPARED = 0.6, 0.8  # how far `importance` holds strokes back
_BRUSHED = 0.015, 0.045  # from a roughness that shows no brush to one that plainly does
_FLAT_CONTRAST = 0.12


class DabRepainter(CoarseToFine):
    """Its generator paints at every scale, from a texture, and dabs are laid at the second."""

    version = 1

    def __init__(self, size: int, widths: Sequence[int], flat: float = 0) -> None:
        super().__init__(size, widths, flat)
        self.brushwork = Brushwork(self.scales)
        self.generator = Generator(widths, self.scales, 2 * RGB)

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        amount = min(1, context.strength)
        pyramid = pyramid_of(self.in_palette(tile, amount), self.scales)
        result = flat = flattened(pyramid[0])
        important = importance(pyramid[0], flat)
        for scale, picture in enumerate(pyramid):
            if scale:
                flat, result = carried_up(pyramid[scale - 1]), carried_up(result)
                important = doubled(important)
            guide = result + (picture - flat) * (1 - amount * (1 - important[:, :1]))
            planes = torch.cat([guide, important, guide if scale else picture], dim=1)
            stage = partial(self._painted, scale, context)
            result = in_tiles(stage, planes, Generator.halo + REACH)
        return result[:, :, : tile.shape[2], : tile.shape[3]]

    def _painted(self, scale: int, context: Context, planes: Tensor, top: int, left: int) -> Tensor:
        guide, kept, face, forms = planes.split([RGB, 1, 1, RGB], dim=1)
        amount, (row, column) = min(1, context.strength), context.drift
        shrunk = self.zoom / 2**scale
        with torch.autocast(planes.device.type, enabled=False):
            marks = self.brushwork(forms, scale, (row / shrunk + top, column / shrunk + left))
        code = torch.eye(self.scales, device=planes.device)[scale].expand(planes.shape[0], -1)
        free, roughness = 1 - _FACE_SPARED * face, self.brushwork.roughness
        brushed = (1 - self.flat) * ramp(roughness, *_BRUSHED) * free * (1 - _DETAIL_SPARED * kept)
        if scale == 0:
            guide = guide + amount * brushed * banded(guide, marks)
        noise = torch.cat([marks.grain, marks.chance], dim=1)
        result = guide + amount * free * self.generator.conditioned(guide, code, noise)
        if scale == min(1, self.scales - 1):
            result = result + context.strength * brushed * dabbed(result, marks, roughness)
        if self.flat and scale:
            clean = smoothed_within_edges(result, result, (1, 2, 4, 1), _FLAT_CONTRAST)
            result = result.lerp(clean, self.flat * amount)
        return result.clamp(-1, 1)
