"""The one resize that networks, judges and training crops use."""

from torch import Tensor
from torch.nn import functional as F


def resize(pictures: Tensor, size: int | tuple[int, int], mode: str = "bilinear") -> Tensor:
    """Antialiased, from (N, C, H, W) to `size`."""
    return F.interpolate(pictures, size, mode=mode, antialias=True)
