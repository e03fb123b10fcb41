"""What the paintings say before the first step: their palette, and their manner."""

from collections.abc import Sequence
from statistics import median

import torch
from torch import Tensor

from tenshot.data.channels import RGB
from tenshot.data.filters import ramp, spread
from tenshot.data.resize import resize
from tenshot.io.picture import Pixels, size_at, subsampled, to_tensor
from tenshot.methods.chance import colour_numbers, colour_share
from tenshot.methods.medium import Medium
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.flat_areas import flatness
from tenshot.networks.outlines import coherence

_SAMPLES = 2**14  # from each picture
_SIDE = 256
_COLOURFULNESS, _DARKS = 3, 4  # among the `colour_numbers`
_DEEP, _LIGHT = -0.85, -0.6
_FEW_COLOURS = 20
_MOST_SATURATION = 1.3
_PAINTED, _FLAT = 0.08, 0.13  # of the area; most oils have less, and cartoons more
_UNLINED, _LINED, _FEWER_IF_FLAT = 0.018, 0.045, 0.015  # also of the area


def palette_of(paintings: Sequence[Pixels]) -> ColourMap:
    """From photos in general, since a handful of them would have a cast of their own."""
    photos, samples = Medium.shipped(), [to_tensor(subsampled(x, _SAMPLES)) for x in paintings]
    numbers = photos.colour_numbers, colour_numbers(samples)
    palette = ColourMap.fit([photos.colours], samples, share=(share := colour_share(*numbers)))
    # Where the paintings agree on no palette, they can still agree on strong colours.
    usual, theirs = (each[:, _COLOURFULNESS].mean() for each in numbers)
    gain = (theirs / usual).sqrt().clamp(1, _MOST_SATURATION) - 1
    palette.matrix += (1 - share) * gain * (torch.eye(RGB) - 1 / RGB)
    return palette


def manner_of(paintings: Sequence[Pixels]) -> tuple[float, float, float]:
    """A repainter's `flat`, `ink` and `light`: by even colour, dark lines, and the darks."""
    small = [
        resize(to_tensor(x), size_at(x.shape[0], x.shape[1], min(_SIDE, *x.shape[:2])))
        for x in paintings[:10]
    ]
    even, lined = (
        torch.stack([x(each).mean() for each in small]).mean() for x in (flatness, _lines)
    )
    flat = float(ramp(even, _PAINTED, _FLAT))
    ink = float(ramp(lined, _UNLINED, _LINED - flat * _FEWER_IF_FLAT))
    light = float(ramp(colour_numbers(small)[:, _DARKS].mean(), _DEEP, _LIGHT)) * (1 - flat)
    return round(flat, 2), round(ink, 2), round(light, 2)


def is_cartoon(pictures: Sequence[Pixels]) -> bool:
    """Flat, but with far more colours than a map or labels have."""
    return manner_of(pictures)[0] > 0.5 and median(map(_colour_count, pictures[:10])) > _FEW_COLOURS


def _colour_count(pixels: Pixels) -> int:
    """How many of 16 x 16 x 16 colours it takes to cover two thirds of the picture."""
    levels = (7.99 * (to_tensor(subsampled(pixels, _SAMPLES))[0] + 1)).long().flatten(1)
    counts = levels.unique(dim=1, return_counts=True)[1].sort(descending=True).values
    return 1 + int((counts.cumsum(0) < 2 / 3 * counts.sum()).sum())


def _lines(picture: Tensor) -> Tensor:
    grey = picture.mean(1, keepdim=True)
    return ramp(spread(grey, 1, 1) - grey, 0.05, 0.15) * ramp(coherence(grey), 0.2, 0.6)
