"""The libraries that decode picture files: libvips, and others for what it does not read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyvips
from PIL import Image, ImageOps

from tenshot.errors import TenshotError
from tenshot.extras import require_extra
from tenshot.media.formats import Header
from tenshot.media.picture import MAX_PIXELS, UINT8, UINT16, Pixels
from tenshot.media.vips import DEPTHS, from_bands, open_image


class Page(NamedTuple):
    image: pyvips.Image  # upright, in its own colour space
    bits: int | None = None
    milliseconds: float | None = None
    loops: int | None = None


class Decoder(NamedTuple):
    header: Header
    page: Callable[[int, int | None], Page]  # of an index, and the least short side that will do


@contextmanager
def decoder_for(path: Path) -> Iterator[Decoder]:
    """Chosen by content, since phones and browsers save files under the wrong suffix."""
    with path.open("rb") as file:
        head = file.read(256)
    boxed = head[4:8] == b"ftyp"
    if boxed and b"avif" not in head[:64] and b"avis" not in head[:64]:
        yield _heif(path)
        return
    animated = (
        (boxed and head[8:12] == b"avis")
        or (head.startswith(b"\x89PNG") and _is_animated_png(path))
        or (head.startswith((b"GIF", b"RIFF")) and open_image(path).get_n_pages() > 1)
    )
    if animated or head.startswith(b"BM"):
        with Image.open(path) as image:
            yield _pillow(image, path)
    else:
        yield _vips(path)


def check_size(path: Path, width: int, height: int, frames: int = 1) -> None:
    if width * height * frames > MAX_PIXELS:
        count = f" in {frames} frames" if frames > 1 else ""
        raise TenshotError(
            f"{path} is {width}x{height}{count}, over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels; shrink or split it."
        )


def _vips(path: Path) -> Decoder:
    def opened(**options: int) -> pyvips.Image:
        image = open_image(path, **options)
        check_size(path, image.width, image.height)
        if image.format not in DEPTHS or image.bands > 4 + (image.interpretation == "cmyk"):
            raise TenshotError(
                f"{path} has {image.bands} channels of type {image.format}; "
                "save it as grey or RGB in 8 bits, 16 bits or float32."
            )
        return image

    def page(index: int, short_side: int | None) -> Page:
        image = opened(page=index) if index else first
        if short_side and image.get_typeof("jpeg-multiscan"):
            # JPEG can decode at a fraction of its size; keep twice what is needed, for sharpness.
            spare = min(image.width, image.height) // (2 * short_side)
            image = opened(shrink=max(n for n in (1, 2, 4, 8) if n <= max(spare, 1)))
        bits = image.get("bits-per-sample") if image.get_typeof("bits-per-sample") else None
        return Page(image.autorot(), bits)

    first = opened()
    depth, alpha = DEPTHS[first.format], bool(first.hasalpha())
    return Decoder(Header(first.width, first.height, depth, alpha, first.get_n_pages()), page)


def _pillow(image: Image.Image, path: Path) -> Decoder:
    frames = getattr(image, "n_frames", 1)
    check_size(path, *image.size, frames)  # all of them are held while a result is encoded

    def page(index: int, _: int | None) -> Page:
        image.seek(index)
        frame = ImageOps.exif_transpose(image)
        grey, alpha = frame.mode in ("1", "L", "LA"), frame.has_transparency_data
        bands = np.atleast_3d(np.asarray(frame.convert(("L" if grey else "RGB") + "A" * alpha)))
        milliseconds = frame.info.get("duration", 0) if frames > 1 else None
        profile = image.info.get("icc_profile")
        return Page(_profiled(bands, profile), None, milliseconds, image.info.get("loop"))

    return Decoder(Header(*image.size, UINT8, image.has_transparency_data, frames), page)


def _heif(path: Path) -> Decoder:
    require_extra("heic", path)
    from pillow_heif import open_heif

    file = open_heif(path, convert_hdr_to_8bit=False)
    for each in file:
        check_size(path, *each.size)

    def page(index: int, _: int | None) -> Page:
        info = file[index].info
        bands = np.atleast_3d(file[index])
        return Page(_profiled(bands, info.get("icc_profile")), info["bit_depth"])

    depth = UINT16 if file.info["bit_depth"] > 8 else UINT8
    width, height = file.size
    return Decoder(Header(width, height, depth, file.has_alpha, len(file)), page)


def _is_animated_png(path: Path) -> bool:
    from PIL.PngImagePlugin import PngImageFile  # not Image.open, which refuses large pictures

    with PngImageFile(path) as image:
        return image.is_animated


def _profiled(bands: Pixels, profile: bytes | None) -> pyvips.Image:
    image = from_bands(bands)
    if profile:
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    return image
