"""The one resize that networks, judges and training crops use."""

from torch import Tensor
from torch.nn import functional as F


def resize(pictures: Tensor, size: int | tuple[int, int], mode: str = "bilinear") -> Tensor:
    """Antialiased, from (N, C, H, W) to `size`."""
    return F.interpolate(pictures, size, mode=mode, antialias=True)


def central_square(pictures: Tensor, size: int) -> Tensor:
    side = min(pictures.shape[2:])
    top, left = ((whole - side) // 2 for whole in pictures.shape[2:])
    return resize(pictures[:, :, top : top + side, left : left + side], size)
