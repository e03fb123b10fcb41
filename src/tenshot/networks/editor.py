"""The networks that the `fast` recipe of `train` uses."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from tenshot.networks.attribute_head import AttributeHead
from tenshot.networks.critics import VggCritics
from tenshot.networks.extractors import VggFeatures
from tenshot.networks.generator import Generator
from tenshot.networks.labelled import Labelled
from tenshot.networks.stored import MAX_WIDTH, require_within
from tenshot.networks.translator import Context, Origin


class Editor(Labelled):
    """Adds a change to the picture. It is told only what to change, so it needs no classifier."""

    architecture = "editor"
    version = 1
    stride = Generator.stride
    halo = Generator.halo
    tileable = True

    def __init__(
        self, size: int, labels: Sequence[str], exclusive: bool, widths: Sequence[int]
    ) -> None:
        super().__init__(size, labels, exclusive)
        require_within(range(1, MAX_WIDTH + 1), *widths)
        self.widths = list(widths)
        self.generator = Generator(widths, 2 * len(labels), noise_channels=0)

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"widths": self.widths}

    def context(self, picture: Tensor) -> Context:
        return ()

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        return tile if label is None else self.edit(tile, label.expand(len(tile), -1))

    def edit(self, pictures: Tensor, label: Tensor) -> Tensor:
        change = self.generator.steered(pictures, _switches(label, self.exclusive))
        return torch.addcmul(pictures, label.abs().amax(1)[:, None, None, None], change)


class EditorCritic(nn.Module):
    """Patch critics that judge a picture against real ones with its label; an attribute head."""

    def __init__(self, labels: int, exclusive: bool, width: int, vgg: VggFeatures) -> None:
        super().__init__()
        self.exclusive = exclusive
        self.vgg = vgg.forward  # not a submodule, since it is neither trained nor saved
        self.patches = VggCritics(width, 2 * labels)
        self.attributes = AttributeHead(width, labels)

    def forward(self, pictures: Tensor, label: Tensor) -> tuple[list[Tensor], Tensor]:
        """Each head's (N, 1, h, w), and the attributes' (N, labels) logits."""
        features, switches = self.vgg(pictures), _switches(label, self.exclusive)[:, :, None, None]
        realness = self.patches(pictures, features, [switches] * len(VggCritics.strides))
        return realness, self.attributes(features)


def _switches(label: Tensor, exclusive: bool) -> Tensor:
    """(N, 2 x labels): each label's "on", then its "off". A class is named by "on" alone."""
    return torch.cat([label, -label * (not exclusive)], dim=1).relu()
