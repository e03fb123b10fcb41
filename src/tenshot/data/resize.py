"""The one resize that networks, scores and training crops use."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F


def resize(pictures: Tensor, size: int | tuple[int, int], mode: str = "bilinear") -> Tensor:
    """Antialiased, from (N, C, H, W) to `size`."""
    return F.interpolate(pictures, size, mode=mode, antialias=True)


def central_square(pictures: Tensor, size: int) -> Tensor:
    side: Any = torch.sym_min(*pictures.shape[2:])
    for axis in (2, 3):  # by index, since a slice's bounds cannot be exported
        first = (pictures.shape[axis] - side) // 2
        pictures = pictures.index_select(axis, first + torch.arange(side, device=pictures.device))
    return resize(pictures, size)


def keys_kernel(offsets: Tensor) -> Tensor:
    """The weights of bicubic interpolation."""
    x = offsets.abs().clamp(max=2)
    return torch.where(x < 1, (1.5 * x - 2.5) * x * x + 1, -0.5 * (x - 1) * (x - 2) ** 2)
