"""Showing a look at the scale that it was learned at, on a picture of any size.

The picture is translated at the working scale. The result is then written as a function of the
input, `offset + gains * colours`, whose coefficients are enlarged and applied to the full-size
pixels. Where the translation kept the input's structure, the gains are 1 and so is the detail kept.
"""

import math
from collections.abc import Callable, Iterator

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.networks.view import View

_WINDOW = 7
_FLAT = 1e-3  # a variance below which a window has no structure to keep or to lose
_MARGIN = 12  # rows at a band's edge whose coefficients would differ in the whole picture


def changes(
    translate: Callable[[slice], tuple[Tensor, Tensor]], working: View, own: View, band: int
) -> Iterator[tuple[slice, Tensor]]:
    """Strips of `own` from the top down, each with the coefficients for `changed`.

    `translate` gives rows of `working` before and after. It is asked for about `band` at a time.
    """
    same = (working.height, working.width) == (own.height, own.width)
    enlarging = working.height < own.height
    margin = 0 if same else _MARGIN + 3 * math.ceil(working.height / own.height)
    band = max(band, 4 * margin)
    for top in range(0, working.height, band):
        kept = slice(top, min(top + band, working.height))
        rows = working.around(kept, margin)
        small, translated = translate(rows)
        planes = (coefficients(small, translated) if enlarging else translated - small).contiguous()
        del small, translated  # or they would be held while the next band is made
        full = _placed(planes, rows.start, working).resized(own.height, own.width)
        start, stop = (row * own.height // working.height for row in (kept.start, kept.stop))
        for strip in own.strips(slice(start, stop)):
            yield strip, full.rows(strip)


def coefficients(small: Tensor, translated: Tensor) -> Tensor:
    """(1, 5, h, w): an RGB offset, then how much of the input's luma and chroma to take away."""
    (old_luma, chroma), (new_luma, new_chroma) = _split(small), _split(translated)
    lumas, chromas = _moments(old_luma, new_luma), _moments(chroma, new_chroma)
    # Correlation, not slope: a look that only lowers contrast still keeps all the detail.
    correlation = (lumas[0] + _FLAT) / torch.sqrt((lumas[1] + _FLAT) * (lumas[2] + _FLAT))
    # Slope, so that a grey look is not speckled with the input's colours.
    slope = (chromas[0] + 1e-6) / (chromas[1] + 1e-6)
    gains = torch.cat([(2 * correlation).clamp(-1, 1), slope.clamp(0, 1)], dim=1)
    luma_gain, chroma_gain = _local_mean(gains).split(1, dim=1)
    offset = translated - luma_gain * old_luma - chroma_gain * chroma
    return torch.cat([_presharpened(offset), 1 - luma_gain, 1 - chroma_gain], dim=1)


def changed(colours: Tensor, planes: Tensor) -> Tensor:
    """`planes` are five coefficients, or the three of a plain change."""
    if planes.shape[1] == 3:
        return colours + planes
    offset, luma_lost, chroma_lost = planes.split([3, 1, 1], dim=1)
    result = torch.addcmul(offset, colours, 1 - chroma_lost)
    return result.addcmul_(luma(colours), chroma_lost - luma_lost)


def luma(colours: Tensor) -> Tensor:
    red, green, blue = colours.split(1, dim=1)
    return (0.299 * red).add_(green, alpha=0.587).add_(blue, alpha=0.114)


def _placed(planes: Tensor, top: int, working: View) -> View:
    def rows(wanted: slice) -> Tensor:
        return planes[:, :, wanted.start - top : wanted.stop - top]

    return View(rows, working.height, working.width)


def _presharpened(picture: Tensor) -> Tensor:
    """Make up beforehand for the contrast that strokes lose in a bicubic enlargement."""
    # Enlarging and shrinking again is close to the filter [-1, 4, 34, 4, -1] / 40 each way.
    softened = picture
    for axis in (2, 3):
        near = _shifts(softened, axis, 2)
        softened = 0.85 * near[2] + 0.1 * (near[1] + near[3]) - 0.025 * (near[0] + near[4])
    return 2 * picture - softened


def _split(colours: Tensor) -> tuple[Tensor, Tensor]:
    grey = luma(colours)
    return grey, colours - grey


def _moments(a: Tensor, b: Tensor) -> tuple[Tensor, ...]:
    """The local covariance of a and b, of a and a, and of b and b, summed over their channels."""

    def products(a: Tensor, b: Tensor) -> Tensor:
        return torch.stack([each.sum(1) for each in (a * b, a * a, b * b)], dim=1)

    means = _local_mean(torch.cat([a, b, products(a, b)], dim=1))
    mean_a, mean_b, squares = means.split([a.shape[1], b.shape[1], 3], dim=1)
    return (squares - products(mean_a, mean_b)).split(1, dim=1)


def _local_mean(values: Tensor) -> Tensor:
    """As sums of shifted planes, which take a fraction of `avg_pool2d`'s time."""
    for axis in (2, 3):
        first, second, *rest = _shifts(values, axis, _WINDOW // 2)
        values = first + second
        for each in rest:
            values += each
    return values / _WINDOW**2


def _shifts(planes: Tensor, axis: int, reach: int) -> list[Tensor]:
    margins = (reach, reach, 0, 0) if axis == 3 else (0, 0, reach, reach)
    padded = F.pad(planes, margins, mode="replicate")
    return [padded.narrow(axis, start, planes.shape[axis]) for start in range(2 * reach + 1)]
