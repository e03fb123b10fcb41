"""Letting a start learn as quickly as fresh weights do.

Weights grow severalfold in meta-training, and a step of a fixed size then turns them less.
"""

import torch
from torch import nn

from tenshot.training.optimisers import is_hidden_kernel


@torch.no_grad()
def shrink_to(critic: nn.Module, fresh: nn.Module) -> None:
    """Give each kernel its fresh length. Under a spectral norm, that changes no score."""
    for weight, like in zip(critic.parameters(), fresh.parameters(), strict=True):
        if weight.ndim == 4:
            weight.mul_(float(like.norm()) / weight.norm().clamp(min=1e-12))


def growth(generator: nn.Module, fresh: nn.Module) -> float:
    """How many times longer the hidden kernels are than fresh ones."""
    grown, new = (
        nn.utils.get_total_norm(filter(is_hidden_kernel, each.parameters())).item()
        for each in (generator, fresh)
    )
    return grown / new
