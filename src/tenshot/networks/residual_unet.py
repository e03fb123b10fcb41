"""The network that mends what a colour stage leaves: a U-Net of plain residual blocks."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.hardware import laid_out


class ResidualUnet(nn.Module):
    """Returns a change, which is zero until it is trained.

    `widths` are at strides 2, 4 and so on. Nothing runs at full resolution, where memory would set
    the pace, and nothing pools over space.
    """

    def __init__(
        self, inputs: int, outputs: int, widths: Sequence[int], features: Sequence[int] = ()
    ) -> None:
        """`features` are the widths of an extractor's, which join at strides 4, 8 and so on."""
        super().__init__()
        self.stride = 2 ** len(widths)
        self.halo = 7 * self.stride
        self.stem = nn.Conv2d(inputs, widths[0], 4, 2, 1)
        self.down = nn.ModuleList(nn.Conv2d(a, b, 2, 2) for a, b in pairwise(widths))
        self.join = nn.ModuleList(
            nn.Conv2d(a, b, 1) for a, b in zip(features, widths[1:], strict=False)
        )
        self.encode = nn.ModuleList(_Block(width) for width in widths)
        self.up = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        self.decode = nn.ModuleList(_Block(width) for width in widths[:-1])
        self.output = nn.Conv2d(widths[0], 4 * outputs, 3, padding=1)
        for weight in self.output.parameters():
            nn.init.zeros_(weight)

    @torch.no_grad()
    def lower(self, amounts: Tensor) -> None:
        """Subtract a constant from each channel of the change."""
        assert self.output.bias is not None
        self.output.bias -= amounts.repeat_interleave(4).to(self.output.bias)

    def forward(self, planes: Tensor, features: Sequence[Tensor] = ()) -> Tensor:
        hidden, skips = self.encode[0](self.stem(laid_out(planes))), []
        for level, down in enumerate(self.down):
            skips.append(hidden)
            hidden = down(hidden)
            if features:
                hidden = hidden + self.join[level](features[level])
            hidden = self.encode[level + 1](hidden)
        for level in reversed(range(len(skips))):
            enlarged = F.interpolate(self.up[level](hidden), scale_factor=2.0)
            hidden = self.decode[level](enlarged + skips[level])
        return F.pixel_shuffle(self.output(hidden), 2)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=1)
        with torch.no_grad():
            self.second.weight.mul_(0.5)

    def forward(self, features: Tensor) -> Tensor:
        return self.second(self.first(features).relu_()).add_(features)
