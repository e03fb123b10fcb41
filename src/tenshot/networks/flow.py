"""The direction in which a painter would move the brush."""

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.filters import slopes, spread
from tenshot.networks.unet import doubled

_SWIRL = 1e-4  # the squared slope below which strokes follow no form, but curl


def places(pictures: Tensor, origin: tuple[float, float]) -> tuple[Tensor, Tensor]:
    """The rows (H, 1) and the columns (W,) in a scene, where the pictures' corner is `origin`."""
    rows, columns = (
        start + torch.arange(side, device=pictures.device, dtype=pictures.dtype)
        for start, side in zip(origin, pictures.shape[2:], strict=True)
    )
    return rows[:, None], columns


def contours(pictures: Tensor) -> Tensor:
    """(N, 2, H, W): the cosine and sine of twice the contours' angle, times the squared slope."""
    down, across = slopes(spread(pictures.mean(1, keepdim=True), 1))
    return torch.cat([down.square() - across.square(), -2 * across * down], dim=1)


def flow(pictures: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """(N, H, W): the angle of the strokes. Nearby contours count most."""
    near = spread(F.avg_pool2d(contours(pictures), 2), 1, 2, 4)
    curl = 0.9 * torch.sin(columns / 37 + 1.5 * torch.sin(rows / 47))
    curl = curl + 0.7 * torch.sin(rows / 29 + columns / 67)
    field = doubled(near + 0.5 * spread(near, 4, 8))
    field = field + _SWIRL * torch.stack([curl.cos(), curl.sin()])
    return torch.atan2(field[:, 1], field[:, 0]) / 2
