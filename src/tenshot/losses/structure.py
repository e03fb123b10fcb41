"""The term that keeps shapes: SSIM's contrast and structure factor (Wang et al., 2004)."""

from torch import Tensor
from torch.nn import functional as F

_FLAT = 3e-3  # a variance below which a window counts as flat


def structure_loss(translated: Tensor, pictures: Tensor) -> Tensor:
    """0 where light and dark lie as in the input, 1 where they are unrelated, 2 where swapped.

    It sees 4x4 averages in windows of 24 px, so fine strokes are free and blobs are not.
    """
    a, b = F.avg_pool2d(translated, 4), F.avg_pool2d(pictures, 4)
    # 1 - 2 cov(a, b) / (var a + var b), with one variance in place of the covariance
    return (_variance(a - b) / (_variance(a) + _variance(b) + _FLAT)).mean()


def _variance(values: Tensor) -> Tensor:
    return (F.avg_pool2d(values.square(), 6, 2) - F.avg_pool2d(values, 6, 2).square()).mean(1)
