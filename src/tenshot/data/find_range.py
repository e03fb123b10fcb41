"""Finding the `ValueRange` of a set of pictures."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from tenshot.data.value_range import Levels, ValueRange
from tenshot.data.values import Example, FilePage, as_picture
from tenshot.io.formats import spans_its_type
from tenshot.io.gaps import visible
from tenshot.io.picture import FLOAT, UINT8, UINT16, Pixels, split_alpha, subsampled, white
from tenshot.io.reading import read_header

_PICTURES = 64  # of a set, spread over it
_PIXELS = 200 * 10**6  # fewer pictures are looked at once this many pixels were decoded
_SENSOR_BITS = (8, 10, 12, 14, 16)
_STRAY = 0.01  # percent of a picture's values; hot pixels must not set the range
_GREY = 0.01  # the mean chroma, of the whole range, that JPEG and scanners leave in grey


def find_range(*sets: Sequence[Example]) -> ValueRange:
    """The one range that holds all of these sets."""
    grey = True
    extremes: dict[np.dtype[np.generic], list[Levels]] = {UINT16: [], FLOAT: []}
    for pictures in sets:
        decoded = 0
        for picture in _spread(pictures):
            if decoded > _PIXELS:
                break
            if not grey and isinstance(picture, Path) and read_header(picture).depth == UINT8:
                continue  # it can say nothing new
            bands = as_picture(picture).bands
            decoded += bands.shape[0] * bands.shape[1]
            bands = subsampled(bands, 2**18)
            colours = split_alpha(bands)[0]
            sample = colours[visible(bands)].astype(np.float32)
            if not sample.size:
                continue
            low, high = (0.0, white(UINT8))
            if colours.dtype != UINT8:
                low, high = map(float, np.percentile(sample, [_STRAY, 100 - _STRAY]))
                file = picture.path if isinstance(picture, FilePage) else picture
                whole = isinstance(file, Path) and spans_its_type(file)
                extremes[colours.dtype].append((0, white(UINT16)) if whole else (low, high))
            grey = grey and _chroma(sample) <= _GREY * max(high - low, abs(high))
    return ValueRange(
        grey=grey,
        uint16_white=_sensor_white(extremes[UINT16]) if extremes[UINT16] else None,
        float_levels=_float_levels(extremes[FLOAT]) if extremes[FLOAT] else None,
    )


def _spread(pictures: Sequence[Example]) -> Iterator[Example]:
    """In an order of which any beginning is spread over the set, which may be sorted by class."""
    for index in np.random.default_rng(0).permutation(len(pictures))[:_PICTURES].tolist():
        yield pictures[index]


def _chroma(sample: Pixels) -> float:
    """Of the most colourful hundredth, since a stain may cover little of a slide."""
    return float(np.percentile(np.ptp(sample, axis=1), 99)) / 2


def _sensor_white(extremes: Iterable[Levels]) -> int:
    highest = max(high for _, high in extremes) or white(UINT16)
    return next(2**bits - 1 for bits in _SENSOR_BITS if highest < 2**bits)


def _float_levels(extremes: Sequence[Levels]) -> Levels:
    low, high = min(each[0] for each in extremes), max(each[1] for each in extremes)
    if low > -0.05 and 1 / 16 < high < 1.05:
        return 0, 1
    return (low, high) if high - low > 1e-30 else (min(0, low), max(1, high))
