"""Blurs of (N, C, H, W)."""

from collections.abc import Sequence
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional as F


def blurred(pictures: Tensor, deviation: float) -> Tensor:
    """By a Gaussian, which is cut off at the edges."""

    def matrix(side: int) -> Tensor:
        places = torch.arange(side)
        return (-(((places[:, None] - places) / deviation) ** 2) / 2).clamp(min=-40).softmax(1)

    return matrix(pictures.shape[2]) @ pictures @ matrix(pictures.shape[3]).T


def softened(pictures: Tensor, weight: float = 0.25, gap: int = 1) -> Tensor:
    """Down and then across, each of the two pixels that lie `gap` away gets this weight."""
    planes = F.pad(pictures, (gap,) * 4, "replicate")
    for axis in (2, 3):
        before, own, after = (planes.narrow(axis, gap * n, pictures.shape[axis]) for n in range(3))
        planes = own + weight * (before + after - 2 * own)
    return planes


def smoothed_within_edges(
    planes: Tensor, guide: Tensor, gaps: Sequence[int], contrast: float
) -> Tensor:
    """`softened` at each gap in turn, but not across a step of over `contrast` in the guide.

    This is the edge-avoiding à-trous filter (Dammertz et al., 2010). It reaches `sum(gaps)` far.
    """
    for gap, axis in product(gaps, (2, 3)):
        total, weights = planes, torch.ones_like(planes[:, :1])
        for near, seen in zip(*(_beside(x, axis, gap) for x in (planes, guide)), strict=True):
            weight = 0.5 * ((seen - guide).square().mean(1, keepdim=True) / -(contrast**2)).exp()
            total, weights = total.addcmul(weight, near), weights + weight
        planes = total / weights
    return planes


def _beside(planes: Tensor, axis: int, gap: int) -> list[Tensor]:
    """The planes, moved by `gap` each way along an axis."""
    padded = F.pad(planes, (gap, gap, 0, 0) if axis == 3 else (0, 0, gap, gap), "replicate")
    return [padded.narrow(axis, start, planes.shape[axis]) for start in (0, 2 * gap)]


def spread(pictures: Tensor, *gaps: int) -> Tensor:
    """`softened` at each gap in turn: a wide blur that is cheap, local and exportable."""
    for gap in gaps:
        pictures = softened(pictures, gap=gap)
    return pictures


def slopes(pictures: Tensor) -> tuple[Tensor, Tensor]:
    """Central differences, down and across."""
    (above, below), (left, right) = (_beside(pictures, axis, 1) for axis in (2, 3))
    return (below - above) / 2, (right - left) / 2


def ramp(values: Tensor, start: float, end: float) -> Tensor:
    """0 up to `start` and 1 from `end`, which may be the lower one."""
    return ((values - start) / (end - start)).clamp(0, 1)


def tone_steps(pictures: Tensor, step: float, edge: tuple[float, float]) -> Tensor:
    """The change that turns gradients into even tones. They meet over `edge`, of each step."""
    tones = pictures.mean(1, keepdim=True) / step
    between = tones - tones.floor()
    return step * (ramp(between, *edge) - between)
