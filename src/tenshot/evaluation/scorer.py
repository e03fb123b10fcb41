"""Scoring sets of pictures with the two frozen extractors."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from torch import Tensor

from tenshot.data.resize import resize
from tenshot.evaluation.metrics import fid, kid, layout
from tenshot.evaluation.scores import Scores
from tenshot.extractors.features import DinoTokens, InceptionFeatures
from tenshot.hardware import Hardware


class Scorer:
    """Pictures are (1, 3, H, W) of any size, and are let go as soon as they are seen."""

    def __init__(self, hardware: Hardware, target: Iterable[Tensor]) -> None:
        self.hardware = hardware
        self.inception, self.dino = InceptionFeatures(), DinoTokens()
        hardware.place(self.inception)
        hardware.place(self.dino)
        self.target = self.features(target)

    def features(self, pictures: Iterable[Tensor]) -> Tensor:
        return self.hardware.run(self.inception, (resize(picture, 299) for picture in pictures))

    def scores(self, features: Tensor, layouts: Sequence[float], l1: Sequence[float]) -> Scores:
        return Scores(
            count=len(features),
            fid=fid(features, self.target),
            kid=kid(features, self.target),
            layout=fmean(layouts),
            l1=fmean(l1) if l1 else None,
        )

    def layouts(self, versions: Iterable[Tensor]) -> list[float]:
        """How well each version of a picture keeps the layout of the first."""
        tokens = self.hardware.run(self.dino, (resize(picture, 224) for picture in versions))
        return layout(tokens[:1], tokens).tolist()
