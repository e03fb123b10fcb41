"""Finding the square of a picture that is framed as a base's own pictures were.

A base that saw only aligned faces draws a smile where their mouths were, whatever it is shown.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.data.resize import keys_kernel
from tenshot.extractors.mobilenet import Backbone
from tenshot.hardware import laid_out

GRID = 16  # cells a side
_SHARPNESS = 100  # frames that score within about 1% of the best are averaged
_FEATHER = 0.06  # of a frame's side, over which a change fades in


class Aligner(nn.Module):
    """A frame is (N, 3): its centre's row and column, and its side, in pixels.

    A linear layer on a small frozen backbone stands in for DINOv2, and says what each cell shows.
    """

    width = 32

    template: Tensor  # (width, GRID, GRID): what the base's own pictures show in each cell

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone
        self.describe = nn.Conv2d(sum(backbone.widths), self.width, 1).requires_grad_(False)
        self.register_buffer("template", torch.zeros(self.width, GRID, GRID))

    def forward(self, pictures: Tensor) -> Tensor:
        return self.frames(self.backbone.cells(letterboxed(pictures)), pictures)

    def frames(self, features: Tensor, pictures: Tensor) -> Tensor:
        """From the backbone's features of the `letterboxed` pictures."""
        cells = self.describe(features).float()
        whole = whole_frame(pictures)
        with torch.autocast(pictures.device.type, enabled=False):
            shares = best_frames(cells, self.template)
        return torch.cat(
            [whole[:, :2] + shares[:, :2] * whole[:, 2:], shares[:, 2:] * whole[:, 2:]], 1
        )


def whole_frame(pictures: Tensor) -> Tensor:
    """(1, 3): the smallest frame that holds all of the picture."""
    height, width = (pictures.new_ones(side).sum() for side in pictures.shape[2:])  # exportable
    return torch.stack([height / 2, width / 2, height.maximum(width)])[None]


def letterboxed(pictures: Tensor) -> Tensor:
    """The whole picture, undistorted, in the square that the backbone takes."""
    return cut_out(pictures, whole_frame(pictures), Backbone.side)


def best_frames(cells: Tensor, template: Tensor) -> Tensor:
    """Where the template fits (N, width, GRID, GRID): from the middle, as shares of the side."""
    device = cells.device
    sides = torch.logspace(-0.55, 0.1, 22, device=device)
    centres = torch.linspace(-0.35, 0.35, 36, device=device)
    index = torch.arange(GRID, device=device)
    # (sides, centres, template cells, cells): the weights with which each falls on each
    places = 0.5 + centres[:, None] + sides[:, None, None] * ((index + 0.5) / GRID - 0.5)
    weights = F.relu(1 - (places[..., None] * GRID - 0.5 - index).abs()).flatten(2)
    likeness = torch.einsum("kij,nkab->niajb", template, cells).reshape(-1, 1, GRID**2, GRID**2)
    scores = (weights @ likeness @ weights.mT).flatten(1)  # of each side, row and column
    chosen = (_SHARPNESS * scores / scores.amax(1, keepdim=True).clamp(min=1e-6)).softmax(1)
    return (chosen @ torch.cartesian_prod(sides, centres, centres)).roll(-1, 1)


def cut_out(pictures: Tensor, frames: Tensor, side: int) -> Tensor:
    """(N, 3, side, side). Beyond the picture, its edge is repeated."""
    with torch.autocast(pictures.device.type, enabled=False):
        along = (torch.arange(side, device=pictures.device) + 0.5) / side - 0.5
        down, across = (
            _bicubic(frames[:, [axis]] + frames[:, 2:] * along, extent, frames[:, 2:] / side)
            for axis, extent in enumerate(pictures.shape[2:])
        )
        return laid_out((down @ pictures @ across.mT).clamp(-1, 1))


def pasted(change: Tensor, frames: Tensor, pictures: Tensor) -> Tensor:
    """The pictures, plus a change to what `cut_out` gave. Outside the frames they are untouched."""
    side, weights = change.shape[2], []
    with torch.autocast(pictures.device.type, enabled=False):
        for axis, extent in enumerate(pictures.shape[2:]):
            pixels = torch.arange(extent, device=pictures.device) + 0.5
            along = (pixels - frames[:, [axis]]) / frames[:, 2:]  # from -0.5 to 0.5 inside
            inside = ((0.5 - along.abs()) / _FEATHER).clamp(0, 1)[:, None, :, None]
            weights.append(inside * _bicubic((along + 0.5) * side, side, side / frames[:, 2:]))
        return pictures + weights[0] @ change @ weights[1].mT


def _bicubic(positions: Tensor, pixels: int, spacing: Tensor) -> Tensor:
    """(N, 1, positions, pixels): Keys' kernel, widened so that sparse positions do not alias."""
    centres = torch.arange(pixels, device=positions.device) + 0.5
    offsets = positions.clamp(0.5, pixels - 0.5)[:, :, None] - centres
    weights = keys_kernel(offsets / spacing.clamp(min=1)[:, :, None])
    return (weights / weights.sum(2, keepdim=True))[:, None]
