"""Reading picture files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyvips
from PIL import Image

from tenshot.errors import TenshotError
from tenshot.media import video
from tenshot.media.decoders import Page, decoder_for
from tenshot.media.formats import Header
from tenshot.media.picture import Picture, Rows
from tenshot.media.vips import ImageRows, from_bands, in_srgb, reason, resized, to_bands


def read_header(path: Path) -> Header:
    """Raises what can be told about an unusable file without decoding it."""
    if video.is_video(path):
        return video.read_header(path)
    with _explained(path), decoder_for(path) as decoder:
        return decoder.header


def read_picture(path: Path, short_side: int | None = None, page: int = 0) -> Picture:
    """Decode one page or frame at its own size, or resized to `short_side`."""
    if video.is_video(path):
        frame = Picture(video.read_frame(path, page))
        return resize_picture(frame, short_side) if short_side else frame
    with _explained(path), decoder_for(path) as decoder:
        return _decoded(decoder.page(page, short_side), short_side)


def read_pages(path: Path) -> Iterator[Picture]:
    with _explained(path), decoder_for(path) as decoder:
        for index in range(decoder.header.pages):
            yield _decoded(decoder.page(index, None), None)


def read_rows(path: Path) -> Rows:
    """The first page, without holding it in memory."""
    with _explained(path), decoder_for(path) as decoder:
        rows = ImageRows(in_srgb(decoder.page(0, None).image))
        rows[:1]  # decodes the whole file, so any damage shows here
        return rows


def resize_picture(picture: Picture, short_side: int) -> Picture:
    """Resize as `read_picture` does."""
    return Picture(to_bands(resized(from_bands(picture.bands), short_side)))


def _decoded(page: Page, short_side: int | None) -> Picture:
    image = in_srgb(page.image)
    bands = to_bands(resized(image, short_side) if short_side else image)
    return Picture(bands, page.bits, page.milliseconds, page.loops)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        pyvips.Error,
        OSError,
        ValueError,
        EOFError,
        SyntaxError,  # Pillow's word for a bad header
        RuntimeError,
        Image.DecompressionBombError,
    ) as error:
        raise TenshotError(
            f"Cannot read {path} as a picture ({reason(error)}); remove it or save it again."
        ) from error
