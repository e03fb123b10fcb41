"""Deciding what differs between two domains: the whole picture, or only some objects in it."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

_ENOUGH_PATCHES = 20  # a picture with this much of a region counts in full
_ENOUGH_PICTURES = 4  # with fewer, a gap cannot be told from chance
_FRAMING = 0.9  # a region whose `_framing` is higher counts as background
_CENTRAL = 0.7  # and one whose `_framing` is lower can be the subject

# Thresholds on effect sizes
_CLEAR_GAP = 0.5
_SAME_TEXTURE = 0.18
_SAME_COLOUR = 0.75


@dataclass(frozen=True)
class PatchFeatures:
    """One domain's pictures as (N, 256 patches, D) descriptions."""

    regions: Tensor
    meaning: Tensor  # DINOv2 tokens
    texture: Tensor  # ResNet-18's third stage
    colour: Tensor


@dataclass(frozen=True)
class Scope:
    objects: bool  # a change to objects alone, rather than a look for the whole picture
    differs: Tensor  # (regions,): from 0, to be left alone, to 1


def find_scope(source: PatchFeatures, target: PatchFeatures, setting: str) -> Scope:
    """Objects are the scope when a few regions differ clearly and the others look the same."""
    meaning, texture, colour = (
        _effect_size(getattr(source, kind), source.regions, getattr(target, kind), target.regions)
        for kind in ("meaning", "texture", "colour")
    )
    gap = meaning + texture
    order = gap.argsort()
    top, background = gap[order[-2:]].mean(), order[: max(1, len(order) // 2)]
    # Ten pictures often differ by chance in their grass or sky. Such regions lie along the frame,
    # and objects do not.
    framing = _framing(torch.cat([source.regions, target.regions]))
    objects = setting == "objects" or (
        setting == "auto"
        and min(len(source.regions), len(target.regions)) >= _ENOUGH_PICTURES
        and bool(top > _CLEAR_GAP)
        and bool(framing[order[-1]] < _CENTRAL)
        # An object tints the DINOv2 tokens around it, so meaning counts for less here.
        and bool((texture + meaning / 4)[background].mean() < _SAME_TEXTURE)
        and bool(colour[background].mean() < _SAME_COLOUR)
    )
    if not objects or top <= 0:
        return Scope(objects, torch.ones_like(gap))
    # Up to 0.35 of the top gap is left alone, and from 0.55 of it a region changes in full.
    differs = ((gap / top - 0.35) / 0.2).clamp(0, 1)
    return Scope(True, differs * (framing <= framing[order[-1]].clamp(min=_FRAMING)))


def _framing(regions: Tensor) -> Tensor:
    """Each region's share of the pictures' outermost patches, over its share of all patches."""
    side = math.isqrt(regions.shape[1])
    grid = regions.mean(0).unflatten(0, (side, side))
    frame = torch.cat([grid[0], grid[-1], grid[1:-1, 0], grid[1:-1, -1]])
    return frame.mean(0) / grid.mean((0, 1)).clamp(min=1e-6)


def _effect_size(a: Tensor, a_regions: Tensor, b: Tensor, b_regions: Tensor) -> Tensor:
    """For each region: the squared distance between the domains over the spread within them.

    Pictures are the samples, not patches. What chance alone would give is subtracted.
    """
    a_mean, a_spread, a_chance = _moments(a, a_regions)
    b_mean, b_spread, b_chance = _moments(b, b_regions)
    distance = (a_mean - b_mean).square().sum(1) - a_chance - b_chance
    return distance / (a_spread + b_spread + 1e-6)


def _moments(features: Tensor, regions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For each region: the mean over pictures, their variance, and the variance of that mean."""
    area = regions.sum(1).clamp(min=1e-6)  # (N, K)
    means = regions.mT @ features / area[..., None]  # (N, K, D)
    weights = area.clamp(max=_ENOUGH_PATCHES)
    weights = weights / weights.sum(0)
    mean = (weights[..., None] * means).sum(0)
    concentration = weights.square().sum(0)  # 1 / the effective number of pictures
    spread = (weights * (means - mean).square().sum(2)).sum(0) / (1 - concentration).clamp(min=0.1)
    return mean, spread, spread * concentration
