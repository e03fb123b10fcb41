"""The discriminators of `train`. Each gives its heads' (N, 1, h, w), and (N, labels) logits."""

from itertools import pairwise

from torch import Tensor, nn

from tenshot.data.channels import RGB
from tenshot.extractors.features import VggFeatures
from tenshot.networks.discriminators.attribute_head import AttributeHead
from tenshot.networks.discriminators.patch_heads import VggHeads
from tenshot.networks.limits import require_within
from tenshot.networks.resnet import MAX_RESNET_WIDTH
from tenshot.networks.unet import label_code

_MAX_DOWNSAMPLINGS = 7


def downsamplings_at(size: int) -> int:
    """The published six, or as many as leave 2x2."""
    return min(6, size.bit_length() - 2)


class StarDiscriminator(nn.Module):
    """Downsamplings, under a patch head and an attribute head. Its layers' names are released."""

    def __init__(self, size: int, labels: int, width: int, downsamplings: int) -> None:
        super().__init__()
        require_within(range(1, MAX_RESNET_WIDTH + 1), width)
        require_within(range(1, min(size.bit_length(), _MAX_DOWNSAMPLINGS + 1)), downsamplings)
        widths = [RGB, *(width << level for level in range(downsamplings))]
        self.trunk = nn.Sequential()
        for inputs, outputs in pairwise(widths):
            self.trunk += nn.Sequential(nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.01))
        self.realness = nn.Conv2d(widths[-1], 1, 3, padding=1, bias=False)
        self.attributes = nn.Conv2d(widths[-1], labels, size >> downsamplings, bias=False)

    def forward(self, pictures: Tensor, label: Tensor | None = None) -> tuple[list[Tensor], Tensor]:
        """D_src, as one (N, 1, h, w), and D_cls, as (N, labels) logits. Neither sees the label."""
        hidden = self.trunk(pictures)
        scores, attributes = self.realness(hidden), self.attributes(hidden).flatten(1)
        return [scores.to(pictures.dtype)], attributes.to(pictures.dtype)


class EditorDiscriminator(nn.Module):
    """Patch heads that judge a picture against real ones with its label, and an attribute head."""

    def __init__(self, labels: int, exclusive: bool, width: int, vgg: VggFeatures) -> None:
        super().__init__()
        self.exclusive = exclusive
        self.vgg = vgg.forward  # not a submodule, since it is neither trained nor saved
        self.patches = VggHeads(width, 2 * labels)
        self.attributes = AttributeHead(width, labels)

    def forward(self, pictures: Tensor, label: Tensor) -> tuple[list[Tensor], Tensor]:
        features, code = self.vgg(pictures), label_code(label, self.exclusive)[:, :, None, None]
        scores = self.patches(pictures, features, [code] * len(VggHeads.strides))
        return scores, self.attributes(features)
