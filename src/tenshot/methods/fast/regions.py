"""The regions that two sides share, and the heads that predict them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.resize import resize
from tenshot.extractors.dino import DinoTokens, TokenCache
from tenshot.extractors.mobilenet import Backbone
from tenshot.extractors.resnet18 import Resnet18Features
from tenshot.hardware import Hardware
from tenshot.io.picture import Pixels, subsampled, to_tensor
from tenshot.methods.fast.correspondence import RegionRule, find_regions
from tenshot.methods.fast.recipe import FastRecipe
from tenshot.methods.fast.scope import PatchFeatures, Scope, find_scope
from tenshot.methods.mtgan.learner import Sides
from tenshot.networks.region_head import RegionHead, equal_shares
from tenshot.training.ridge import ridge

_ANALYSED = 20  # the pictures of a side that regions and scope are found from
_COLOUR_SAMPLES = 2**16  # from each picture


class Extractors:
    """The frozen networks that learning uses, on the device."""

    def __init__(self, tokens: TokenCache) -> None:
        self.tokens, self.hardware = tokens, tokens.hardware
        self.resnet = Resnet18Features.pretrained(self.hardware.dtype)
        self.backbone = Backbone.pretrained()
        for network in (self.resnet, self.backbone):
            self.hardware.place(network)


@dataclass(frozen=True)
class Domain:
    pictures: Sequence[Pixels]  # at the working scale
    region_head: RegionHead | None
    maps: Tensor  # the head's, for every picture: (N, regions, 64, 64)

    def shares(self) -> Tensor:
        """How much of the domain each region covers."""
        return self.maps.mean((0, 2, 3)).clamp(min=1e-4)

    def colour_samples(self) -> Iterable[Tensor]:
        return (to_tensor(subsampled(picture, _COLOUR_SAMPLES)) for picture in self.pictures)

    def on(self, pictures: Sequence[Pixels], hardware: Hardware) -> Domain:
        """The same regions, in other pictures."""
        head = self.region_head
        assert head
        return replace(self, pictures=pictures, maps=hardware.run(head, squares(pictures)))


def shared_regions(
    support: Sides, recipe: FastRecipe, extractors: Extractors, seed: int
) -> tuple[list[Domain], Scope]:
    """Find the regions that both sides share, a head that predicts them, and which ones differ."""
    analysed = [pictures[:_ANALYSED] for pictures in support]
    # The target first, since the cache may hold its tokens.
    tokens = [extractors.tokens(squares(each, DinoTokens.side)) for each in analysed[::-1]][::-1]
    seen = [list(squares(each)) for each in analysed]
    rules = find_regions(
        tokens[0].flatten(0, 1),
        tokens[1].flatten(0, 1),
        recipe.regions,
        torch.Generator().manual_seed(seed),
    )
    features = [_described(rules[side], seen[side], tokens[side], extractors) for side in (0, 1)]
    scope = find_scope(features[0], features[1], recipe.scope)
    order = canonical_order(scope, features)
    domains = []
    for side, pictures in enumerate(support):
        rule = RegionRule(rules[side].weight[:, order], rules[side].bias[order])
        head = _distil(rule(tokens[side]), seen[side], extractors)
        domains.append(Domain(pictures, head, extractors.hardware.run(head, squares(pictures))))
    return domains, Scope(scope.objects, scope.differs[order])


def without_regions(support: Sides, recipe: FastRecipe) -> tuple[list[Domain], Scope]:
    """Every pixel has an equal share of each region, so a result depends only on what is near.

    Regions are found in a thumbnail, which would mean one thing for a crop and another for a slide.
    """
    maps = equal_shares(recipe.regions)
    domains = [Domain(each, None, maps.expand(len(each), -1, -1, -1)) for each in support]
    return domains, Scope(False, torch.ones(recipe.regions))


def canonical_order(scope: Scope, features: Sequence[PatchFeatures]) -> Tensor:
    """Regions that differ first, and then from the top of the picture down.

    k-means numbers them at random. In this order a start's weights for a region meet much the same
    thing in every task: the object that changes, or else sky first and ground last.
    """
    regions = torch.cat([each.regions for each in features]).mean(0)  # (patches, K), row by row
    depth = torch.linspace(0, 1, len(regions)) @ regions / regions.sum(0).clamp(min=1e-6)
    return (depth - 2 * (scope.differs > 0.5)).argsort(stable=True)


def squares(pictures: Iterable[Pixels], side: int = Backbone.side) -> Iterable[Tensor]:
    return (resize(to_tensor(subsampled(picture, 2**20)), side) for picture in pictures)


def _distil(logits: Tensor, seen: list[Tensor], extractors: Extractors) -> RegionHead:
    """Fit a head to a rule's (N, 256, regions) logits by ridge regression."""
    wanted = logits.flatten(0, 1)
    head = RegionHead(extractors.backbone, wanted.shape[1])
    features = _patches(extractors.hardware.run(head.backbone.cells, seen)).flatten(0, 1)
    weight, bias = ridge(features, wanted)
    head.classify.load_state_dict({"weight": weight[:, :, None, None], "bias": bias})
    extractors.hardware.place(head)
    return head


def _described(
    rule: RegionRule, seen: list[Tensor], tokens: Tensor, extractors: Extractors
) -> PatchFeatures:
    colours = F.adaptive_avg_pool2d(torch.cat(seen), DinoTokens.grid)
    return PatchFeatures(
        regions=rule(tokens).softmax(2),
        meaning=tokens,
        texture=_patches(extractors.hardware.run(lambda x: extractors.resnet(x)[-1], seen)),
        colour=_patches(colours),
    )


def _patches(maps: Tensor) -> Tensor:
    """(N, D, 16, 16) as (N, 256, D)."""
    return maps.flatten(2).mT
