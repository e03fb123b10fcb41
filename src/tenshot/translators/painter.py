"""The translator that the `fast` recipe learns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

import torch
from torch import Tensor

from tenshot.data.box import Box, part
from tenshot.data.view import View
from tenshot.extractors.mobilenet import Backbone
from tenshot.hardware import laid_out
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.flat_areas import REACH, Smooth, smoothed_where_flat
from tenshot.networks.limits import MAX_WIDTH, require_within
from tenshot.networks.noise import NoiseTexture
from tenshot.networks.region_head import RegionHead, equal_shares, regions_at
from tenshot.networks.unet import Generator, doubled
from tenshot.translators.contract import Context, Origin, Translator
from tenshot.translators.stored import SIZES

MAX_REGIONS = 32


@dataclass(frozen=True)
class Regions(Context):
    maps: Tensor  # (N, regions, 64, 64)
    height: Tensor  # of the picture
    width: Tensor


class Painter(Translator[Regions]):
    """A colour map, then a generator whose change is let through only in regions that differ."""

    architecture = "painter"
    version = 1
    stride = Generator.stride
    tileable = True
    draws_strokes = True

    differs: Tensor  # (regions,): from 0, shared by both domains and left alone, to 1

    def __init__(
        self,
        size: int | None,
        widths: Sequence[int],
        regions: int,
        region_head: bool = True,
        smooth: Smooth = "none",
    ) -> None:
        """With no `region_head`, every pixel has an equal share of each region."""
        super().__init__(size=size, widths=list(widths), regions=regions)
        require_within(SIZES, *([] if size is None else [size]))
        require_within(range(1, MAX_WIDTH + 1), *widths)
        require_within(range(1, MAX_REGIONS + 1), regions)
        if smooth not in get_args(Smooth):
            raise ValueError(f"Cannot smooth {smooth!r} areas")
        self.size, self.smooth = size, smooth
        self.halo = Generator.halo + REACH * (smooth != "none")
        self.region_head = RegionHead(Backbone(), regions) if region_head else None
        self.colour_map = ColourMap()
        self.noise = NoiseTexture()
        self.generator = Generator(widths, regions, NoiseTexture.channels)
        self.register_buffer("differs", torch.ones(regions))

    def settings(self) -> dict[str, Any]:
        settings = super().settings() | ({} if self.region_head else {"region_head": False})
        return settings | ({} if self.smooth == "none" else {"smooth": self.smooth})

    def only_maps_colours(self) -> bool:
        return self.generator.has_zero_output()

    def context(self, picture: Tensor | View) -> Regions:
        sides = [self.differs.new_ones(side).sum() for side in picture.shape[-2:]]  # exportable
        if self.region_head is None:
            return Regions(equal_shares(len(self.differs)).to(self.differs.device), *sides)
        if isinstance(picture, View):
            square = picture.resized(Backbone.side, Backbone.side, "bilinear").whole()
            picture = laid_out(square.to(self.differs.device))
        return Regions(self.region_head(picture), *sides)

    def forward(
        self, tile: Tensor, context: Regions, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        return self.inside(None, tile, context, origin, label)

    def inside(
        self, box: Box | None, tile: Tensor, context: Regions, origin: Origin, label: Tensor | None
    ) -> Tensor:
        extent = context.height, context.width
        count, _, height, width = tile.shape
        rows, columns = (
            (start + 2 * torch.arange(side // 2, device=tile.device) + 1) / whole
            for start, side, whole in zip(origin, (height, width), extent, strict=True)
        )
        origin = origin[0] + context.drift[0], origin[1] + context.drift[1]  # as the scene moves
        noise = self.noise(origin, height, width).expand(count, -1, -1, -1)
        regions = regions_at(context.maps, rows, columns).expand(count, -1, -1, -1)
        if self.smooth == "none":
            return self.paint(tile, regions, noise, wanted=box)
        around = box and box.grown(REACH, self.stride, tile)
        result, tile = self.paint(tile, regions, noise, wanted=around), part(tile, around)
        base = self.colour_map(tile)
        return part(base + smoothed_where_flat(result - base, tile, self.smooth), box, 1, around)

    def paint(
        self,
        pictures: Tensor,
        regions: Tensor,
        noise: Tensor,
        generator: Generator | None = None,
        wanted: Box | None = None,
    ) -> Tensor:
        """The result before flat areas are smoothed, which is what training sees."""
        base = self.colour_map(pictures)
        # Exactly 0 outside objects, or the generator would amplify the leak.
        gate = ((part(self.share(regions), wanted) - 0.2) / 0.4).clamp(0, 1)
        change = (generator or self.generator)(base, regions, noise, wanted)
        return torch.addcmul(part(base, wanted), gate, change.float())

    def share(self, regions: Tensor) -> Tensor:
        """How far each pixel belongs to regions that differ: (N, 1, H, W)."""
        return doubled((regions.float() * self.differs[:, None, None]).sum(1, keepdim=True))
