"""MobileNetV3-Large (Howard et al., 2019), frozen, with its batch norms folded away.

It is defined here because it is saved in model files, which must not depend on timm's layer
names, and because nothing then waits for timm to import.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.extractors.downloads import MOBILENET
from tenshot.extractors.features import ImageNetScale
from tenshot.extractors.folding import Names, load_folded

# Kernel, stride, expanded width, squeeze-and-excite width (0 for none), output width.
_BLOCKS = (
    (3, 1, 16, 0, 16),
    (3, 2, 64, 0, 24),
    (3, 1, 72, 0, 24),
    (5, 2, 72, 24, 40),
    (5, 1, 120, 32, 40),
    (5, 1, 120, 32, 40),
    (3, 2, 240, 0, 80),
    (3, 1, 200, 0, 80),
    (3, 1, 184, 0, 80),
    (3, 1, 184, 0, 80),
    (3, 1, 480, 120, 112),
    (3, 1, 672, 168, 112),
    (5, 2, 672, 168, 160),
    (5, 1, 960, 240, 160),
    (5, 1, 960, 240, 160),
)
_TIMM_GROUPS = (1, 2, 3, 4, 2, 3)  # how many of these blocks each of timm's stages has
_STAGES = (slice(0, 6), slice(6, 12), slice(12, None))


class Backbone(nn.Module):
    """Features at strides 8, 16 and 32."""

    widths = (40, 112, 960)
    side = 256  # every picture is seen as a square of this many pixels

    def __init__(self) -> None:
        super().__init__()
        blocks: list[nn.Module] = []
        width = 16
        for index, block in enumerate(_BLOCKS):
            blocks.append(_Block(width, *block, nn.ReLU if index < 6 else nn.Hardswish))
            width = block[-1]
        blocks += [nn.Conv2d(width, self.widths[-1], 1), nn.Hardswish(inplace=True)]
        self.stem = nn.Sequential(
            ImageNetScale(), nn.Conv2d(3, 16, 3, 2, 1), nn.Hardswish(inplace=True)
        )
        self.stages = nn.ModuleList(nn.Sequential(*blocks[stage]) for stage in _STAGES)
        self.requires_grad_(False)

    @classmethod
    def pretrained(cls) -> Backbone:
        backbone = cls()
        with MOBILENET.opened() as tensors:
            load_folded(backbone, tensors, _timm_names())
        for weight in backbone.parameters():
            if weight.ndim == 4:  # as a model file holds it
                weight.copy_(weight.half())
        return backbone

    def forward(self, pictures: Tensor) -> list[Tensor]:
        features = [self.stem(pictures)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]

    def cells(self, squares: Tensor) -> Tensor:
        """All the features at stride 16: (N, 1112, 16, 16)."""
        fine, middle, coarse = self(squares)
        coarse = F.interpolate(coarse, scale_factor=2.0, mode="bilinear")
        return torch.cat([F.avg_pool2d(fine, 2), middle, coarse], dim=1)


class _Block(nn.Module):
    def __init__(
        self,
        width: int,
        kernel: int,
        stride: int,
        expanded: int,
        squeezed: int,
        output: int,
        activation: type[nn.ReLU | nn.Hardswish],
    ) -> None:
        super().__init__()
        expand = (
            [nn.Conv2d(width, expanded, 1), activation(inplace=True)] if expanded != width else []
        )
        depthwise = nn.Conv2d(expanded, expanded, kernel, stride, kernel // 2, groups=expanded)
        self.expand = nn.Sequential(*expand, depthwise, activation(inplace=True))
        self.excite = _excitation(expanded, squeezed) if squeezed else None
        self.project = nn.Conv2d(expanded, output, 1)
        self.residual = stride == 1 and width == output

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.expand(features)
        if self.excite is not None:
            hidden = hidden * self.excite(hidden.mean((2, 3), keepdim=True))
        hidden = self.project(hidden)
        return hidden + features if self.residual else hidden


def _timm_names() -> Iterator[Names]:
    yield "conv_stem", "bn1"
    yield from (("blocks.0.0.conv_dw", "blocks.0.0.bn1"), ("blocks.0.0.conv_pw", "blocks.0.0.bn2"))
    names = [f"blocks.{at}.{i}" for at, count in enumerate(_TIMM_GROUPS) for i in range(count)]
    for name, (_, _, _, squeezed, _) in zip(names[1:], _BLOCKS[1:], strict=True):
        yield from ((f"{name}.conv_pw", f"{name}.bn1"), (f"{name}.conv_dw", f"{name}.bn2"))
        if squeezed:
            yield from ((f"{name}.se.conv_reduce", None), (f"{name}.se.conv_expand", None))
        yield f"{name}.conv_pwl", f"{name}.bn3"
    yield "blocks.6.0.conv", "blocks.6.0.bn1"


def _excitation(width: int, squeezed: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(width, squeezed, 1), nn.ReLU(), nn.Conv2d(squeezed, width, 1), nn.Hardsigmoid()
    )
