"""Showing a look at the scale that it was learned at, on a picture of any size.

The picture is translated at the working scale. The result is then written as a function of the
input, `offset + gains * colours`, whose coefficients are enlarged and applied to the full-size
pixels. Where the translation kept the input's structure, the gains are 1 and so is the detail kept.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.media.picture import Pixels, size_at, to_pixels, to_tensor
from tenshot.networks.resize import resize

_STRIP_PIXELS = 2**19  # of a large picture, only this many pixels are held as floats at a time
_WINDOW = 7
_FLAT = 1e-3  # a variance below which a window has no structure to keep or to lose


def translate_at_scale(
    translate: Callable[[Tensor], Tensor], rgb: Pixels, short_side: int | None, strength: float
) -> Pixels:
    """Apply `translate`, which works at `short_side`, and keep the size and type of `rgb`."""
    height, width = rgb.shape[:2]
    working = size_at(height, width, short_side) if short_side else (height, width)
    rows = max(1, _STRIP_PIXELS // width)
    strips = [slice(top, top + rows) for top in range(0, height, rows)]

    narrow = torch.cat([_to_width(to_tensor(rgb[strip]), working[1]) for strip in strips], dim=2)
    small = _bicubic(narrow, working).clamp(-1, 1)
    translated = translate(small).clamp(-1, 1)

    enlarging = working[0] < height
    coefficients = _coefficients(small, translated) if enlarging else translated - small
    tall = _bicubic(strength * coefficients, (height, working[1]))
    result = np.empty(rgb.shape, rgb.dtype)
    for strip in strips:
        colours, change = to_tensor(rgb[strip]), _to_width(tall[:, :, strip], width)
        result[strip] = to_pixels(
            colours + (_change(change, colours) if enlarging else change), rgb.dtype
        )
    return result


def _coefficients(small: Tensor, translated: Tensor) -> Tensor:
    """(1, 5, h, w): an RGB offset, then how much of the input's luma and chroma to take away."""
    (luma, chroma), (new_luma, new_chroma) = _split(small), _split(translated)
    # Correlation, not slope: a look that only lowers contrast still keeps all the detail.
    correlation = (_covariance(luma, new_luma) + _FLAT) / torch.sqrt(
        (_covariance(luma, luma) + _FLAT) * (_covariance(new_luma, new_luma) + _FLAT)
    )
    luma_gain = _local_mean((2 * correlation).clamp(-1, 1))
    # Slope, so that a grey look is not speckled with the input's colours.
    chroma_gain = _local_mean(
        ((_covariance(chroma, new_chroma) + 1e-6) / (_covariance(chroma, chroma) + 1e-6)).clamp(
            0, 1
        )
    )
    offset = translated - luma_gain * luma - chroma_gain * chroma
    return torch.cat([_presharpened(offset), 1 - luma_gain, 1 - chroma_gain], dim=1)


def _change(coefficients: Tensor, colours: Tensor) -> Tensor:
    offset, luma_lost, chroma_lost = coefficients.split([3, 1, 1], dim=1)
    luma, chroma = _split(colours)
    return offset - luma_lost * luma - chroma_lost * chroma


def _presharpened(picture: Tensor) -> Tensor:
    """Make up beforehand for the contrast that strokes lose in a bicubic enlargement."""
    height, width = picture.shape[2:]
    softened = _bicubic(_bicubic(picture, (2 * height, 2 * width)), (height, width))
    return 2 * picture - softened


def _split(colours: Tensor) -> tuple[Tensor, Tensor]:
    red, green, blue = colours.split(1, dim=1)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    return luma, colours - luma


def _covariance(a: Tensor, b: Tensor) -> Tensor:
    return (_local_mean(a * b) - _local_mean(a) * _local_mean(b)).sum(1, keepdim=True)


def _local_mean(values: Tensor) -> Tensor:
    for kernel in ((_WINDOW, 1), (1, _WINDOW)):
        padding = (kernel[0] // 2, kernel[1] // 2)
        values = F.avg_pool2d(values, kernel, 1, padding, count_include_pad=False)
    return values


def _to_width(strip: Tensor, width: int) -> Tensor:
    return _bicubic(strip, (strip.shape[2], width))


def _bicubic(picture: Tensor, size: tuple[int, int]) -> Tensor:
    return picture if picture.shape[2:] == size else resize(picture, size, "bicubic")
