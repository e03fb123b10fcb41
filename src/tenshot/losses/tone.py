"""The term that keeps broad colours."""

from torch import Tensor
from torch.nn import functional as F


def tone_loss(translated: Tensor, pictures: Tensor) -> Tensor:
    """L1 between 8x8 averages, which leaves strokes and stripes free."""
    return F.avg_pool2d(translated - pictures, 8).abs().mean()
