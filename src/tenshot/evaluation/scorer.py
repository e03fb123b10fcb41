"""Scoring sets of pictures with the two frozen extractors."""

from collections.abc import Iterable

from torch import Tensor

from tenshot.data.resize import resize
from tenshot.evaluation.metrics import layout
from tenshot.extractors.dino import DinoTokens
from tenshot.extractors.features import InceptionFeatures
from tenshot.hardware import Hardware

FEATURES_SIDE, LAYOUT_SIDE = 299, 224


class Scorer:
    """Pictures are (1, 3, H, W) of any size, and are let go as soon as they are seen."""

    def __init__(self, hardware: Hardware, target: Iterable[Tensor]) -> None:
        self.hardware = hardware
        self.inception, self.dino = InceptionFeatures(), DinoTokens()
        hardware.place(self.inception)
        hardware.place(self.dino)
        self.target = self.features(target)

    def features(self, pictures: Iterable[Tensor]) -> Tensor:
        return self.hardware.run(self.inception, (resize(each, FEATURES_SIDE) for each in pictures))

    def layouts(self, versions: Iterable[Tensor]) -> list[float]:
        """How well each version of a picture keeps the layout of the first."""
        tokens = self.hardware.run(self.dino, (resize(each, LAYOUT_SIDE) for each in versions))
        return layout(tokens[:1], tokens).tolist()
