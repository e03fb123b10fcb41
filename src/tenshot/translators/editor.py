"""The translator that the `fast` recipe of `train` makes."""

from collections.abc import Sequence

import torch
from torch import Tensor

from tenshot.networks.limits import MAX_WIDTH, require_within
from tenshot.networks.unet import Generator, label_code
from tenshot.translators.contract import Context, Origin
from tenshot.translators.labelled import Labelled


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
        super().__init__(size, labels, exclusive, widths=list(widths))
        require_within(range(1, MAX_WIDTH + 1), *widths)
        self.generator = Generator(widths, 2 * len(labels), noise_channels=0)

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        return tile if label is None else self.edit(tile, label.expand(len(tile), -1))

    def edit(self, pictures: Tensor, label: Tensor) -> Tensor:
        change = self.generator.conditioned(pictures, label_code(label, self.exclusive))
        return torch.addcmul(pictures, label.abs().amax(1)[:, None, None, None], change)
