"""The strokes of the repainter's version 1.

A periodic texture holds strokes that run from left to right. Each pixel reads it turned to the
nearest of eight directions, so strokes are straight for a while, and meet at a stroke's edge.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.data.channels import RGB
from tenshot.data.filters import ramp, tone_steps
from tenshot.networks.flow import flow, places

SIDE = 256
REACH = 80  # of `Brushwork` and `dabbed` together
_DIRECTIONS = 8
_TONE_STEP = 0.2
_EDGE = 0.2  # a dab carries no colour across a larger step


class Marks(NamedTuple):
    """The texture as a picture's pixels read it: (N, C, H, W)."""

    grain: Tensor  # RGB, from the examples
    chance: Tensor  # two random numbers for each dab, and one for each pixel
    to_middle: Tensor  # of the pixel's dab: across and down, in pixels


class Brushwork(nn.Module):
    grain: Tensor  # (scales, 3, SIDE, SIDE)
    dabs: Tensor  # (5, SIDE, SIDE): `chance`, and then `to_middle`
    roughness: Tensor  # the contrast of the examples' marks, at the first scale

    def __init__(self, scales: int) -> None:
        super().__init__()
        self.register_buffer("grain", torch.zeros(scales, RGB, SIDE, SIDE))
        self.register_buffer("dabs", torch.zeros(5, SIDE, SIDE))
        self.register_buffer("roughness", torch.zeros(()))

    def forward(self, forms: Tensor, scale: int, origin: tuple[float, float]) -> Marks:
        """Along the contours of `forms`, whose corner lies at `origin` in the scene."""
        rows, columns = places(forms, origin)
        direction = flow(forms.detach(), rows, columns) * (_DIRECTIONS / math.pi)
        texture = torch.cat([self.grain[scale], self.dabs])[None]
        texture = torch.cat([texture, texture[:, :, :1]], dim=2)
        texture = torch.cat([texture, texture[..., :1]], dim=3).expand(forms.shape[0], -1, -1, -1)
        before = direction.floor()
        first, second = (_turned(texture, before + n, rows, columns) for n in (0, 1))
        # Between two directions the dab with the higher number lies on top, so none is a ghost.
        lead = 4 * (direction - before - 0.5) + 0.8 * (second[:, RGB] - first[:, RGB])
        return Marks(*first.lerp(second, ramp(lead, -0.3, 0.3)[:, None]).split([RGB, 3, 2], dim=1))


def dabbed(pictures: Tensor, marks: Marks, roughness: Tensor) -> Tensor:
    """The change that gives each dab one colour, a little off the picture's, and the grain."""
    height, width = (pictures.new_ones(side).cumsum(0) for side in pictures.shape[2:])
    across, down = marks.to_middle.unbind(1)
    middles = [(width - 0.5 + across) / width[-1], (height[:, None] - 0.5 + down) / height[-1]]
    grid = 2 * torch.stack(middles, dim=3) - 1
    change = F.grid_sample(pictures, grid, padding_mode="border", align_corners=False) - pictures
    change = change / (1 + (change.square().mean(1, keepdim=True) / _EDGE**2).square())
    lighter, other_hue, _ = marks.chance.split(1, dim=1)
    red, green, blue = pictures.split(1, dim=1)
    hue = torch.cat([blue - green, red - blue, green - red], dim=1)  # a turn about the grey axis
    return change + roughness * (1.1 * lighter + 0.7 * other_hue * hue + 0.6 * marks.grain)


def banded(pictures: Tensor, marks: Marks) -> Tensor:
    """The change that breaks a smooth gradient into a few tones, as mixed paints do."""
    return tone_steps(pictures + 0.06 * marks.grain, _TONE_STEP, (0.4, 0.6))


def _turned(texture: Tensor, direction: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Each direction reads another part of the texture."""
    direction = direction % _DIRECTIONS
    angle = direction * (math.pi / _DIRECTIONS)
    cos, sin = angle.cos(), angle.sin()
    along, aside = cos * columns + sin * rows, cos * rows - sin * columns
    grid = torch.stack([along + 37 * direction, aside + 91 * direction], dim=3) / SIDE
    read = F.grid_sample(texture, 2 * (grid - grid.floor()) - 1, align_corners=True)
    along, aside = read[:, -2], read[:, -1]
    to_middle = torch.stack([cos * along - sin * aside, sin * along + cos * aside], dim=1)
    return torch.cat([read[:, :-2], to_middle], dim=1)
