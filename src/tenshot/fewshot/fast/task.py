"""What is worked out about two sets of pictures before any training step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.fewshot.fast.augment import random_view
from tenshot.fewshot.fast.correspondence import RegionRule, find_regions
from tenshot.fewshot.fast.scope import Evidence, Scope, find_scope
from tenshot.fewshot.recipe import FastRecipe
from tenshot.hardware import Hardware
from tenshot.media.picture import Pixels, thinned, to_tensor
from tenshot.networks.backbone import Backbone
from tenshot.networks.extractors import DinoTokens, Resnet18Features
from tenshot.networks.pretrained import DINOV2, MOBILENET, RESNET18
from tenshot.networks.region_head import RegionHead
from tenshot.networks.resize import resize
from tenshot.training.ridge import ridge

DOWNLOADS = (RESNET18, DINOV2, MOBILENET)

_STUDIED = 20  # the pictures of a side that regions and scope are found from
_VIEWS = 40  # the pictures, and random views of them, that a region head is fitted on
_COLOUR_SAMPLES = 2**16  # from each picture


class Extractors:
    """The frozen networks that learning uses, on the device."""

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self.resnet, self.dino = Resnet18Features(hardware.dtype), DinoTokens()
        self.backbone = Backbone.pretrained()
        for network in (self.resnet, self.dino, self.backbone):
            hardware.place(network)


@dataclass(frozen=True)
class Domain:
    pictures: Sequence[Pixels]  # at the working scale
    region_head: RegionHead
    maps: Tensor  # the head's, for every picture: (N, regions, 64, 64)

    def shares(self) -> Tensor:
        """How much of the domain each region covers."""
        return self.maps.mean((0, 2, 3)).clamp(min=1e-4)

    def colour_samples(self) -> Iterable[Tensor]:
        return (to_tensor(thinned(picture, _COLOUR_SAMPLES)) for picture in self.pictures)

    @classmethod
    def of(cls, pictures: Sequence[Pixels], head: RegionHead, hardware: Hardware) -> Domain:
        return cls(pictures, head, hardware.run(head, _squares(pictures)))


@dataclass(frozen=True)
class Task:
    source: Domain
    target: Domain
    scope: Scope

    def reversed(self) -> Task:
        return Task(self.target, self.source, self.scope)

    def on(self, source: Sequence[Pixels], target: Sequence[Pixels], hardware: Hardware) -> Task:
        """The same regions and scope, on other pictures."""
        return Task(
            Domain.of(source, self.source.region_head, hardware),
            Domain.of(target, self.target.region_head, hardware),
            self.scope,
        )


def study(
    source: Sequence[Pixels],
    target: Sequence[Pixels],
    recipe: FastRecipe,
    extractors: Extractors,
    seed: int,
    *,
    new_pictures: bool,
) -> Task:
    """Find the regions that both sides share, a head that predicts them, and which ones differ.

    A head that will meet `new_pictures` is also fitted on random views, which is slow.
    """
    random = np.random.default_rng(seed)
    squares = [list(_squares(pictures[:_STUDIED])) for pictures in (source, target)]
    tokens = [extractors.hardware.run(extractors.dino, each) for each in squares]
    rules = find_regions(
        tokens[0].flatten(0, 1),
        tokens[1].flatten(0, 1),
        recipe.regions,
        torch.Generator().manual_seed(seed),
    )
    evidence = [_evidence(rules[side], squares[side], tokens[side], extractors) for side in (0, 1)]
    scope = find_scope(evidence[0], evidence[1], recipe.scope)
    order = canonical_order(scope, evidence)
    domains = []
    for side, pictures in enumerate((source, target)):
        rule = RegionRule(rules[side].weight[:, order], rules[side].bias[order])
        own = squares[side]
        views = [
            random_view(own[i % len(own)], random) for i in range(len(own), _VIEWS * new_pictures)
        ]
        seen = [tokens[side], *([extractors.hardware.run(extractors.dino, views)] if views else [])]
        head = _distil(rule(torch.cat(seen)), own + views, extractors)
        domains.append(Domain.of(pictures, head, extractors.hardware))
    return Task(domains[0], domains[1], Scope(scope.objects, scope.differs[order]))


def without_regions(
    source: Sequence[Pixels], target: Sequence[Pixels], recipe: FastRecipe, extractors: Extractors
) -> Task:
    """Every pixel has an equal share of each region, so a result depends only on what is near.

    Regions are found in a thumbnail, which would mean one thing for a crop and another for a slide.
    """
    head = RegionHead(extractors.backbone, recipe.regions)
    for weight in head.classify.parameters():
        weight.zero_()
    extractors.hardware.place(head)
    sides = [Domain.of(pictures, head, extractors.hardware) for pictures in (source, target)]
    return Task(sides[0], sides[1], Scope(False, torch.ones(recipe.regions)))


def canonical_order(scope: Scope, evidence: Sequence[Evidence]) -> Tensor:
    """Regions that differ first, and then from the top of the picture down.

    k-means numbers them at random. In this order a start's weights for a region meet much the same
    thing in every task: the object that changes, or else sky first and ground last.
    """
    regions = torch.cat([each.regions for each in evidence]).mean(0)  # (patches, K), row by row
    depth = torch.linspace(0, 1, len(regions)) @ regions / regions.sum(0).clamp(min=1e-6)
    return (depth - 2 * (scope.differs > 0.5)).argsort(stable=True)


def _squares(pictures: Iterable[Pixels]) -> Iterable[Tensor]:
    return (resize(to_tensor(thinned(picture, 2**20)), Backbone.side) for picture in pictures)


def _distil(logits: Tensor, squares: list[Tensor], extractors: Extractors) -> RegionHead:
    """Fit a head to a rule's (N, 256, regions) logits by ridge regression."""
    wanted = logits.flatten(0, 1)
    head = RegionHead(extractors.backbone, wanted.shape[1])
    features = _patches(extractors.hardware.run(head.backbone.cells, squares)).flatten(0, 1)
    weight, bias = ridge(features, wanted)
    head.classify.load_state_dict({"weight": weight[:, :, None, None], "bias": bias})
    extractors.hardware.place(head)
    return head


def _evidence(
    rule: RegionRule, squares: list[Tensor], tokens: Tensor, extractors: Extractors
) -> Evidence:
    colours = F.adaptive_avg_pool2d(torch.cat(squares), DinoTokens.grid)
    return Evidence(
        regions=rule(tokens).softmax(2),
        meaning=tokens,
        texture=_patches(extractors.hardware.run(lambda x: extractors.resnet(x)[-1], squares)),
        colour=_patches(colours),
    )


def _patches(maps: Tensor) -> Tensor:
    """(N, D, 16, 16) as (N, 256, D)."""
    return maps.flatten(2).mT
