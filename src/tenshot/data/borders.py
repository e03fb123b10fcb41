"""Finding the bars and borders around a picture, which are no part of its look."""

import numpy as np

from tenshot.io.gaps import Box
from tenshot.io.picture import UINT8, Pixels, at_depth

_NOISE = 8  # levels of 255 by which compression and scanning make a bar's pixels differ
_BLACK = 24  # video's black is 16
_BLUR = 2  # pixels over which resizing and compression spread a bar's edge
_THINNEST = 2
# The share of a bar's inner edge that must stand out from it. Blank paper, clear sky and a plain
# backdrop are uniform too, but what they surround has no straight edge.
_STRAIGHT, _STRAIGHT_IN_BLACK = 0.85, 0.3


def inside_borders(rgb: Pixels) -> Box:
    """Bars come in opposite pairs of one colour. Only a black one counts on its own."""
    pixels = at_depth(rgb, UINT8)
    rows, columns = slice(0, rgb.shape[0]), slice(0, rgb.shape[1])
    for _ in range(2):  # the bars of one direction may interrupt those of the other
        if rows.start == 0:
            rows = _between_bars(pixels[:, columns])
        if columns.start == 0:
            columns = _between_bars(pixels[rows].swapaxes(0, 1))
    return rows, columns


def _between_bars(pixels: Pixels) -> slice:
    """The rows between a bar at the top and one at the bottom."""
    (top, upper, above), (bottom, lower, below) = _bar(pixels), _bar(pixels[::-1])
    black = [colour.max() <= _BLACK for colour in (above, below)]
    if top and bottom and np.abs(above - below).max() <= _NOISE:
        least = _STRAIGHT_IN_BLACK if black[0] else _STRAIGHT
        # Beside a dark scene, a black bar seems thicker than it is; the other one tells.
        if min(upper, lower) < least:
            top = bottom = min(top, bottom) if black[0] and max(upper, lower) >= least else 0
    else:
        top *= black[0] and upper >= _STRAIGHT
        bottom *= black[1] and lower >= _STRAIGHT
    start, stop = top and top + _BLUR, len(pixels) - (bottom and bottom + _BLUR)
    return (
        slice(int(start), int(stop)) if stop - start >= len(pixels) / 5 else slice(0, len(pixels))
    )


def _bar(pixels: Pixels) -> tuple[int, float, Pixels]:
    """How many rows at the top have one colour, how much of its edge stands out, and the colour."""
    colour = np.median(pixels[0], axis=0)

    def standing_out(row: int) -> float:
        return float((np.abs(pixels[row] - colour).max(1) > _NOISE).mean())

    depth = next((row for row in range(len(pixels) - _BLUR) if standing_out(row) > 0.02), 0)
    if depth < _THINNEST:
        return 0, 0, colour
    return depth, max(map(standing_out, range(depth, depth + _BLUR + 1))), colour
