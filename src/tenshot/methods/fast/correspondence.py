"""Finding regions that mean the same in two domains: horse meets zebra, grass meets grass."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

_DIRECTIONS = 6
_TEMPERATURE = 1 / 6
_RESTARTS, _ITERATIONS = 5, 20


@dataclass(frozen=True)
class RegionRule:
    """Region logits as an affine function of one domain's DINOv2 tokens."""

    weight: Tensor  # (384, regions)
    bias: Tensor

    def __call__(self, tokens: Tensor) -> Tensor:
        return tokens @ self.weight + self.bias


def find_regions(
    source: Tensor, target: Tensor, regions: int, generator: torch.Generator
) -> tuple[RegionRule, RegionRule]:
    """From each domain's tokens, (T, 384): project both into one space, and cluster them there."""
    means = source.mean(0), target.mean(0)
    centred = source - means[0], target - means[1]
    projections = [
        directions / (tokens @ directions).square().sum(1).mean().sqrt().clamp(min=1e-6)
        for tokens, directions in zip(centred, _shared_directions(*centred), strict=True)
    ]
    points = torch.cat([tokens @ each for tokens, each in zip(centred, projections, strict=True)])
    centres = _k_means(points, regions, generator)

    def rule(mean: Tensor, projection: Tensor) -> RegionRule:
        # -|z - c|² without the |z|² that all regions share
        weight = 2 * projection @ centres.T / _TEMPERATURE
        return RegionRule(weight, -mean @ weight - centres.square().sum(1) / _TEMPERATURE)

    return rule(means[0], projections[0]), rule(means[1], projections[1])


def _shared_directions(source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """The directions in which tokens vary together with their nearest in the other domain."""
    a, b = F.normalize(source, dim=1), F.normalize(target, dim=1)
    similarity = a @ b.T
    products = a.T @ b[similarity.argmax(1)] + a[similarity.argmax(0)].T @ b
    left, _, right = torch.linalg.svd(products)
    return left[:, :_DIRECTIONS], right[:_DIRECTIONS].T


def _k_means(points: Tensor, count: int, generator: torch.Generator) -> Tensor:
    def attempt() -> Tensor:
        centres = points[torch.randperm(len(points), generator=generator)[:count]]
        for _ in range(_ITERATIONS):
            members = F.one_hot(torch.cdist(points, centres).argmin(1), count).float()
            centres = members.T @ points / members.sum(0).clamp(min=1)[:, None]
        return centres

    attempts = [attempt() for _ in range(_RESTARTS)]
    return min(attempts, key=lambda each: float(torch.cdist(points, each).amin(1).square().mean()))
