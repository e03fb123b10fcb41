"""Which library decodes a picture file: libvips, and others for what it does not read right."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyvips
from PIL import Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile

from tenshot.errors import TenshotError
from tenshot.extras import require_extra
from tenshot.io.colour_space import profiled
from tenshot.io.formats import CAMERA_RAW, Header, camera_raw, check_size
from tenshot.io.hdr import HLG, PQ, signalled
from tenshot.io.metadata import allowed
from tenshot.io.page import Decoder, Encoding, Page, is_large
from tenshot.io.picture import UINT8, UINT16, Rows
from tenshot.io.segments import png_info
from tenshot.io.vips import DEPTHS, ImageRows, cmyk_as_srgb, open_image

Info = Mapping[Any, Any]  # Pillow's, and `cicp` for the primaries and transfer, and `lossless`

_HEAD = 2**16  # bytes in which the boxes or chunks that describe a file begin
_BLOBS = {"icc_profile": "icc-profile-data", "exif": "exif-data", "xmp": "xmp-data"}


@contextmanager
def decoder_for(path: Path) -> Iterator[Decoder]:
    """Chosen by content, since phones and browsers save files under the wrong suffix."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
    if path.suffix.lower() in CAMERA_RAW or head[4:12] == b"ftypcrx ":
        raise camera_raw(path)
    if head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        from tenshot.io.tiff.reading import tiff_decoder  # most runs need not wait for tifffile

        with tiff_decoder(path) as decoder:
            yield decoder
        return
    if head[4:8] == b"ftyp" and b"avif" not in head[:64] and b"avis" not in head[:64]:
        yield _heif(path)
        return
    info = _container_info(path, head)
    if info.get("animated") or head.startswith(b"BM"):
        with Image.open(path) as image:
            yield _pillow(image, path, info)
    else:
        yield _vips(path, info)


def _container_info(path: Path, head: bytes) -> Info:
    """What libvips does not tell."""
    if head.startswith(b"\x89PNG"):
        return png_info(path) | {"lossless": True}
    if head.startswith(b"\xff\xd8"):
        return {}
    if head[4:8] == b"ftyp":
        info: dict[str, Any] = {"animated": head[8:12] == b"avis"}
        if numbers := re.search(rb"colrnclx\0(.)\0(.)\0(.)", head, re.DOTALL):
            primaries, transfer, matrix = map(ord, numbers.groups())
            info |= {"cicp": (primaries, transfer), "lossless": matrix == 0}  # stored as RGB
        return info
    animated = head.startswith((b"GIF", b"RIFF")) and open_image(path).get_n_pages() > 1
    return {"animated": animated, "lossless": not head.startswith(b"RIFF") or b"VP8L" in head}


def _page(samples: Rows, info: Info, bits: int | None = None) -> Page[Rows]:
    encoding = Encoding.of(samples.shape[2])
    colours = samples.shape[2] - len(encoding.extras)
    space: Any = profiled(info.get("icc_profile"), colours)
    if (cicp := info.get("cicp")) and colours == 3 and (space is None or cicp[1] in (PQ, HLG)):
        space = signalled(*cicp)
    encoding = replace(encoding, space=space, lossless=info.get("lossless", False), bits=bits)
    return Page(samples, encoding, allowed(info))


def _vips(path: Path, info: Info) -> Decoder:
    def opened(**options: int) -> pyvips.Image:
        image = open_image(path, **options)
        check_size(path, image.width, image.height)
        if image.format not in DEPTHS or image.bands > 4:
            raise TenshotError(
                f"{path} has {image.bands} channels of type {image.format}; save it as a TIFF."
            )
        return image

    def page(index: int, short_side: int | None) -> Page[Rows]:
        image, told = opened(page=index) if index else first, dict(info)
        if image.get_typeof("jpeg-multiscan"):
            if short_side:
                # It can decode at a fraction of its size; twice what is needed keeps it sharp.
                spare = min(image.width, image.height) // (2 * short_side)
                image = opened(shrink=max(n for n in (1, 2, 4, 8) if n <= max(spare, 1)))
            else:
                told |= _jpeg_info(path)
        fields = set(image.get_fields())
        told |= {key: image.get(name) for key, name in _BLOBS.items() if name in fields}
        bits = image.get("bits-per-sample") if "bits-per-sample" in fields else None
        turned = "orientation" in fields and image.get("orientation") > 4
        if image.interpretation == "cmyk":
            image, told["icc_profile"] = cmyk_as_srgb(image), None
        rows = ImageRows(image.autorot())
        rows[:1]  # decodes the whole file, so any damage shows here
        made = _page(rows if is_large(rows.shape, rows.dtype) else rows[:], told, bits)
        return replace(made, metadata=made.metadata.turned()) if turned else made

    first = opened()
    depth, alpha = DEPTHS[first.format], bool(first.hasalpha())
    return Decoder(Header(first.width, first.height, depth, alpha, first.get_n_pages()), page)


def _jpeg_info(path: Path) -> Info:
    """Its IPTC, and JFIF's resolution. Not by `Image.open`, which refuses large pictures."""
    try:
        with JpegImageFile(path) as image:
            info = dict(image.info)
    except SyntaxError:  # libvips takes some files that Pillow does not
        return {}
    return {
        key: info[key]
        for key in ("photoshop", "dpi")[: 1 + bool(info.get("jfif_unit"))]
        if key in info
    }


def _pillow(image: Image.Image, path: Path, info: Info) -> Decoder:
    frames = getattr(image, "n_frames", 1)
    check_size(path, *image.size, frames)  # all of them are held while a result is encoded
    info = {**image.info, **info}

    def page(index: int, _: int | None) -> Page[Rows]:
        image.seek(index)
        frame = ImageOps.exif_transpose(image)
        grey, alpha = frame.mode in ("1", "L", "LA"), frame.has_transparency_data
        bands = np.atleast_3d(np.asarray(frame.convert(("L" if grey else "RGB") + "A" * alpha)))
        milliseconds = frame.info.get("duration", 0) if frames > 1 else None
        return replace(_page(bands, info), milliseconds=milliseconds, loops=info.get("loop"))

    return Decoder(Header(*image.size, UINT8, image.has_transparency_data, frames), page)


def _heif(path: Path) -> Decoder:
    require_extra("heic", path)
    from pillow_heif import open_heif

    file = open_heif(path, convert_hdr_to_8bit=False)
    for each in file:
        check_size(path, *each.size)

    def page(index: int, _: int | None) -> Page[Rows]:
        info = dict(file[index].info)
        if numbers := info.get("nclx_profile"):
            info["cicp"] = numbers["color_primaries"], numbers["transfer_characteristics"]
        return _page(np.atleast_3d(file[index]), info, info["bit_depth"])

    depth = UINT16 if file.info["bit_depth"] > 8 else UINT8
    width, height = file.size
    return Decoder(Header(width, height, depth, file.has_alpha, len(file)), page)
