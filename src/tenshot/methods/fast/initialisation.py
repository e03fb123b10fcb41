"""The first weights: a start's, made to learn as quickly as fresh ones do.

Weights grow severalfold in meta-training, and a step of a fixed size then turns them less.
"""

from collections.abc import Callable

import torch
from torch import nn

from tenshot.training.muon import hidden_kernels
from tenshot.translators.starts import Gan, PainterGan


def initialised(
    blank: Callable[[], PainterGan], start: Gan | None, count: int, *, rescale: bool
) -> tuple[list[PainterGan], float]:
    """Networks for each direction, and the learning-rate multiplier for their hidden kernels."""
    # Not deep copies: copies of a spectrally normalised layer share one cached weight.
    gans = [blank() for _ in range(count)]
    if start is None:
        return gans, 1
    for each in gans:
        each.load_state_dict(start.state_dict())
    if not rescale:
        return gans, 1
    fresh = blank()
    for each in gans:
        shrink_to(each.critic, fresh.critic)
    return gans, growth(start.generator, fresh.generator)


@torch.no_grad()
def shrink_to(discriminator: nn.Module, fresh: nn.Module) -> None:
    """Give each kernel its fresh length. Under a spectral norm, that changes no score."""
    for weight, like in zip(discriminator.parameters(), fresh.parameters(), strict=True):
        if weight.ndim == 4:
            weight.mul_(float(like.norm()) / weight.norm().clamp(min=1e-12))


def growth(generator: nn.Module, fresh: nn.Module) -> float:
    """How many times longer the hidden kernels are than fresh ones."""
    grown, new = (nn.utils.get_total_norm(hidden_kernels(each)) for each in (generator, fresh))
    return grown.item() / new.item()
