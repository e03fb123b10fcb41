"""Terms that keep a translation near its input, and displayable."""

from torch import Tensor
from torch.nn import functional as F


def content_loss(features: Tensor, original: Tensor) -> Tensor:
    """The mean squared change in a frozen extractor's features (Johnson et al., 2016)."""
    change = features - original
    return change.float().square().mean()


def tone_loss(translated: Tensor, pictures: Tensor) -> Tensor:
    """L1 between 8x8 averages, which leaves strokes and stripes free."""
    return F.avg_pool2d(translated - pictures, 8).abs().mean()


_FLAT = 3e-3  # a variance below which a window counts as flat


def structure_loss(translated: Tensor, pictures: Tensor) -> Tensor:
    """0 where light and dark lie as in the input, 1 where they are unrelated, 2 where swapped.

    This is SSIM's contrast and structure factor (Wang et al., 2004). It sees 4x4 averages in
    windows of 24 px, so fine strokes are free and blobs are not.
    """
    a, b = F.avg_pool2d(translated, 4), F.avg_pool2d(pictures, 4)
    # 1 - 2 cov(a, b) / (var a + var b), with one variance in place of the covariance
    return (_variance(a - b) / (_variance(a) + _variance(b) + _FLAT)).mean()


def _variance(values: Tensor) -> Tensor:
    return (F.avg_pool2d(values.square(), 6, 2) - F.avg_pool2d(values, 6, 2).square()).mean(1)


def spill_loss(translated: Tensor, pictures: Tensor, share: Tensor) -> Tensor:
    """L1, counted as far as each pixel is not an object's. `share` is (N, 1, H, W), from 0 to 1."""
    return ((translated - pictures).abs() * (1 - share)).mean()


def gamut_loss(translated: Tensor) -> Tensor:
    """How far values stray outside -1..1. Clipping them instead would stop their gradient."""
    return F.relu(translated.abs() - 1).mean()
