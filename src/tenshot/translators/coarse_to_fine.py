"""What both versions of the repainter share."""

import math
from collections.abc import Sequence

from torch import Tensor

from tenshot.networks.abstraction import halved
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.limits import MAX_WIDTH, require_within
from tenshot.networks.unet import Generator
from tenshot.translators.contract import WHOLE, Translator, padded_to
from tenshot.translators.stored import SIZES
from tenshot.translators.upsampling import Replaced, Upsampling

_COARSEST = 256


def scales_for(size: int) -> int:
    """Each has twice the size of the last, and the first is as near 256 px as can be."""
    return max(1, 1 + round(math.log2(size / _COARSEST)))


def pyramid_of(picture: Tensor, scales: int) -> list[Tensor]:
    """From coarse to fine, and padded for the generator."""
    pyramid = [padded_to(picture, Generator.stride * 2 ** (scales - 1))]
    for _ in range(scales - 1):
        pyramid.insert(0, halved(pyramid[0]))
    return pyramid


class CoarseToFine(Translator):
    """Each scale needs the last one's result far around, so stages are tiled, not the whole."""

    architecture = "repainter"
    stride = 1
    halo = WHOLE
    tileable = False
    draws_strokes = applies_strength = True
    unstable_share = 1e-3  # where forms give strokes no direction

    def __init__(self, size: int, widths: Sequence[int], flat: float, **shares: float) -> None:
        """A `flat` style, from 0 to 1, has even areas of colour."""
        super().__init__(size=size, widths=list(widths), flat=flat, **shares)
        if not all(0 <= each <= 1 for each in (flat, *shares.values())):
            raise ValueError(f"Expected shares from 0 to 1, got {flat} and {shares}")
        require_within(SIZES, size)
        require_within(range(1, MAX_WIDTH + 1), *widths)
        self.size, self.scales, self.flat = size, scales_for(size), flat
        self.zoom = 2 ** (self.scales - 1)  # from the first scale to the last
        self.colour_map = ColourMap()

    @property
    def upsampling(self) -> Upsampling:
        return Replaced()

    def in_palette(self, picture: Tensor, strength: float) -> Tensor:
        return picture.lerp(self.colour_map(picture), min(1, strength))
