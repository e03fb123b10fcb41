"""DAI2I's discriminator D and classifier C, on frozen features or on pixels.

`scores` is D: each head's (N, 1, h, w). `edits` is C: (N, edits) logits, for whether a picture
shows each edit. Without `reads_features`, `features` may be empty.
"""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from tenshot.data.channels import RGB
from tenshot.data.resize import resize
from tenshot.networks.discriminators.attribute_head import AttributeHead
from tenshot.networks.discriminators.patch_heads import VggHeads

_PLACES = 4  # a side


class OnFeatures(nn.Module):
    """The `fast` recipe's: small heads on the VGG features that Eq. 5 needs anyway."""

    reads_features = True

    def __init__(self, edits: int, width: int) -> None:
        super().__init__()
        self.discriminator, self.classifier = (
            VggHeads(width, _PLACES**2),
            AttributeHead(width, edits),
        )

    def scores(self, pictures: Tensor, features: list[Tensor]) -> list[Tensor]:
        """A patch is judged against real ones from the same place: mouths go where mouths are."""
        grid = torch.eye(_PLACES**2, device=pictures.device).view(1, -1, _PLACES, _PLACES)
        places = [resize(grid, pictures.shape[2] // stride) for stride in VggHeads.strides]
        return self.discriminator(pictures, features, places)

    def edits(self, pictures: Tensor, features: list[Tensor]) -> Tensor:
        return self.classifier(features)


class OnPixels(nn.Module):
    """The `paper` recipe's. C is the attribute head that `read` calls, or else is trained."""

    reads_features = False

    def __init__(
        self, edits: int, width: int, read: Callable[[Tensor], Tensor] | None, exclusive: bool
    ) -> None:
        super().__init__()
        self.discriminator = _FourHeads(width)
        self.read, self.exclusive = read, exclusive  # a method, so its network stays frozen
        self.classifier = nn.Sequential()
        if read is None:
            for inputs, outputs in _downsamplings(width):
                self.classifier.extend([nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2)])
            self.classifier.extend(
                [nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.Linear(outputs, edits)]
            )

    def scores(self, pictures: Tensor, features: list[Tensor]) -> list[Tensor]:
        return self.discriminator(pictures)

    def edits(self, pictures: Tensor, features: list[Tensor]) -> Tensor:
        if self.read is None:
            return self.classifier(pictures).to(pictures.dtype)
        logits = self.read(pictures)
        if not self.exclusive:
            return torch.cat([logits, -logits], dim=1)
        own = torch.eye(logits.shape[1], dtype=torch.bool, device=logits.device)
        others = logits[:, None].masked_fill(own, -torch.inf).logsumexp(2)
        return logits - others


type DiscriminatorClassifier = OnFeatures | OnPixels


class _FourHeads(nn.Module):
    """Four spectrally normalised downsamplings, with a patch head on each."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.downsamplings = nn.ModuleList(
            spectral_norm(nn.Conv2d(inputs, outputs, 4, 2, 1))
            for inputs, outputs in _downsamplings(width)
        )
        self.heads = nn.ModuleList(
            spectral_norm(nn.Conv2d(outputs, 1, 3, padding=1))
            for _, outputs in _downsamplings(width)
        )

    def forward(self, pictures: Tensor) -> list[Tensor]:
        hidden, scores = pictures, []
        for downsampling, head in zip(self.downsamplings, self.heads, strict=True):
            hidden = F.leaky_relu(downsampling(hidden), 0.2)
            scores.append(head(hidden).to(pictures.dtype))
        return scores


def _downsamplings(width: int) -> list[tuple[int, int]]:
    return list(pairwise((RGB, width, 2 * width, 4 * width, 8 * width)))
