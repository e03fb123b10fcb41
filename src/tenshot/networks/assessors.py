"""The networks that assess an adapter: DAI2I's critic D and classifier C."""

from abc import ABC, abstractmethod
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from tenshot.networks.attribute_head import AttributeHead
from tenshot.networks.critics import VggCritics
from tenshot.networks.resize import resize
from tenshot.networks.stargan import StarGan

_PLACES = 4  # a side


class Assessors(nn.Module, ABC):
    critic: nn.Module
    classifier: nn.Module  # has no weights if it came trained
    reads_features: bool  # if not, `features` may be empty

    @abstractmethod
    def realness(self, pictures: Tensor, features: list[Tensor]) -> list[Tensor]:
        """D: each head's (N, 1, h, w)."""

    @abstractmethod
    def edits(self, pictures: Tensor, features: list[Tensor]) -> Tensor:
        """C: (N, edits) logits, for whether a picture shows each edit."""


class FeatureAssessors(Assessors):
    """The `fast` recipe's: small heads on the VGG features that Eq. 5 needs anyway."""

    reads_features = True

    def __init__(self, edits: int, width: int) -> None:
        super().__init__()
        self.critic, self.classifier = VggCritics(width, _PLACES**2), AttributeHead(width, edits)

    def realness(self, pictures: Tensor, features: list[Tensor]) -> list[Tensor]:
        """A patch is judged against real ones from the same place: mouths go where mouths are."""
        grid = torch.eye(_PLACES**2, device=pictures.device).view(1, -1, _PLACES, _PLACES)
        places = [resize(grid, pictures.shape[2] // stride) for stride in VggCritics.strides]
        return self.critic(pictures, features, places)

    def edits(self, pictures: Tensor, features: list[Tensor]) -> Tensor:
        return self.classifier(features)


class PixelAssessors(Assessors):
    """The `paper` recipe's. C is a `reader`'s attribute head, or else is trained."""

    reads_features = False

    def __init__(self, edits: int, width: int, reader: StarGan | None) -> None:
        super().__init__()
        self.critic = _FourHeads(width)
        self.read = reader.read if reader else None  # not a submodule, so that it stays frozen
        self.exclusive = bool(reader and reader.exclusive)
        self.classifier = nn.Sequential()
        if reader is None:
            for inputs, outputs in _halvings(width):
                self.classifier.extend([nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2)])
            self.classifier.extend(
                [nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.Linear(outputs, edits)]
            )

    def realness(self, pictures: Tensor, features: list[Tensor]) -> list[Tensor]:
        return self.critic(pictures)

    def edits(self, pictures: Tensor, features: list[Tensor]) -> Tensor:
        if self.read is None:
            return self.classifier(pictures).to(pictures.dtype)
        logits = self.read(pictures)
        if not self.exclusive:
            return torch.cat([logits, -logits], dim=1)
        own = torch.eye(logits.shape[1], dtype=torch.bool, device=logits.device)
        return logits - logits[:, None].masked_fill(own, -torch.inf).logsumexp(
            2
        )  # against the rest


class _FourHeads(nn.Module):
    """Four spectrally normalised halvings, with a patch head on each."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.halvings = nn.ModuleList(
            spectral_norm(nn.Conv2d(inputs, outputs, 4, 2, 1))
            for inputs, outputs in _halvings(width)
        )
        self.heads = nn.ModuleList(
            spectral_norm(nn.Conv2d(outputs, 1, 3, padding=1)) for _, outputs in _halvings(width)
        )

    def forward(self, pictures: Tensor) -> list[Tensor]:
        hidden, scores = pictures, []
        for halving, head in zip(self.halvings, self.heads, strict=True):
            hidden = F.leaky_relu(halving(hidden), 0.2)
            scores.append(head(hidden).to(pictures.dtype))
        return scores


def _halvings(width: int) -> list[tuple[int, int]]:
    return list(pairwise((3, width, 2 * width, 4 * width, 8 * width)))
