"""The term that keeps colours displayable."""

from torch import Tensor
from torch.nn import functional as F


def gamut_loss(translated: Tensor) -> Tensor:
    """How far values stray outside -1..1. Clipping them instead would stop their gradient."""
    return F.relu(translated.abs() - 1).mean()
