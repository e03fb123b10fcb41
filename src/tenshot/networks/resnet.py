"""The residual generator of Johnson et al. (2016), as four papers use it."""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.networks.limits import require_within
from tenshot.networks.norms import BatchNorm, InstanceNorm
from tenshot.networks.unet import doubled

MAX_RESNET_WIDTH = 128
MAX_BLOCKS = 16

Norm = BatchNorm | InstanceNorm
Normalise = Callable[[Norm, Tensor], Tensor]


class ResnetGenerator(nn.Module):
    """A 7x7 stem, two downsamplings, residual blocks, two upsamplings and a 7x7 output.

    MT-GAN has batch norm, and the others instance norm. CycleGAN and CUT pad by reflection wherever
    the size is kept. CUT changes size by blurring, and StarGAN with 4x4 kernels.
    """

    stride = 4

    def __init__(
        self,
        inputs: int,
        outputs: int,
        width: int,
        blocks: int,
        paper: Literal["mt-gan", "stargan", "cyclegan", "cut"],
    ) -> None:
        super().__init__()
        require_within(range(1, MAX_RESNET_WIDTH + 1), width)
        require_within(range(1, MAX_BLOCKS + 1), blocks)
        norm = BatchNorm if paper == "mt-gan" else InstanceNorm
        kernel = 4 if paper == "stargan" else 3
        padding: Literal["reflect", "zeros"] = (
            "reflect" if paper in ("cyclegan", "cut") else "zeros"
        )
        self.antialiased = paper == "cut"

        def keeping(inputs: int, outputs: int, kernel: int) -> _Normed:
            layer = nn.Conv2d(inputs, outputs, kernel, 1, kernel // 2, 1, 1, False, padding)
            return _Normed(layer, norm)

        def downsampling(width: int) -> _Normed:
            stride = 1 if self.antialiased else 2
            return _Normed(nn.Conv2d(width, 2 * width, kernel, stride, 1, bias=False), norm)

        def upsampling(width: int) -> _Normed:
            if self.antialiased:
                return _Normed(nn.Conv2d(2 * width, width, kernel, 1, 1, bias=False), norm)
            layer = nn.ConvTranspose2d(2 * width, width, kernel, 2, 1, kernel % 2, bias=False)
            return _Normed(layer, norm)

        self.down = nn.ModuleList(
            [keeping(inputs, width, 7), downsampling(width), downsampling(2 * width)]
        )
        self.first, self.second = (
            nn.ModuleList(keeping(4 * width, 4 * width, 3) for _ in range(blocks)) for _ in range(2)
        )
        self.up = nn.ModuleList([upsampling(2 * width), upsampling(width)])
        self.output = nn.Conv2d(
            width, outputs, 7, 1, 3, bias=paper != "stargan", padding_mode=padding
        )
        self.halo = 16 + 8 * (blocks + self.antialiased)

    def forward(self, pictures: Tensor, support: Tensor | None = None) -> Tensor:
        """With `support`, batch norms take their statistics from those pictures alone."""
        rows = None if support is None else len(support)
        both = pictures if support is None else torch.cat([support, pictures])
        result = self.normalised_by(lambda norm, features: norm(features, rows), both)
        return result if rows is None else result[rows:]

    def normalised_by(self, normalise: Normalise, pictures: Tensor) -> Tensor:
        """`normalise` is called in place of each norm, in the order in which they run."""
        hidden = pictures
        for level, layer in enumerate(self.down):
            hidden = F.relu(layer(hidden, normalise), inplace=True)
            hidden = _blurred_to_half(hidden) if level and self.antialiased else hidden
        for first, second in zip(self.first, self.second, strict=True):
            hidden = hidden + second(F.relu(first(hidden, normalise), inplace=True), normalise)
        for layer in self.up:
            hidden = doubled(hidden) if self.antialiased else hidden
            hidden = F.relu(layer(hidden, normalise), inplace=True)
        return _in_blocks(self.output, hidden).to(pictures.dtype).tanh()

    def normed_layers(self) -> list[_Normed]:
        """In the order in which they run."""
        blocks = (layer for pair in zip(self.first, self.second, strict=True) for layer in pair)
        return [layer for layer in (*self.down, *blocks, *self.up) if isinstance(layer, _Normed)]


def _blurred_to_half(features: Tensor) -> Tensor:
    """The filter [1, 2, 1] / 4 in each direction, which is two averages of neighbours."""
    return F.avg_pool2d(F.avg_pool2d(F.pad(features, [1] * 4, mode="reflect"), 2, 1), 2, 2)


def _in_blocks(layer: nn.Conv2d, features: Tensor) -> Tensor:
    """`layer(features)`, computed for 4x4 pixels at a time by shifted copies of its kernel.

    Matrix units work on 16 or more output channels at once, so with three they mostly idle.
    """
    side, last = ResnetGenerator.stride, ResnetGenerator.stride - 1
    span = layer.kernel_size[0] + last
    windows = F.pad(layer.weight, [last] * 4).unfold(2, span, 1).unfold(3, span, 1).flip(2, 3)
    kernels = windows.permute(0, 2, 3, 1, 4, 5).flatten(0, 2)  # (outputs x 16, width, 10, 10)
    margin = layer.kernel_size[0] // 2
    if layer.padding_mode == "reflect":
        features, margin = F.pad(features, [margin] * 4, mode="reflect"), 0
    result = F.pixel_shuffle(F.conv2d(features, kernels, None, side, margin), side)
    return result if layer.bias is None else result + layer.bias[:, None, None]


class _Normed(nn.Module):
    def __init__(
        self,
        convolution: nn.Conv2d | nn.ConvTranspose2d,
        norm: type[Norm],
    ) -> None:
        super().__init__()
        self.convolution, self.norm = convolution, norm(convolution.out_channels)

    def forward(self, features: Tensor, normalise: Normalise) -> Tensor:
        return normalise(self.norm, self.convolution(features))
