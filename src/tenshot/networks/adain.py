"""DAI2I's adapter and reconstructor, and the style network that steers them."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.data.channels import RGB
from tenshot.networks.norms import InstanceNorm
from tenshot.networks.unet import doubled


class StyleNetwork(nn.Sequential):
    """S, from pictures of any size to (N, code)."""

    def __init__(self, width: int, code: int) -> None:
        super().__init__()
        for inputs, outputs in pairwise((RGB, width, 2 * width, 2 * width)):
            self.extend([nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2)])
        self.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(2 * width, code)])


class AdaIn(nn.Module):
    """Eq. 8: instance norm, whose gamma and beta are linear in the input picture's style code."""

    def __init__(self, width: int, code: int) -> None:
        super().__init__()
        self.norm, self.project = InstanceNorm(width), nn.Linear(code, 2 * width)

    def forward(self, features: Tensor, style: Tensor) -> Tensor:
        gamma, beta = self.project(style)[:, :, None, None].chunk(2, dim=1)
        return torch.addcmul(beta, self.norm(features), 1 + gamma)


class AdaInResnet(nn.Module):
    """Down once, residual blocks, and up again. AdaIN follows all but the last convolution."""

    def __init__(self, width: int, blocks: int, code: int) -> None:
        super().__init__()
        self.stem = _Styled(RGB, width // 2, 7, 1, code)
        self.down = _Styled(width // 2, width, 4, 2, code)
        self.first, self.second = (
            nn.ModuleList(_Styled(width, width, 3, 1, code) for _ in range(blocks))
            for _ in range(2)
        )
        self.up = _Styled(width, width // 2, 3, 1, code)
        self.output = nn.Conv2d(width // 2, RGB, 3, padding=1)

    def forward(self, pictures: Tensor, style: Tensor) -> Tensor:
        hidden = F.relu(self.down(F.relu(self.stem(pictures, style)), style))
        for first, second in zip(self.first, self.second, strict=True):
            hidden = hidden + second(F.relu(first(hidden, style)), style)
        return self.output(F.relu(self.up(doubled(hidden), style))).to(pictures.dtype).tanh()


class _Styled(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int, code: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
        self.adain = AdaIn(outputs, code)

    def forward(self, features: Tensor, style: Tensor) -> Tensor:
        return self.adain(self.convolution(features), style)
