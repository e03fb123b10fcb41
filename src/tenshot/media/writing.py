"""Writing picture files. No metadata is written, so no location is."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyvips
from PIL import Image

from tenshot.errors import TenshotError
from tenshot.media.formats import FORMATS, Format, Header
from tenshot.media.picture import UINT16, Picture, Pixels, flattened
from tenshot.media.vips import format_of, from_bands, interpreted, open_image, reason, to_bands
from tenshot.outputs import replacing

_CLASSIC_TIFF_BYTES = 2**32 - 2**28  # with room for data that compression enlarges


def write_picture(picture: Picture, path: Path) -> None:
    """`picture` is of a depth that the format holds."""
    with replacing(path) as partial:
        write_still(picture, partial, path)


def write_still(picture: Picture, partial: Path, path: Path) -> None:
    """Write into `partial` the file that is to become `path`."""
    format = FORMATS[path.suffix.lower()]
    with _explained(path):
        _save(from_bands(_held(picture.bands, format)), partial, format, picture.bits)


def write_strips(strips: Iterator[Pixels], height: int, partial: Path, path: Path) -> None:
    """One picture, from the top down. It passes through a temporary file, and not memory."""
    from tifffile import imwrite

    format = FORMATS[path.suffix.lower()]
    held = (_held(strip, format) for strip in strips)
    first = next(held)
    with TemporaryDirectory() as folder, _explained(path):
        # A TIFF, since libvips would map a raw file into memory whole.
        imwrite(
            plain := Path(folder, "plain.tif"),
            (strip.tobytes() for strip in chain([first], held)),
            shape=(height, *_tiff_shape(first)[1:]),
            dtype=first.dtype,
            bigtiff=True,
            rowsperstrip=16,
            **_tiff_layout(first),
        )
        image = interpreted(open_image(plain, access="sequential"))
        _save(image, partial, format, None)
        del image  # Windows removes no open file


def write_pages(pages: Iterator[Picture], header: Header, partial: Path, path: Path) -> None:
    """A stack or an animation, as large as the one that `header` describes."""
    format = FORMATS[path.suffix.lower()]
    with _explained(path):
        if format.name == "TIFF":
            most = header.width * header.height * header.pages * 4 * header.depth.itemsize
            _write_stack(pages, partial, bigtiff=most > _CLASSIC_TIFF_BYTES)
        else:
            _write_animation(list(pages), partial, format)


def encode_jpeg(picture: Picture) -> bytes:
    return bytes(from_bands(flattened(picture.bands)).jpegsave_buffer(Q=95, keep="none"))


def to_pil(bands: Pixels) -> Image.Image:
    return Image.fromarray(bands[..., 0] if bands.shape[2] == 1 else bands)


def _held(bands: Pixels, format: Format) -> Pixels:
    return flattened(bands) if format.name in ("JPEG", "BMP") else bands


def _save(image: pyvips.Image, file: Path, format: Format, bits: int | None) -> None:
    if format.name == "BMP":  # which libvips does not write
        to_pil(to_bands(image)).save(file, "BMP")
        return
    deep = image.format == format_of(UINT16)
    avif_bits = (10 if bits == 10 else 12) if deep else 8
    savers: dict[str, tuple[str, dict[str, Any]]] = {
        "JPEG": (".jpg", {"Q": 95}),
        "PNG": (".png", {"compression": 2}),
        "TIFF": (".tif", {"compression": "deflate", "level": 1}),
        "WEBP": (".webp", {"Q": 95}),
        # AVIF has no setting for its alpha alone, which must come back exactly.
        "AVIF": (
            ".avif",
            {"Q": 85, "effort": 1, "bitdepth": avif_bits, "lossless": image.hasalpha()},
        ),
        "GIF": (".gif", {}),
    }
    suffix, options = savers[format.name]
    target = pyvips.Target.new_to_file(os.fsencode(file))
    image.write_to_target(target, suffix, keep="none", **options)


def _write_stack(pages: Iterable[Picture], file: Path, *, bigtiff: bool) -> None:
    from tifffile import TiffWriter  # unlike libvips, it takes one page at a time, of any size

    with TiffWriter(file, bigtiff=bigtiff) as writer:
        for page in pages:
            writer.write(
                page.bands.reshape(_tiff_shape(page.bands)),
                compression="zlib",
                compressionargs={"level": 1},
                **_tiff_layout(page.bands),
            )


def _tiff_shape(bands: Pixels) -> tuple[int, ...]:
    return bands.shape[:2] if bands.shape[2] == 1 else bands.shape


def _tiff_layout(bands: Pixels) -> dict[str, Any]:
    channels = bands.shape[2]
    return {
        "photometric": "rgb" if channels > 2 else "minisblack",
        "planarconfig": None if channels == 1 else "contig",
        "extrasamples": None if channels % 2 else ["unassalpha"],
        "metadata": None,
        "software": False,
    }


def _write_animation(pages: list[Picture], file: Path, format: Format) -> None:
    frames = [to_pil(page.bands) for page in pages]
    if len({frame.size for frame in frames}) > 1:
        raise ValueError("its pages differ in size, which only TIFF holds")
    modes = {frame.mode for frame in frames}
    clear = any(page.alpha is not None and page.alpha.min() < 255 for page in pages)
    if len(modes) > 1:
        frames = [frame.convert("RGBA" if clear else "RGB") for frame in frames]
    options: dict[str, Any] = {
        "GIF": {"disposal": 2 if clear else 1},  # or a frame shows through the next one's holes
        "PNG": {"compress_level": 2},
        "WEBP": {"quality": 95},
        "AVIF": {"quality": 100 if clear else 85, "speed": 8},
    }[format.name]
    loops = pages[0].loops
    if loops is not None or format.name != "GIF":  # a GIF with no count plays once
        options["loop"] = 1 if loops is None else loops
    times = [1000 if page.milliseconds is None else round(page.milliseconds) for page in pages]
    frames[0].save(
        file, format.name, save_all=True, append_images=frames[1:], duration=times, **options
    )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (pyvips.Error, ValueError) as error:
        raise TenshotError(
            f"Cannot write {path} ({reason(error)}); make room on the disk, or try --format tif."
        ) from error
