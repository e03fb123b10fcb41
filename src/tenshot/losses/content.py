"""The perceptual content term (Johnson, Alahi and Fei-Fei, 2016)."""

from torch import Tensor


def content_loss(features: Tensor, original: Tensor) -> Tensor:
    """The mean squared change in a frozen extractor's features."""
    change = features - original
    return change.float().square().mean()
