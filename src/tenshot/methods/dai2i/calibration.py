"""Calibration of domain shift (DAI2I Eq. 6)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_MOMENTUM = 0.1
_FLOOR = 0.1  # of a layer's mean deviation: dividing by a dead channel's own would blow it up


class Calibration(nn.Module):
    """A running deviation for each domain, and each channel of each layer."""

    deviations: Tensor  # (domains, all layers' channels)
    seen: Tensor  # (domains, 1)

    def __init__(self, domains: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.widths = list(widths)
        self.register_buffer("deviations", torch.ones(domains, sum(widths)))
        self.register_buffer("seen", torch.zeros(domains, 1, dtype=torch.bool))

    def forward(self, features: Sequence[Tensor], domains: Tensor) -> list[Tensor]:
        """Eq. 6. `domains` (N,) says which domain each picture is from."""
        layers = self.deviations[domains].split(self.widths, dim=1)
        floored = (own.maximum(_FLOOR * own.mean(1, keepdim=True) + 1e-6) for own in layers)
        return [
            each / sigma[:, :, None, None] for each, sigma in zip(features, floored, strict=True)
        ]

    @torch.no_grad()
    def moments(self, features: Sequence[Tensor], domains: Tensor) -> Tensor:
        """(3, domains, channels): means of 1, x and x², which add up across batches."""
        first, second = (
            torch.cat([each.float().pow(power).mean((2, 3)) for each in features], dim=1)
            for power in (1, 2)
        )
        members = F.one_hot(domains, len(self.seen)).T[:, :, None]  # (domains, N, 1)
        return (members * torch.stack([torch.ones_like(first), first, second])[:, None]).mean(2)

    def update(self, moments: Tensor) -> None:
        """A domain starts at its first batch's deviation, and rests while it is absent."""
        share, first, second = moments
        present = share[:, :1] > 0
        mean, square = (each / share.clamp(min=1e-9) for each in (first, second))
        momentum = present * torch.where(self.seen, _MOMENTUM, 1.0)
        self.deviations.lerp_((square - mean.square()).clamp(min=0).sqrt(), momentum)
        self.seen |= present
