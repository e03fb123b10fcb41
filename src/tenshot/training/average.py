"""Averaged weights, which are steadier than an adversarial game's latest ones."""

import torch
from torch import nn


@torch.no_grad()
def update_average(average: nn.Module, latest: nn.Module, step: int, decay: float) -> None:
    """An exponential moving average whose memory is at most a ninth of the run so far."""
    weight = max(1 - decay, 9 / (9 + step))
    torch._foreach_lerp_(list(average.parameters()), list(latest.parameters()), weight)
