"""The adversarial term (MT-GAN Eq. 4; StarGAN Eq. 1 and 8; DAI2I Eq. 1 and 2)."""

from collections.abc import Callable, Sequence
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional as F

Form = Literal["log", "least-squares", "wasserstein"]

# In DAI2I's code the weighted term is about 7 times the RMS error, and its weight is 0.1. Here that
# holds at every picture size and batch.
_NORM_OVER_RMS = 70.0

# The cost of calling a picture real, and of calling it fake, from the critic's output
_COSTS: dict[Form, tuple[Callable[[Tensor], Tensor], Callable[[Tensor], Tensor]]] = {
    "log": (lambda d: F.softplus(-d), F.softplus),  # -log D and -log(1 - D), from logits
    "least-squares": (lambda d: (d - 1).square(), torch.square),
    "wasserstein": (torch.neg, torch.positive),
}


def adversarial_loss(
    scores: Sequence[Tensor],
    weights: Sequence[Tensor] | None = None,
    *,
    real: bool,
    form: Form = "log",
) -> Tensor:
    """The cost of calling these pictures real, or fake: a mean over the critic's heads.

    `scores` holds one map a head, and `weights` says how much each position counts.
    """
    costs = list(map(_COSTS[form][not real], scores))
    if weights is not None:
        costs = [cost * weight for cost, weight in zip(costs, weights, strict=True)]
    return torch.stack([cost.mean() for cost in costs]).mean()


def norm_loss(scores: Sequence[Tensor], *, real: bool) -> Tensor:
    """E‖D - 1‖₂ or E‖D‖₂: least squares as DAI2I writes it, with each picture's norm unsquared."""
    squares = torch.stack([(each - float(real)).square().flatten(1).mean(1) for each in scores])
    return _NORM_OVER_RMS * (squares.mean(0) + 1e-12).sqrt().mean()
