"""StarGAN's generator (Choi et al., 2018), which the `paper` recipe of `train` uses."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.resize import central_square
from tenshot.data.view import View
from tenshot.hardware import laid_out
from tenshot.networks.discriminators.stargan import StarDiscriminator
from tenshot.networks.resnet import ResnetGenerator
from tenshot.translators.contract import WHOLE, Context, Origin
from tenshot.translators.labelled import Labelled


@dataclass(frozen=True)
class OwnLabel(Context):
    present: Tensor  # (N, labels), of 1 and -1


class StarGan(Labelled[OwnLabel]):
    """The generator needs every label, so the discriminator stays, to read those not given."""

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
        """A `critic_width` of 0 leaves the discriminator out."""
        sizes = {"critic_width": critic_width, "critic_halvings": critic_halvings}
        super().__init__(size, labels, exclusive, width=width, blocks=blocks, **sizes)
        inputs = self.channels_in + len(labels)
        self.generator = ResnetGenerator(inputs, self.channels_out, width, blocks, "stargan")
        self.critic = (
            StarDiscriminator(size, len(labels), critic_width, critic_halvings)
            if critic_width
            else None
        )
        self.needs_every_label = self.critic is None

    def context(self, picture: Tensor | View) -> OwnLabel:
        """The label of the picture's central square. With no discriminator, every label is off."""
        assert isinstance(picture, Tensor)  # it is never tiled
        if self.critic is None:
            return OwnLabel(picture.new_full((len(picture), len(self.labels)), -1))
        logits = self.read(picture)
        present = F.one_hot(logits.argmax(1), len(self.labels)) if self.exclusive else logits > 0
        return OwnLabel(2 * present.to(picture.dtype) - 1)

    def read(self, pictures: Tensor) -> Tensor:
        """The discriminator's (N, labels) logits for the central square."""
        assert self.critic is not None
        return self.critic(central_square(pictures, self.size))[1]

    def forward(
        self, tile: Tensor, context: OwnLabel, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        present = context.present
        if self.exclusive and label is not None:  # a class that is named replaces the picture's own
            present = torch.where(label.amax(1, keepdim=True) > 0, -1, present)
        return self.edit(tile, present if label is None else label + (1 - label.abs()) * present)

    def edit(self, pictures: Tensor, label: Tensor) -> Tensor:
        planes = ((label + 1) / 2)[:, :, None, None].expand(-1, -1, *pictures.shape[2:])
        inputs = torch.cat([pictures, planes], dim=1)
        return self.generator(laid_out(inputs))
