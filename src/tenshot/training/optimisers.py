"""Turning gradients into updates."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from tenshot.training.muon import Muon

Optimisers = dict[str, torch.optim.Optimizer]

_FAST_BETAS = (0.0, 0.99)
_PUBLISHED_BETAS = (0.5, 0.999)
_WARM_UP_STEPS = 10


def published_adam(weights: Iterable[Tensor], rate: float) -> torch.optim.Optimizer:
    """As CycleGAN, StarGAN and MT-GAN set it."""
    return torch.optim.Adam(weights, rate, _PUBLISHED_BETAS, fused=True)


def fast_adam(weights: Iterable[Tensor], rate: float) -> torch.optim.Optimizer:
    return torch.optim.Adam(weights, rate, _FAST_BETAS, fused=True)


def muon_and_adam(
    generator: nn.Module, kernel_rate: float, rate: float, dtype: torch.dtype
) -> Optimisers:
    """Muon for the hidden kernels, and Adam for the rest."""
    weights = list(generator.parameters())
    return {
        "muon": Muon(filter(is_hidden_kernel, weights), kernel_rate, dtype),
        "adam": fast_adam([each for each in weights if not is_hidden_kernel(each)], rate),
    }


def fast_schedule(step: int, fraction: float) -> float:
    """A short warm-up, then level for half the run, then down to almost nothing."""
    return min(1, (step + 1) / _WARM_UP_STEPS) * min(1, 2.05 - 2 * fraction)


def assign(weights: Sequence[Tensor], gradients: Sequence[Tensor]) -> None:
    for weight, gradient in zip(weights, gradients, strict=True):
        # Fused optimisers walk through memory, so both must be laid out alike.
        alike = gradient.stride() == weight.stride()
        weight.grad = gradient if alike else torch.empty_like(weight).copy_(gradient)


def descend(optimisers: Iterable[torch.optim.Optimizer], scale: float = 1.0) -> None:
    """One update, at `scale` times each optimiser's own rate."""
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = scale * optimiser.defaults["lr"]
        optimiser.step()
        optimiser.zero_grad()


def is_hidden_kernel(weight: Tensor) -> bool:
    return weight.ndim == 4 and weight.shape[3] > 1 and weight.shape[0] > 3
