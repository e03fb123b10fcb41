"""A picture in memory, and the networks' view of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Pixels = NDArray[Any]  # of uint8, uint16 or float32

MAX_PIXELS = 250_000_000


@dataclass(frozen=True)
class Picture:
    """Upright sRGB. Integers use their type's whole range, and floats run from 0 to 1."""

    rgb: Pixels  # (H, W, 3)
    alpha: Pixels | None = None  # (H, W, 1)

    @classmethod
    def from_bands(cls, bands: Pixels) -> "Picture":
        """Split (H, W, C), where C counts grey or RGB, and then alpha if there is one."""
        colours = 1 if bands.shape[2] < 3 else 3
        rgb = bands[..., :colours]
        alpha = bands[..., colours:] if bands.shape[2] > colours else None
        return cls(rgb.repeat(3, axis=2) if colours == 1 else rgb, alpha)

    def bands(self) -> Pixels:
        return self.rgb if self.alpha is None else np.concatenate([self.rgb, self.alpha], axis=2)

    def flattened(self) -> Pixels:
        """The colours over white, so that what transparency hides is not learned or judged."""
        if self.alpha is None:
            return self.rgb
        colours, opacity = to_tensor(self.rgb), (to_tensor(self.alpha) + 1) / 2
        return to_pixels(1 + (colours - 1) * opacity, self.rgb.dtype)


def to_tensor(pixels: Pixels) -> Tensor:
    """(H, W, C) as (1, C, H, W) float32 from -1 to 1, channels last."""
    values = torch.from_numpy(pixels.astype(np.float32, order="C"))
    return values.div_(_white(pixels.dtype) / 2).sub_(1)[None].permute(0, 3, 1, 2)


def to_pixels(tensor: Tensor, dtype: np.dtype[np.generic]) -> Pixels:
    """The inverse of `to_tensor`. Values out of range are clipped."""
    values = tensor[0].detach().float().permute(1, 2, 0).clamp(-1, 1)
    values = values.add_(1).mul_(_white(dtype) / 2)
    return (values if dtype.kind == "f" else values.round_()).cpu().numpy().astype(dtype, order="C")


def thinned(pixels: Pixels, count: int) -> Pixels:
    """A view of every nth row and column, which leaves about `count` pixels of a larger picture."""
    step = max(1, round((pixels.shape[0] * pixels.shape[1] / count) ** 0.5))
    return pixels[::step, ::step]


def size_at(height: int, width: int, short_side: int) -> tuple[int, int]:
    """The size with this short side, except that a thin strip is not enlarged without bound."""
    factor = min(short_side / min(height, width), max(1, 16 * short_side / max(height, width)))
    return round(height * factor), round(width * factor)


def _white(dtype: np.dtype[np.generic]) -> float:
    return 1.0 if dtype.kind == "f" else 256.0**dtype.itemsize - 1
