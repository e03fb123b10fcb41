"""The demo's pictures, made from photos that scikit-image ships.

All are in the public domain or CC0: `astronaut` (NASA), `rocket` (SpaceX), `camera` (Lav
Varshney), `chelsea` (Stéfan van der Walt) and `coffee` (Rachel Michetti).
"""

import numpy as np
from numpy.typing import NDArray
from skimage import color, data, filters, transform

Floats = NDArray[np.float32]

_SIDE = 256
_PAPER = np.array([0.98, 0.94, 0.84])
_INK = np.array([0.10, 0.12, 0.25])


def examples() -> tuple[list[Floats], list[Floats]]:
    """Ten plain crops, and ten other crops in pen and wash."""
    photos = [data.astronaut(), data.rocket(), data.astronaut(), color.gray2rgb(data.camera())]
    random = np.random.default_rng(0)
    crops = [_random_crop(photos[index % 10 % len(photos)], random) for index in range(20)]
    return crops[:10], [pen_and_wash(crop) for crop in crops[10:]]


def held_out() -> dict[str, NDArray[np.uint8]]:
    """Photos of which neither side of `examples` shows any part."""
    return {"cat": data.chelsea(), "coffee": data.coffee()}


def pen_and_wash(photo: Floats) -> Floats:
    """Pale washes on paper, with inked outlines and hatched shadows."""
    smooth = filters.gaussian(photo, 1.5, channel_axis=2)
    grey = color.rgb2gray(smooth)
    wash = (smooth + 0.5 * (smooth - grey[..., None])).clip(0, 1) ** 0.55 * _PAPER

    light = color.rgb2gray(photo)
    outlines = (filters.gaussian(light, 1.8) - filters.gaussian(light, 0.9) - 0.006) / 0.015
    rows, columns = np.indices(grey.shape)
    lines = 0.5 + 0.5 * np.sin((rows + columns) * 2 * np.pi / 9)
    hatching = 4 * (lines - 0.55 - grey)
    ink = np.maximum(outlines, hatching).clip(0, 1)[..., None]
    return (wash + ink * (_INK - wash)).astype(np.float32)


def _random_crop(photo: NDArray[np.uint8], random: np.random.Generator) -> Floats:
    side = int(min(photo.shape[:2]) * random.uniform(0.5, 0.85))
    top, left = (random.integers(whole - side + 1) for whole in photo.shape[:2])
    crop = photo[top : top + side, left : left + side]
    return transform.resize(crop, (_SIDE, _SIDE)).astype(np.float32)
