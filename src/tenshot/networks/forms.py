"""A repainter's generator, which moves colours and forms towards the painter's."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tenshot.data.channels import RGB
from tenshot.data.filters import ramp
from tenshot.networks.unet import Generator

_WIDTH = 16
_STROKES = 8  # brings their contrast near a picture's
_MOST = 0.4
_CALM, _BUSY = 0.015, 0.07


class FormsGenerator(nn.Module):
    """From (N, 7, H, W), which are a guide, its strokes and its busyness, to a change.

    That is zero until it is trained. Where the picture is calm, as in a sky, the U-Net would
    blotch, so there only a pixel's own values count.
    """

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.unet = Generator(widths, 1, RGB)
        for layer in self.unet.modules():
            if isinstance(layer, nn.Conv2d) and layer.kernel_size != (1, 1):
                layer.padding_mode = "replicate"  # from zeros it learns stripes along a frame
        self.hidden, self.colours = nn.Conv2d(2 * RGB, _WIDTH, 1), nn.Conv2d(_WIDTH, RGB, 1)
        for weight in self.colours.parameters():
            nn.init.zeros_(weight)

    def forward(self, planes: Tensor) -> Tensor:
        guide, strokes, busy = planes.split(RGB, dim=1)
        strokes = _STROKES * strokes
        forms = self.unet.conditioned(guide, torch.ones_like(busy[:, :, 0, 0]), strokes)
        colours = self.colours(self.hidden(torch.cat([2 * guide, strokes], dim=1)).tanh())
        return _MOST * ((colours + ramp(busy, _CALM, _BUSY) * forms) / _MOST).tanh()
