"""The translator that the `fast` recipe learns."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from tenshot.networks.backbone import Backbone
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.generator import Generator, doubled
from tenshot.networks.noise import NoiseTexture
from tenshot.networks.region_head import RegionHead, regions_at
from tenshot.networks.stored import MAX_WIDTH, SIZES, require_within
from tenshot.networks.translator import Context, Origin, Translator

MAX_REGIONS = 32


class Painter(Translator):
    """A colour map, then a generator whose change is let through only in regions that differ."""

    architecture = "painter"
    version = 1
    stride = Generator.stride
    halo = Generator.halo
    tileable = True

    differs: Tensor  # (regions,): from 0, shared by both domains and left alone, to 1

    def __init__(self, size: int, widths: Sequence[int], regions: int) -> None:
        super().__init__()
        require_within(SIZES, size)
        require_within(range(1, MAX_WIDTH + 1), *widths)
        require_within(range(1, MAX_REGIONS + 1), regions)
        self.size, self.widths = size, list(widths)
        self.region_head = RegionHead(Backbone(), regions)
        self.colour_map = ColourMap()
        self.noise = NoiseTexture()
        self.generator = Generator(widths, regions, NoiseTexture.channels)
        self.register_buffer("differs", torch.ones(regions))

    def settings(self) -> dict[str, Any]:
        return {"size": self.size, "widths": self.widths, "regions": len(self.differs)}

    def context(self, picture: Tensor) -> Context:
        """The region maps, and the picture's height and width."""
        height, width = (picture.new_ones(side).sum() for side in picture.shape[2:])  # exportable
        return self.region_head(picture), height, width

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        maps, *extent = context
        count, _, height, width = tile.shape
        rows, columns = (
            (start + 2 * torch.arange(side // 2, device=tile.device) + 1) / whole
            for start, side, whole in zip(origin, (height, width), extent, strict=True)
        )
        noise = self.noise(origin, height, width).expand(count, -1, -1, -1)
        return self.paint(tile, regions_at(maps, rows, columns), noise)

    def paint(
        self, pictures: Tensor, regions: Tensor, noise: Tensor, generator: Generator | None = None
    ) -> Tensor:
        """What `forward` does once the regions and the noise are looked up. Training calls this."""
        base = self.colour_map(pictures)
        # Exactly 0 outside objects, or the generator would amplify the leak.
        gate = ((self.share(regions) - 0.2) / 0.4).clamp(0, 1)
        return torch.addcmul(
            base, gate, (generator or self.generator)(base, regions, noise).float()
        )

    def share(self, regions: Tensor) -> Tensor:
        """How far each pixel belongs to regions that differ: (N, 1, H, W)."""
        return doubled((regions.float() * self.differs[:, None, None]).sum(1, keepdim=True))
