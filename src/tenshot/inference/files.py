"""Translating one file, of any kind, into another."""

import logging
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from tenshot.data.examples import listed
from tenshot.data.find_range import find_range
from tenshot.inference.temporal_smoothing import TemporalSmoothing
from tenshot.inference.translation import Translation
from tenshot.io.colour_space import IccSpace
from tenshot.io.formats import FORMATS, Format, Header, Saving, depth_in, spans_its_type
from tenshot.io.page import Page, Strips, is_large, restored, shown_depth
from tenshot.io.picture import FLOAT, UINT16, Depth, Pixels, Rows, size_at
from tenshot.io.reading import read_header, read_pages
from tenshot.io.video import is_video
from tenshot.io.writing import write_pages

log = logging.getLogger(__name__)

_LIGHT_PIXELS, _LIGHT_WORKING_PIXELS = 2**21, 2**18

# Is entered for the computing, and told whether that is heavy enough to want every core.
Turn = Callable[[bool], AbstractContextManager[None]]


def translate_file(
    translation: Translation,
    source: Path,
    partial: Path,
    path: Path,
    saving: Saving,
    turn: Turn,
    tick: Callable[[float], None],
) -> None:
    """Write into `partial` the file that is to become `path`. `tick` is told the share done."""
    smoothing = TemporalSmoothing()
    if is_video(source):
        from tenshot.io.video.rewriting import rewrite_video

        header, done = read_header(source), count()
        translation = with_range_for(translation, source, header)

        def frame(pixels: Pixels) -> Pixels:
            tick(min(1, next(done) / header.pages))
            return translation(pixels, pixels.dtype, smoothing)

        with turn(True):
            rewrite_video(source, frame, partial, path, saving)
        return

    format = FORMATS[path.suffix.lower()]

    def strips(index: int, seen: Rows, depth: Depth, animated: bool) -> Generator[Pixels]:
        done = 0
        with turn(_is_heavy(header, translation)):
            # The pages of a stack have nothing to do with each other.
            for strip in translation.strips(seen, depth, smoothing if animated else None):
                tick((index + (done := done + len(strip)) / seen.shape[0]) / header.pages)
                yield strip

    def results() -> Generator[Page[Strips]]:
        for index, (page, seen) in enumerate(pages):
            depth = seen.dtype if format.name == "TIFF" else depth_in(path.suffix, header)
            # Closed, it gives up its turn, also if the disk is full.
            with closing(strips(index, seen, depth, page.milliseconds is not None)) as parts:
                shape = *seen.shape[:2], translation.channels(seen.shape[2])
                # A turn is not held while a result is encoded, unless that must be streamed.
                made = parts if is_large(shape, depth) else iter(list(parts))
                result = restored(
                    page,
                    seen,
                    Strips(made, shape, depth),
                    _sample_type(page.samples.dtype, depth, translation),
                    own_space=_holds_space(format, page, depth, header),
                )
                lossless = _is_lossless(page, source, format, saving)
                yield replace(result, encoding=replace(result.encoding, lossless=lossless))

    with read_pages(source) as (decoder, pages), closing(results()) as made:
        header = decoder.header
        translation = with_range_for(translation, source, header)
        write_pages(made, header.pages, decoder.stack, partial, path, saving)


def with_range_for(translation: Translation, path: Path, header: Header) -> Translation:
    """For the files whose range is not that of the model's examples."""
    domains = translation.source, translation.target
    if spans_its_type(path):
        source, target = (each.model_copy(update={"uint16_white": 65535}) for each in domains)
    elif header.wide_integers and not translation.source.float_levels:
        levels = find_range(listed([path], path.name)).float_levels or (0, 1)
        log.info("The model knows no range for %s, so %g is black and %g white.", path, *levels)
        source, target = (
            each.model_copy(update={"float_levels": each.float_levels or levels})
            for each in domains
        )
    else:
        return translation
    return replace(translation, source=source, target=target)


def _sample_type(own: Depth, depth: Depth, translation: Translation) -> Depth:
    """The input's own, unless that is an integer type that cannot hold the result's levels."""
    if shown_depth(own) != depth:
        return depth
    if own.kind == "f" or own == depth:
        return own
    (black, white), (low, high) = (
        translation.source.levels(FLOAT),
        translation.result_levels(FLOAT, FLOAT),
    )
    fine = high - low >= min(255, white - black)
    return own if fine and np.iinfo(own).min <= low and high <= np.iinfo(own).max else depth


def _holds_space(format: Format, page: Page[Rows], depth: Depth, header: Header) -> bool:
    """Floats often come with a linear profile, in which integers would show bands."""
    space, own = page.encoding.space, shown_depth(page.samples.dtype)
    if isinstance(space, IccSpace):
        return format.profiled and space.reversible and own in (depth, UINT16)
    return format.hdr and header.pages == 1


def _is_lossless(page: Page[Rows], source: Path, format: Format, saving: Saving) -> bool:
    if FORMATS.get(source.suffix.lower()) is format:
        return page.encoding.lossless
    return format.name == "TIFF" or (page.encoding.lossless and saving.quality is None)


def _is_heavy(header: Header, translation: Translation) -> bool:
    height, width = size_at(header.height, header.width, translation.translator.size)
    return (
        header.pages > 1
        or header.width * header.height > _LIGHT_PIXELS
        or height * width > _LIGHT_WORKING_PIXELS
    )
