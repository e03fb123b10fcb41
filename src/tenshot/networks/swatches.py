"""A painter's own strokes, laid along a picture's forms.

A swatch is a small piece of a painting, less its colour, turned so that its strokes run from left
to right. Each place in a picture reads the swatch that suits it, turned along the flow there.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.data.channels import RGB
from tenshot.data.filters import spread
from tenshot.networks.abstraction import Abstraction
from tenshot.networks.flow import flow, places

SIDE = 42  # like every length here, in pixels of a repainter's first scale
_DIRECTIONS = 8
_COLOUR, _CONTRAST = 14.0, 3.0  # what a mismatch costs a swatch, where chance gives about 1
_SKIN = 12.0  # what contrast costs it on a face
_BLEND = 0.3  # a swatch that is within this of the best one shows too


class Swatches(nn.Module):
    marks: Tensor  # (K, 3, SIDE x zoom, SIDE x zoom), each periodic
    colours: Tensor  # (K, 3), from which they were cut
    contrasts: Tensor  # (K,), as they were cut

    def __init__(self, count: int, zoom: int) -> None:
        super().__init__()
        self.register_buffer("marks", torch.zeros(count, RGB, SIDE * zoom, SIDE * zoom))
        self.register_buffer("colours", torch.zeros(count, RGB))
        self.register_buffer("contrasts", torch.zeros(count))

    def forward(
        self, picture: Tensor, seen: Abstraction, origin: tuple[float, float], zoom: int
    ) -> Tensor:
        """The change that strokes make, at `zoom` times the size of a picture and its abstraction.

        Their corner lies at `origin` in the scene, to which the strokes are fixed.
        """
        rows, columns = places(picture, origin)
        kinds = torch.arange(len(self.marks), device=picture.device)[:, None, None].float()
        # Each swatch has directions of its own, and gives way to another between two of them.
        offsets = kinds * 0.382 % 1
        turns = flow(picture, rows, columns)[:, None] * (_DIRECTIONS / math.pi) + offsets
        nearest = turns.round()
        scores = self._suitability(seen) + _chance(kinds, rows, columns)
        scores = scores - 0.1 / (1.0001 - 4 * (turns - nearest).square())
        best, kind = scores.topk(3, dim=1)
        # No weight jumps where two swatches change places, so video does not flicker there.
        weights = (best[:, :2] - torch.maximum(best[:, 2:], best[:, :1] - _BLEND)).clamp(min=0)
        weights = weights / (weights.square().sum(1, keepdim=True) + 1e-4).sqrt()
        turn = ((nearest - offsets) % _DIRECTIONS).gather(1, kind[:, :2])
        planes = torch.stack([weights, kind[:, :2].float(), turn], dim=2)
        marks = F.avg_pool2d(self.marks, self.marks.shape[2] // (SIDE * zoom))
        atlas = F.pad(marks, (0, 1, 0, 1), "circular").transpose(0, 1).flatten(1, 2)[None]
        first, second = (self._read(atlas, each, origin, zoom) for each in planes.unbind(1))
        return first + second

    def _suitability(self, seen: Abstraction) -> Tensor:
        """(N, K, H, W): high for a swatch of that colour, which is as busy as the picture is."""
        gaps = (spread(seen.flat, 1)[:, None] - self.colours[:, :, None, None]).square().mean(2)
        ratios = (seen.busy + 0.04) / (self.contrasts[:, None, None] / 2 + 0.02)
        on_skin = seen.skin * (self.contrasts[:, None, None] + 0.01).log()
        return -_COLOUR * (gaps + 1e-3).sqrt() - _CONTRAST * ratios.log().abs() - _SKIN * on_skin

    def _read(
        self, atlas: Tensor, planes: Tensor, origin: tuple[float, float], zoom: int
    ) -> Tensor:
        """`atlas` has the swatches one below another.

        `planes` hold each place's weight, swatch and direction.
        """
        side = SIDE * zoom
        weight, kind, turn = planes.unbind(1)
        angle = turn * (math.pi / _DIRECTIONS)
        planes = torch.stack([weight, kind, angle.cos(), angle.sin()], dim=1)
        planes = F.interpolate(planes, scale_factor=float(zoom))
        rows, columns = (x / zoom for x in places(planes, (origin[0] * zoom, origin[1] * zoom)))
        # Bent, so that a swatch's repeats lie on no grid.
        rows, columns = rows + _bend(columns), columns + _bend(rows + 70)
        weight, kind, cos, sin = planes.unbind(1)
        along, aside = (cos * columns + sin * rows) / SIDE, (cos * rows - sin * columns) / SIDE
        aside = ((aside - aside.floor()) * side + kind * (side + 1)) / (atlas.shape[2] - 1)
        grid = 2 * torch.stack([along - along.floor(), aside], dim=3) - 1
        atlas = atlas.expand(planes.shape[0], -1, -1, -1)
        return weight[:, None] * F.grid_sample(atlas, grid, align_corners=True)


def _chance(kinds: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """(K, H, W): a smooth wave for each swatch."""
    down, across = rows / (13 + kinds) + 2.4 * kinds, columns / (29 - kinds) + 4.1 * kinds
    return 2 * down.sin() * across.sin() + 0.7 * ((1.7 * down).cos() + (1.3 * across).cos())


def _bend(places: Tensor) -> Tensor:
    return 5 * torch.sin(places / 43) + 2 * torch.sin(places / 19)
