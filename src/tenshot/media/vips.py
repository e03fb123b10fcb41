"""Between arrays and libvips' images."""

import logging
import os
from pathlib import Path

import numpy as np
import pyvips

from tenshot.media.picture import FLOAT, UINT8, UINT16, Depth, Pixels, size_at

DEPTHS: dict[str, Depth] = {"uchar": UINT8, "ushort": UINT16, "float": FLOAT}

# libvips caches by file name, and would return the old pixels of a file that was rewritten.
pyvips.cache_set_max(0)
# Its warnings are about metadata that is not used here. Damaged pixels raise.
logging.getLogger("pyvips").setLevel(logging.ERROR)


class ImageRows:
    """`Rows` that are decoded when asked for. libvips keeps a large picture in a temporary file."""

    def __init__(self, image: pyvips.Image) -> None:
        self.image, self.dtype = image, DEPTHS[image.format]
        self.shape = image.height, image.width, image.bands

    def __getitem__(self, rows: slice) -> Pixels:
        top, bottom, _ = rows.indices(self.image.height)
        return to_bands(self.image.crop(0, top, self.image.width, bottom - top))


def open_image(path: Path, **options: int | str) -> pyvips.Image:
    # Opening by source keeps libvips from reading "[...]" in a name as options.
    source = pyvips.Source.new_from_file(os.fsencode(path))
    return pyvips.Image.new_from_source(source, "", fail_on="error", **options)


def to_bands(image: pyvips.Image) -> Pixels:
    return image.numpy().reshape(image.height, image.width, image.bands)


def from_bands(bands: Pixels) -> pyvips.Image:
    height, width, channels = bands.shape
    data = np.ascontiguousarray(bands).reshape(-1).view(np.uint8).data
    image = pyvips.Image.new_from_memory(data, width, height, channels, format_of(bands.dtype))
    return interpreted(image)


def format_of(depth: Depth) -> str:
    return next(name for name, each in DEPTHS.items() if each == depth)


def interpreted(image: pyvips.Image) -> pyvips.Image:
    """Bare bands as grey or sRGB."""
    grey, colour = ("grey16", "rgb16") if image.format == "ushort" else ("b-w", "srgb")
    return image.copy(interpretation=grey if image.bands < 3 else colour)


def resized(image: pyvips.Image, short_side: int) -> pyvips.Image:
    height, width = size_at(image.height, image.width, short_side)
    return image.resize(width / image.width, vscale=height / image.height)


def in_srgb(image: pyvips.Image) -> pyvips.Image:
    """Grey stays one band."""
    profiled = image.get_typeof("icc-profile-data") or image.interpretation == "cmyk"
    if image.format == "float" or not profiled:
        return image
    result = image.icc_transform("srgb", embedded=True, depth=8 * DEPTHS[image.format].itemsize)
    if image.bands > 2:
        return result
    return result[1].bandjoin(image[1]) if image.bands == 2 else result[1]


def reason(error: Exception) -> str:
    lines = str(error).strip().splitlines()
    return lines[-1].strip().removeprefix("VipsForeignLoad: ") if lines else type(error).__name__
