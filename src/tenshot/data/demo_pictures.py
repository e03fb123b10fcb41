"""The demo's pictures: crops of the photos in `demo_photos/`, some of them put through a filter."""

from pathlib import Path

import numpy as np
import pyvips
from numpy.typing import NDArray
from PIL import Image

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]

_PHOTOS = Path(__file__).with_name("demo_photos")
_SIDE = 256
_LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)  # BT.709
_PAPER = np.array([0.98, 0.94, 0.84])
_INK = np.array([0.10, 0.12, 0.25])


def photo(name: str) -> Bytes:
    """One of the shipped photos, as (H, W, 3)."""
    with Image.open(_PHOTOS / f"{name}.jpg") as image:
        return np.array(image.convert("RGB"))


def examples() -> tuple[list[Floats], list[Floats]]:
    """Ten plain crops, and ten other crops through the `pen_and_wash` filter."""
    photos = [photo(name) for name in ("astronaut", "rocket", "astronaut", "camera")]
    random = np.random.default_rng(0)
    crops = [_random_crop(photos[index % 10 % len(photos)], random) for index in range(20)]
    return crops[:10], [pen_and_wash(crop) for crop in crops[10:]]


def held_out() -> dict[str, Bytes]:
    """Photos of which neither side of `examples` shows any part."""
    return {name: photo(name) for name in ("cat", "coffee")}


def pen_and_wash(picture: Floats) -> Floats:
    """A filter that imitates pale washes on paper, with inked outlines and hatched shadows."""
    smooth = _blurred(picture, 1.5)
    grey = smooth @ _LUMA
    wash = (smooth + 0.5 * (smooth - grey[..., None])).clip(0, 1) ** 0.55 * _PAPER

    light = picture @ _LUMA
    outlines = (_blurred(light, 1.8) - _blurred(light, 0.9) - 0.006) / 0.015
    rows, columns = np.indices(grey.shape)
    lines = 0.5 + 0.5 * np.sin((rows + columns) * 2 * np.pi / 9)
    hatching = 4 * (lines - 0.55 - grey)
    ink = np.maximum(outlines, hatching).clip(0, 1)[..., None]
    return (wash + ink * (_INK - wash)).astype(np.float32)


def _blurred(picture: Floats, sigma: float) -> Floats:
    # The default cuts the kernel off at a fifth of its peak, which a difference of blurs shows.
    image = pyvips.Image.new_from_array(picture)
    return image.gaussblur(sigma, min_ampl=0.001, precision="float").numpy()


def _random_crop(whole: Bytes, random: np.random.Generator) -> Floats:
    side = int(min(whole.shape[:2]) * random.uniform(0.5, 0.85))
    top, left = (random.integers(length - side + 1) for length in whole.shape[:2])
    crop = Image.fromarray(whole[top : top + side, left : left + side])
    return np.asarray(crop.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float32) / 255
