"""Whether two unpaired sets show other things or another medium, which only `free` can learn."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from tenshot.extractors.dino import DinoTokens, TokenCache
from tenshot.io.picture import Pixels
from tenshot.methods.chance import FEWEST, chance_covariance
from tenshot.methods.fast.regions import squares
from tenshot.methods.medium import Medium
from tenshot.networks.colour_map import ColourMap

_PICTURES = 10  # of each side
_SAME_THINGS = 0.76  # the cosine above which both sides show one kind of thing, as pages do
_RELATED = 0.5
_ART = 0.5  # paintings and prints give about 1; cartoons and diagrams about 0.2
_SLIGHT, _SLIGHT_IF_SAME, _PLAIN = 0.07, 0.12, 0.25  # effect sizes, with ten pictures a side


@dataclass(frozen=True)
class Gap:
    """Between the sides' mean DINOv2 tokens, after their colours were matched."""

    effect: float  # its square, less chance's share, over the variance within the sides
    cosine: float
    chance: float  # how far chance moves the effect, where ten pictures a side have 1
    artistry: tuple[float, float] = (0, 0)  # of the source and of the target

    @property
    def is_photos_to_art(self) -> bool:
        return self.artistry[0] < 0 < _ART < self.artistry[1]

    @property
    def is_photos_to_drawings(self) -> bool:
        """Which may be cartoons, or diagrams."""
        return self.artistry[0] < 0 < self.artistry[1]

    @property
    def is_plain(self) -> bool:
        """No fault is so large, unless the pictures are all alike."""
        return self.cosine < _SAME_THINGS and self.effect > max(_PLAIN, _SLIGHT * self.chance)

    def is_slight(self, *, other_signs: bool) -> bool:
        """As between apples and oranges, but also between rain and none.

        Unrelated subjects, such as birds and fish, count only with `other_signs` of a look.
        """
        related = other_signs or self.cosine > _RELATED
        least = _SLIGHT if self.cosine < _SAME_THINGS else _SLIGHT_IF_SAME
        return related and self.effect > least * self.chance


def find_gap(sources: Sequence[Pixels], targets: Sequence[Pixels], tokens: TokenCache) -> Gap:
    if len(sources) + len(targets) < FEWEST:
        return Gap(0, 1, 1)
    ours, theirs = (list(squares(side[:_PICTURES], DinoTokens.side)) for side in (sources, targets))
    a = tokens(map(ColourMap.fit(ours, theirs), ours)).mean(1)
    b, share = tokens(theirs).mean(1), 1 / len(ours) + 1 / len(theirs)
    by_chance = chance_covariance(a, b).trace()
    effect = ((a.mean(0) - b.mean(0)).square().sum() - by_chance) / (2 * by_chance / share + 1e-6)
    cosine, medium = torch.cosine_similarity(a.mean(0), b.mean(0), 0), Medium.shipped()
    artistry = medium.artistry(a), medium.artistry(b)
    return Gap(float(effect), float(cosine), max(1, 5 * share), artistry)
