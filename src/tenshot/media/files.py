"""Decoding and encoding picture files."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyvips
from PIL import Image

from tenshot.errors import TenshotError
from tenshot.media.picture import MAX_PIXELS, Picture, Pixels, size_at, to_pixels, to_tensor
from tenshot.outputs import write_atomically

_UINT8, _UINT16, _FLOAT = np.dtype(np.uint8), np.dtype(np.uint16), np.dtype(np.float32)

# Suffix: the sample types that the format holds, from narrow to wide, and its encoder's options.
_FORMATS: dict[str, tuple[tuple[np.dtype[np.generic], ...], str]] = {
    ".jpg": ((_UINT8,), "Q=95"),
    ".jpeg": ((_UINT8,), "Q=95"),
    ".png": ((_UINT8, _UINT16), "compression=2"),
    ".tif": ((_UINT8, _UINT16, _FLOAT), "compression=deflate"),
    ".tiff": ((_UINT8, _UINT16, _FLOAT), "compression=deflate"),
    ".webp": ((_UINT8,), "Q=95"),
    ".avif": ((_UINT8, _UINT16), "Q=85,effort=1"),
    ".gif": ((_UINT8,), ""),
    ".bmp": ((_UINT8,), ""),
}
SUFFIXES = tuple(_FORMATS)

# libvips caches by file name, and would return the old pixels of a file that was rewritten.
pyvips.cache_set_max(0)
# Its warnings are about metadata that is not used here. Damaged pixels raise.
logging.getLogger("pyvips").setLevel(logging.ERROR)


def check_header(path: Path) -> None:
    """Raise what can be told about an unusable file without decoding it."""
    with _explained(path):
        _open(path)


def read_picture(path: Path, short_side: int | None = None) -> Picture:
    """Decode a file at its own size, or resized to `short_side`."""
    with _explained(path):
        image = _open(path)
        if short_side and image.get_typeof("jpeg-multiscan"):
            # JPEG can decode at a fraction of its size; keep twice what is needed, for sharpness.
            spare = min(image.width, image.height) // (2 * short_side)
            image = _open(path, shrink=max(n for n in (1, 2, 4, 8) if n <= max(spare, 1)))
        image = _in_srgb(image.autorot())
        return _picture(_resized(image, short_side) if short_side else image, path)


def resize_picture(picture: Picture, short_side: int) -> Picture:
    """Resize as `read_picture` does."""
    return Picture.from_bands(_bands(_resized(_from_bands(picture.bands()), short_side)))


def encode_picture(picture: Picture, suffix: str) -> bytes:
    """The file's bytes, in the picture's own depth or the deepest that the format holds."""
    suffix = suffix.lower()
    depths, options = _FORMATS[suffix]
    bands = picture.flattened() if suffix in (".jpg", ".jpeg", ".bmp") else picture.bands()
    if bands.dtype not in depths:
        bands = to_pixels(to_tensor(bands), depths[-1])
    if suffix == ".bmp":
        buffer = io.BytesIO()
        Image.fromarray(bands).save(buffer, "BMP")
        return buffer.getvalue()
    return bytes(_from_bands(bands).write_to_buffer(f"{suffix}[{options}]", keep="none"))


def write_picture(picture: Picture, path: Path) -> None:
    try:
        content = encode_picture(picture, path.suffix)
    except pyvips.Error as error:
        raise TenshotError(f"Cannot encode {path} ({_reason(error)}); try --format png.") from error
    write_atomically(path, content)


def _open(path: Path, **options: int) -> pyvips.Image:
    if path.suffix.lower() in (".heic", ".heif"):
        raise TenshotError(f"{path} is HEIC, which is not supported; convert it to JPEG or PNG.")
    if path.suffix.lower() == ".bmp":  # which libvips does not read
        with Image.open(path) as bitmap:
            return _from_bands(np.asarray(bitmap.convert("RGB")))
    # Opening by source keeps libvips from reading "[...]" in a name as options.
    source = pyvips.Source.new_from_file(str(path))
    image = pyvips.Image.new_from_source(source, "", fail_on="error", **options)
    if image.width * image.height > MAX_PIXELS:
        raise TenshotError(
            f"{path} is {image.width}x{image.height}, over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels; shrink or split it."
        )
    if image.get_n_pages() > 1:
        raise TenshotError(
            f"{path} has {image.get_n_pages()} pages or frames; save each as a file of its own."
        )
    if image.format not in ("uchar", "ushort", "float") or image.bands > 4 + _is_cmyk(image):
        raise TenshotError(
            f"{path} has {image.bands} channels of type {image.format}; "
            "save it as grey or RGB in 8 bits, 16 bits or float32."
        )
    return image


def _is_cmyk(image: pyvips.Image) -> bool:
    return image.interpretation == "cmyk"


def _in_srgb(image: pyvips.Image) -> pyvips.Image:
    if image.format != "float" and (image.get_typeof("icc-profile-data") or _is_cmyk(image)):
        depth = 16 if image.format == "ushort" else 8
        return image.icc_transform("srgb", embedded=True, depth=depth)
    return image


def _resized(image: pyvips.Image, short_side: int) -> pyvips.Image:
    height, width = size_at(image.height, image.width, short_side)
    return image.resize(width / image.width, vscale=height / image.height)


def _picture(image: pyvips.Image, path: Path) -> Picture:
    bands = _bands(image)
    # The margin is for resizing, which overshoots at edges. NaN fails both comparisons.
    if bands.dtype == _FLOAT and not (bands.min() >= -0.5 and bands.max() <= 1.5):
        raise TenshotError(
            f"{path} holds floats from {bands.min():g} to {bands.max():g}; scale them to 0..1."
        )
    return Picture.from_bands(bands)


def _bands(image: pyvips.Image) -> Pixels:
    return image.numpy().reshape(image.height, image.width, image.bands)


def _from_bands(bands: Pixels) -> pyvips.Image:
    return pyvips.Image.new_from_array(
        bands, interpretation="rgb16" if bands.dtype == _UINT16 else "srgb"
    )


def _reason(error: Exception) -> str:
    lines = str(error).strip().splitlines()
    return lines[-1].strip() if lines else type(error).__name__


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (pyvips.Error, OSError, ValueError, Image.DecompressionBombError) as error:
        raise TenshotError(
            f"Cannot read {path} as a picture ({_reason(error)}); remove it or save it again."
        ) from error
