"""The term that keeps a change to objects from spilling around them."""

from torch import Tensor


def spill_loss(translated: Tensor, pictures: Tensor, share: Tensor) -> Tensor:
    """L1, counted as far as each pixel is not an object's. `share` is (N, 1, H, W), from 0 to 1."""
    return ((translated - pictures).abs() * (1 - share)).mean()
