"""Where a painter would draw a line. Each is (N, 1, H, W), and a line is where it passes 1."""

import torch
from torch import Tensor

from tenshot.data.filters import ramp, slopes, spread
from tenshot.networks.flow import contours


def borders(flat: Tensor) -> Tensor:
    """Around the shapes of an abstraction: the ridges of its slope."""
    down, across = slopes(flat)
    slope = spread(((down.square() + across.square()).mean(1, keepdim=True) + 1e-8).sqrt(), 1)
    return 9 * (slope - spread(slope, 1, 1)) / (slope + 0.01) * ramp(slope, 0.02, 0.05)


def creases(pictures: Tensor) -> Tensor:
    """Along thin dark things, and the dark side of edges: a difference of Gaussians."""
    grey = spread(pictures.mean(1, keepdim=True), 1)
    return 24 * (spread(grey, 1, 1, 1) - grey) * ramp(coherence(grey), 0.1, 0.6)


def coherence(pictures: Tensor) -> Tensor:
    """1 where the contours nearby run one way, and 0 among specks."""
    each = contours(pictures)
    together, apart = spread(torch.cat([each, _length(each)], dim=1), 1, 2, 4).split(2, dim=1)
    return _length(together) / (apart + 1e-5)


def _length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(1, keepdim=True) + 1e-14).sqrt()
