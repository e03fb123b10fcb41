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
from tenshot.networks.translator import Context, Origin, Send, Translator
from tenshot.networks.view import View

MAX_REGIONS = 32


class Painter(Translator):
    """A colour map, then a generator whose change is let through only in regions that differ."""

    architecture = "painter"
    version = 1
    stride = Generator.stride
    halo = Generator.halo
    tileable = True

    differs: Tensor  # (regions,): from 0, shared by both domains and left alone, to 1

    def __init__(self, size: int | None, widths: Sequence[int], regions: int) -> None:
        super().__init__()
        require_within(SIZES, *([] if size is None else [size]))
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

    def survey(self, picture: View, send: Send) -> Context:
        square = send(picture.resized(Backbone.side, Backbone.side, "bilinear").whole())
        return self.region_head(square), *square.new_tensor([picture.height, picture.width])

    def drifted(self, context: Context, drift: Origin) -> Context:
        """The noise stays where it was in the scene."""
        return *context, torch.tensor(drift)

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        maps, extent = context[0], context[1:3]
        count, _, height, width = tile.shape
        rows, columns = (
            (start + 2 * torch.arange(side // 2, device=tile.device) + 1) / whole
            for start, side, whole in zip(origin, (height, width), extent, strict=True)
        )
        for drift in context[3:]:
            origin = origin[0] + int(drift[0]), origin[1] + int(drift[1])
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
