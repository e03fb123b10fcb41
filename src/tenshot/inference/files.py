"""Translating one file, of any kind, into another."""

from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from tenshot.inference.steady import Steady
from tenshot.inference.translation import Translation
from tenshot.media.formats import Header, Saving, depth_in
from tenshot.media.picture import Picture, Pixels, Rows, size_at
from tenshot.media.reading import read_header, read_pages, read_rows
from tenshot.media.video import is_video
from tenshot.media.writing import write_pages, write_still, write_strips

LARGE_BYTES = 2**28  # a picture over this, counted as four channels, is never whole in memory
_LIGHT_PIXELS, _LIGHT_WORKING_PIXELS = 2**21, 2**18

# Is entered for the computing, and told whether that is heavy enough to want every core.
Turn = Callable[[bool], AbstractContextManager[None]]


def translate_file(
    translation: Translation,
    source: Path,
    partial: Path,
    path: Path,
    turn: Turn,
    tick: Callable[[float], None],
) -> None:
    """Write into `partial` the file that is to become `path`. `tick` is told the share done."""
    header = read_header(source)
    if is_video(source):
        from tenshot.media.video.rewriting import rewrite_video

        steady, done = Steady(), count()

        def frame(pixels: Pixels) -> Pixels:
            tick(min(1, next(done) / header.pages))
            return translation(pixels, pixels.dtype, steady)

        with turn(True):
            rewrite_video(source, frame, partial, path, Saving())
        return

    depth = depth_in(path.suffix, header)

    def pages() -> Iterator[Picture]:
        steady = Steady()
        for index, page in enumerate(read_pages(source)):
            tick(index / header.pages)
            with turn(_is_heavy(header, translation)):
                # The pages of a stack have nothing to do with each other.
                bands = translation(
                    page.bands, depth, None if page.milliseconds is None else steady
                )
            yield replace(page, bands=bands)

    def strips(rows: Rows) -> Generator[Pixels]:
        done = 0
        with turn(True):
            for strip in translation.strips(rows, depth):
                tick((done := done + len(strip)) / rows.shape[0])
                yield strip

    if header.pages > 1:
        write_pages(pages(), header, partial, path)
    elif header.width * header.height * 4 * header.depth.itemsize > LARGE_BYTES:
        rows = read_rows(source)
        with closing(strips(rows)) as made:  # which gives up its turn, if the disk is full
            write_strips(made, rows.shape[0], partial, path)
    else:
        (picture,) = pages()
        write_still(picture, partial, path)


def _is_heavy(header: Header, translation: Translation) -> bool:
    height, width = size_at(header.height, header.width, translation.translator.size)
    return (
        header.pages > 1
        or header.width * header.height > _LIGHT_PIXELS
        or height * width > _LIGHT_WORKING_PIXELS
    )
