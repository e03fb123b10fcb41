"""The perceptual analogy term (DAI2I Eq. 5)."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

_LENGTH_WEIGHT = 3.0
_FAINT = 0.05  # a change that is small beside a calibrated feature's deviation of 1


def analogy_loss(new: Sequence[Tensor], known: Sequence[Tensor], alpha: float) -> Tensor:
    """‖V_B - alpha V_A‖₁, as a mean over each layer and then over the layers.

    V_B and V_A are what the edit changes in the features of the new and of the adapted picture.
    """
    return torch.stack([F.l1_loss(b, alpha * a) for b, a in zip(new, known, strict=True)]).mean()


def matched_analogy_loss(new: Sequence[Tensor], known: Sequence[Tensor], alpha: float) -> Tensor:
    """Eq. 5 in squares, plus the squared difference of the two lengths, over the wanted length.

    Where a drawing cannot change as a photo does, the least distance is had by not changing at
    all. The lengths keep the edit as strong as the base's, and the division lets a small edit count
    as much as a large one.
    """
    costs = []
    for made, wanted in zip(new, (alpha * each for each in known), strict=True):
        distance, length = _length(made - wanted), _length(wanted)
        squares = distance.square() + _LENGTH_WEIGHT * (_length(made) - length).square()
        costs.append((squares / (length + _FAINT)).mean())
    return torch.stack(costs).mean()


def _length(change: Tensor) -> Tensor:
    """Each picture's root mean square."""
    return (change.square().mean((1, 2, 3)) + 1e-6).sqrt()
