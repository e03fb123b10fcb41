"""Frozen feature extractors. Each takes RGB from -1 to 1, shaped (N, 3, H, W)."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from tenshot.data.resize import resize
from tenshot.extractors.downloads import INCEPTION, VGG16, Weights
from tenshot.hardware import laid_out

_VGG_SIZE = 3.5  # the root mean square of these layers on photos and paintings is 2 to 4.5


class ImageNetScale(nn.Module):
    """Standardises by ImageNet's mean and deviation."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]) * 2 - 1)
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]) * 2)

    def forward(self, pictures: Tensor) -> Tensor:
        return (pictures - self.mean[:, None, None]) / self.deviation[:, None, None]


class VggFeatures(nn.Module):
    """VGG's layers, scaled to about 1. By default they are at strides 2, 4 and 8."""

    widths = (128, 256, 512)  # of the default layers

    def __init__(
        self,
        dtype: torch.dtype,
        weights: Weights = VGG16,
        taps: Sequence[str] = ("relu2_2", "relu3_2", "relu4_1"),
    ) -> None:
        super().__init__()
        layers = list(weights.network().features)
        ends = [_relus(layers)[tap] + 1 for tap in taps]
        self.channels = [layers[end - 2].out_channels for end in ends]
        layers = layers[: ends[-1]]
        # ReLU commutes with max pooling, and has a quarter to do after it.
        for index, layer in enumerate(layers):
            if isinstance(layer, nn.MaxPool2d) and index not in ends:
                layers[index - 1], layers[index] = layer, layers[index - 1]
        # ReLU is homogeneous, so the features are scaled in the weights, at no cost a step.
        for layer in layers:
            if isinstance(layer, nn.Conv2d) and layer.bias is not None:
                layer.bias = nn.Parameter(layer.bias / _VGG_SIZE, requires_grad=False)
        layers[0].weight = nn.Parameter(layers[0].weight / _VGG_SIZE, requires_grad=False)
        self.scale = ImageNetScale()
        # Stored in the compute type, so that autocast does not convert the weights at every step.
        self.stages = nn.ModuleList(
            nn.Sequential(*layers[start:stop]) for start, stop in pairwise([0, *ends])
        ).to(dtype)
        self.dtype = dtype

    def forward(self, pictures: Tensor) -> list[Tensor]:
        features = [laid_out(self.scale(pictures).to(self.dtype))]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]


def _relus(layers: Sequence[nn.Module]) -> dict[str, int]:
    """Where each of VGG's ReLUs is, by its usual name."""
    found, block, depth = {}, 1, 0
    for index, layer in enumerate(layers):
        if isinstance(layer, nn.MaxPool2d):
            block, depth = block + 1, 0
        elif isinstance(layer, nn.ReLU):
            depth += 1
            found[f"relu{block}_{depth}"] = index
    return found


class InceptionFeatures(nn.Module):
    """Inception v3's pool features at 299 px: (N, 2048)."""

    def __init__(self) -> None:
        super().__init__()
        self.scale = ImageNetScale()
        self.network = INCEPTION.network()
        self.network.reset_classifier(0)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.network(self.scale(resize(pictures, 299))).float()
