"""The `fast` recipe's generator: a small U-Net, modulated by regions."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.data.box import Box, part
from tenshot.data.channels import RGB
from tenshot.hardware import laid_out

_FULL_WIDTH = 16
_REACH_UP = 16, 32, 64  # pixels that the way up sees, from each of its levels on


class Generator(nn.Module):
    """Returns the change to make to a picture, which is zero until it is trained.

    Nothing in it pools over space, so a tile gives the same result as the whole picture.
    """

    stride = 16
    halo = 144

    def __init__(
        self, widths: Sequence[int], regions: int, noise_channels: int, channels: int = RGB
    ) -> None:
        super().__init__()
        if len(widths) != 4:
            raise ValueError(f"Expected widths for strides 2, 4, 8 and 16, got {widths}")
        inputs = channels + noise_channels
        self.stem = nn.Conv2d(inputs, widths[0], 4, 2, 1)
        self.down = nn.ModuleList(nn.Conv2d(a, b, 3, 2, 1) for a, b in pairwise(widths))
        self.encode = nn.ModuleList(_Block(width, regions) for width in widths[1:])
        self.up = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        self.decode = nn.ModuleList(_Block(width, regions) for width in widths[:-1])

        self.coarse = nn.Conv2d(widths[0], _FULL_WIDTH, 1)
        self.fine = nn.Conv2d(inputs, _FULL_WIDTH, 3, padding=1)
        self.output = nn.Conv2d(_FULL_WIDTH, channels, 3, padding=1)
        # A short cut: per-pixel gains on the inputs erase the picture or let a wave through.
        self.gains = nn.Conv2d(widths[0], inputs, 1)
        self.mix = nn.Conv2d(inputs, channels, 1, bias=False)
        with torch.no_grad():
            self.mix.weight.fill_(0.25)[:, :channels, 0, 0] = torch.eye(channels) / 2
        self.zero_output()

    def zero_output(self) -> None:
        """Make the change zero."""
        for weight in (*self.output.parameters(), *self.gains.parameters()):
            nn.init.zeros_(weight)

    def has_zero_output(self) -> bool:
        return not any(w.any() for w in (*self.output.parameters(), *self.gains.parameters()))

    def forward(
        self, pictures: Tensor, regions: Tensor, noise: Tensor, wanted: Box | None = None
    ) -> Tensor:
        """`pictures` (N, channels, H, W), `regions` (N, K, H/2, W/2), `noise` (N, C, H, W).

        With `wanted`, the change is that of this box alone. The way up then covers little more,
        since most of the halo is for the coarse levels.
        """
        inputs = laid_out(torch.cat([pictures, noise], dim=1))
        hidden = F.leaky_relu_(self.stem(inputs), 0.2)
        inputs, regions = inputs.to(hidden.dtype), regions.to(hidden.dtype)  # as autocast chose
        boxes = [wanted and wanted.grown(reach, self.stride, inputs) for reach in _REACH_UP]
        skips = []
        for level, (down, block) in enumerate(zip(self.down, self.encode, strict=True)):
            skips.append([part(each, boxes[level], 2 << level) for each in (hidden, regions)])
            regions = F.avg_pool2d(regions, 2)
            hidden = block(down(hidden), regions)
        held = None
        for level in reversed(range(len(skips))):
            skip, regions = skips.pop()
            hidden, held = part(hidden, boxes[level], 4 << level, held), boxes[level]
            hidden = self.decode[level](doubled(self.up[level](hidden)).add_(skip), regions)
        inputs = part(inputs, held)
        full = F.leaky_relu_(self.fine(inputs).add_(doubled(self.coarse(hidden))), 0.2)
        change = self.output(full).add_(self.mix(doubled(self.gains(hidden)) * inputs))
        return part(change, wanted, within=held)

    def conditioned(self, pictures: Tensor, code: Tensor, noise: Tensor | None = None) -> Tensor:
        """With one (N, K) in place of the regions at every pixel."""
        height, width = pictures.shape[2:]
        planes = code[:, :, None, None].expand(-1, -1, height // 2, width // 2)
        planes = laid_out(planes)
        return self(pictures, planes, pictures[:, :0] if noise is None else noise).to(
            pictures.dtype
        )


class _Block(nn.Module):
    def __init__(self, width: int, regions: int) -> None:
        super().__init__()
        self.modulate = nn.Conv2d(regions, 2 * width, 1)
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=1)
        with torch.no_grad():
            self.second.weight.mul_(0.5)

    def forward(self, features: Tensor, regions: Tensor) -> Tensor:
        # Over the channels of each pixel alone, which keeps the block local.
        normal = F.layer_norm(features.movedim(1, -1), [features.shape[1]]).movedim(-1, 1)
        gain, bias = self.modulate(regions).chunk(2, dim=1)
        hidden = self.first(torch.addcmul(bias, laid_out(normal), 1 + gain))
        return self.second(F.leaky_relu_(hidden, 0.2)).add_(features)


def doubled(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0, mode="bilinear")


def label_code(label: Tensor, exclusive: bool) -> Tensor:
    """(N, 2 x labels): each label's "on", then its "off". A class is named by "on" alone."""
    return torch.cat([label, -label * (not exclusive)], dim=1).relu()
