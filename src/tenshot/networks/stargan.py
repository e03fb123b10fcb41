"""StarGAN's networks (Choi et al., 2018), which the `paper` recipe of `train` uses."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.networks.labelled import Labelled
from tenshot.networks.resize import central_square
from tenshot.networks.resnet import MAX_RESNET_WIDTH, ResnetGenerator
from tenshot.networks.stored import require_within
from tenshot.networks.translator import WHOLE, Context, Origin

_MAX_HALVINGS = 7


def halvings_at(size: int) -> int:
    """The published six, or as many as leave 2x2."""
    return min(6, size.bit_length() - 2)


class StarCritic(nn.Module):
    """Halvings, under a patch critic and an attribute head."""

    def __init__(self, size: int, labels: int, width: int, halvings: int) -> None:
        super().__init__()
        require_within(range(1, MAX_RESNET_WIDTH + 1), width)
        require_within(range(1, min(size.bit_length(), _MAX_HALVINGS + 1)), halvings)
        widths = [3, *(width << level for level in range(halvings))]
        self.trunk = nn.Sequential()
        for inputs, outputs in pairwise(widths):
            self.trunk += nn.Sequential(nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.01))
        self.realness = nn.Conv2d(widths[-1], 1, 3, padding=1, bias=False)
        self.attributes = nn.Conv2d(widths[-1], labels, size >> halvings, bias=False)

    def forward(self, pictures: Tensor, label: Tensor | None = None) -> tuple[list[Tensor], Tensor]:
        """D_src, as one (N, 1, h, w), and D_cls, as (N, labels) logits. Neither sees the label."""
        hidden = self.trunk(pictures)
        realness, attributes = self.realness(hidden), self.attributes(hidden).flatten(1)
        return [realness.to(pictures.dtype)], attributes.to(pictures.dtype)


class StarGan(Labelled):
    """The generator needs every label, so the critic stays with it to read those not given."""

    architecture = "stargan"
    version = 1
    stride = ResnetGenerator.stride
    halo = WHOLE
    tileable = False

    def __init__(
        self,
        size: int,
        labels: Sequence[str],
        exclusive: bool,
        width: int,
        blocks: int,
        critic_width: int,
        critic_halvings: int,
    ) -> None:
        """A `critic_width` of 0 leaves the critic out."""
        super().__init__(size, labels, exclusive)
        self._widths = {
            "width": width,
            "blocks": blocks,
            "critic_width": critic_width,
            "critic_halvings": critic_halvings,
        }
        self.generator = ResnetGenerator(3 + len(labels), width, blocks, "stargan")
        self.critic = (
            StarCritic(size, len(labels), critic_width, critic_halvings) if critic_width else None
        )
        self.needs_every_label = self.critic is None

    def settings(self) -> dict[str, Any]:
        return super().settings() | self._widths

    def context(self, picture: Tensor) -> Context:
        """The label that the picture's central square has. With no critic, every label is off."""
        if self.critic is None:
            return (picture.new_full((len(picture), len(self.labels)), -1),)
        logits = self.read(picture)
        present = F.one_hot(logits.argmax(1), len(self.labels)) if self.exclusive else logits > 0
        return (2 * present.to(picture.dtype) - 1,)

    def read(self, pictures: Tensor) -> Tensor:
        """The critic's (N, labels) logits for the central square."""
        assert self.critic is not None
        return self.critic(central_square(pictures, self.size))[1]

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        (present,) = context
        if self.exclusive and label is not None:  # a class that is named replaces the picture's own
            present = torch.where(label.amax(1, keepdim=True) > 0, -1, present)
        return self.edit(tile, present if label is None else label + (1 - label.abs()) * present)

    def edit(self, pictures: Tensor, label: Tensor) -> Tensor:
        planes = ((label + 1) / 2)[:, :, None, None].expand(-1, -1, *pictures.shape[2:])
        inputs = torch.cat([pictures, planes], dim=1)
        return self.generator(inputs.contiguous(memory_format=torch.channels_last))
