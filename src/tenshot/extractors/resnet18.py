"""ResNet-18's first three stages (He et al., 2016), frozen, with their batch norms folded away.

It is defined here because it is saved in model files, which must not depend on timm's layer names.
"""

from collections.abc import Iterator
from itertools import product

import torch
from torch import Tensor, nn

from tenshot.extractors.downloads import RESNET18
from tenshot.extractors.features import ImageNetScale
from tenshot.extractors.folding import Names, load_folded
from tenshot.hardware import laid_out

_SIZES = (0.77, 0.34, 0.22)  # the root mean square of each stage on photos and paintings


class Resnet18Features(nn.Module):
    """Features at strides 4, 8 and 16, scaled to about 1.

    They cost a quarter of `VggFeatures`, and see far enough to know a zebra by its stripes.
    """

    widths = (64, 128, 256)
    halo = 112

    def __init__(self) -> None:
        super().__init__()
        self.scale = ImageNetScale()
        stem = nn.Conv2d(3, 64, 7, 2, 3), nn.MaxPool2d(3, 2, 1), nn.ReLU(inplace=True)
        self.stages = nn.ModuleList(
            nn.Sequential(*(stem if a == b else ()), _Block(a, b), _Block(b, b))
            for a, b in zip((64, *self.widths), self.widths, strict=False)
        )
        self.dtype = torch.float32
        self.requires_grad_(False)

    @classmethod
    def pretrained(cls, dtype: torch.dtype = torch.float32) -> Resnet18Features:
        """Held in the compute type, autocast need not convert the weights at every step."""
        with torch.random.fork_rng(devices=[]):
            features = cls()
        with RESNET18.opened() as tensors:
            load_folded(features, tensors, _timm_names())
        features.stages.to(dtype)
        features.dtype = dtype
        return features

    def forward(self, pictures: Tensor) -> list[Tensor]:
        hidden, features = laid_out(self.scale(pictures).to(self.dtype)), []
        for stage, size in zip(self.stages, _SIZES, strict=True):
            hidden = stage(hidden)
            features.append(hidden / size)
        return features


def _timm_names() -> Iterator[Names]:
    yield "conv1", "bn1"
    for stage, block in product((1, 2, 3), (0, 1)):
        name = f"layer{stage}.{block}"
        yield from ((f"{name}.conv{index}", f"{name}.bn{index}") for index in (1, 2))
        if stage > 1 and block == 0:
            yield f"{name}.downsample.0", f"{name}.downsample.1"


class _Block(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(inputs, width, 3, width // inputs, 1)
        self.second = nn.Conv2d(width, width, 3, padding=1)
        self.shortcut = nn.Identity() if width == inputs else nn.Conv2d(inputs, width, 1, 2)

    def forward(self, features: Tensor) -> Tensor:
        return self.second(self.first(features).relu_()).add_(self.shortcut(features)).relu_()
