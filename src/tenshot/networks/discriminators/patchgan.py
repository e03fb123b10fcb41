"""MT-GAN's discriminator: a PatchGAN (Isola et al., 2017)."""

from itertools import pairwise

from torch import Tensor, nn

from tenshot.data.channels import RGB
from tenshot.networks.limits import require_within
from tenshot.networks.norms import BatchNorm
from tenshot.networks.resnet import MAX_RESNET_WIDTH


class PatchGan(nn.Sequential):
    """Five 4x4 convolutions. The first `downsamplings` have stride 2. With 3 it sees 70 px."""

    def __init__(self, width: int, downsamplings: int) -> None:
        require_within(range(1, MAX_RESNET_WIDTH + 1), width)
        widths = (RGB, width, 2 * width, 4 * width, 8 * width, 1)
        layers: list[nn.Module] = []
        for index, (inputs, outputs) in enumerate(pairwise(widths)):
            normed, stride = 0 < index < 4, 2 if index < downsamplings else 1
            layers.append(nn.Conv2d(inputs, outputs, 4, stride, 1, bias=not normed))
            layers += [BatchNorm(outputs)] if normed else []
            layers.append(nn.LeakyReLU(0.2, inplace=True))
        super().__init__(*layers[:-1])

    def forward(self, input: Tensor) -> Tensor:
        """(N, 1, h, w) logits."""
        return super().forward(input).to(input.dtype)
