"""Cutting swatches from paintings, where they have even strokes and show no thing."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.channels import RGB
from tenshot.data.filters import slopes, softened, spread
from tenshot.data.resize import resize
from tenshot.io.picture import Pixels, to_tensor
from tenshot.networks.abstraction import flattened
from tenshot.networks.flow import contours
from tenshot.networks.swatches import SIDE, Swatches

_OVERLAP = 6  # that is folded over, to make a swatch periodic
_CUT = SIDE + _OVERLAP
_CANDIDATES = 150  # in each painting
_SHARPENING = -0.125  # makes up for turning them twice, each time between pixels
_SURPLUS = 1.25  # more are cut than are kept, so that a painting can go without


def cut_swatches(
    swatches: Swatches, paintings: Sequence[Pixels], random: np.random.Generator
) -> None:
    count, zoom = len(swatches.marks), swatches.marks.shape[2] // SIDE
    wanted = math.ceil(_SURPLUS * count)
    each = math.ceil(wanted / len(paintings))
    found = [_best_of(to_tensor(x), each, zoom, random) for x in paintings[:wanted]]
    scores, marks, colours = map(torch.cat, zip(*found, strict=True))
    best = scores.topk(count).indices
    marks = marks[best] - marks[best].mean((2, 3), keepdim=True)
    contrasts = marks.std((1, 2, 3))
    # Halfway to one contrast, so that a picture is no patchwork.
    marks *= ((contrasts.median() + 1e-3) / (contrasts + 1e-3)).sqrt()[:, None, None, None]
    marks = softened(marks, _SHARPENING)
    swatches.marks.copy_(_periodic(marks, _OVERLAP * zoom).half())  # as a model file holds them
    swatches.colours.copy_(colours[best])
    swatches.contrasts.copy_(contrasts)


def _best_of(
    painting: Tensor, count: int, zoom: int, random: np.random.Generator
) -> tuple[Tensor, Tensor, Tensor]:
    """The scores, marks and colours of pieces of one painting that lie apart."""
    small = F.avg_pool2d(painting, zoom, ceil_mode=True)
    flat = flattened(small)
    size = torch.tensor(flat.shape[2:])
    free = (size - 1.1 * _CUT).clamp(min=0)
    centres = size / 2 + free * torch.tensor(random.uniform(-0.5, 0.5, (_CANDIDATES, 2))).float()
    marks = small - flat
    cos, sin = contours(_pieces(marks, centres / size, torch.zeros(_CANDIDATES))).mean((2, 3)).T
    angles = torch.atan2(sin, cos) / 2
    marks, flats = _pieces(torch.cat([marks, flat], dim=1), centres / size, angles).split(RGB, 1)
    scores, chosen, ranks = _evenness(marks, flats), [], []
    for _ in range(count):
        chosen.append(best := int(scores.argmax()))
        ranks.append(scores[best])
        scores = scores - 9 * ((centres - centres[best]).norm(dim=1) < 0.7 * _CUT)
    whole = painting - resize(flat, (painting.shape[2], painting.shape[3]), "bicubic")
    marks = _pieces(whole, centres[chosen] / size, angles[chosen], zoom, "bicubic")
    return torch.stack(ranks), marks, flats[chosen].mean((2, 3))


def _pieces(
    planes: Tensor, centres: Tensor, angles: Tensor, zoom: int = 1, mode: str = "bilinear"
) -> Tensor:
    """Turned squares. `centres` (N, 2) are shares of the height and the width."""
    cos, sin = angles.cos(), angles.sin()
    turn = torch.stack([cos, -sin, sin, cos], dim=1).view(-1, 2, 2)
    turn = turn * _CUT * zoom / torch.tensor(planes.shape[:1:-1])[:, None]
    pose = torch.cat([turn, 2 * centres.flip(1)[:, :, None] - 1], dim=2)
    grid = F.affine_grid(pose, [len(pose), 1, _CUT * zoom, _CUT * zoom], align_corners=False)
    planes = planes.expand(len(pose), -1, -1, -1)
    return F.grid_sample(planes, grid, mode, "reflection", align_corners=False)


def _evenness(marks: Tensor, flats: Tensor) -> Tensor:
    """High for parallel strokes all over one colour; low for outlines, specks and things."""
    down, across = (each.square().mean((1, 2, 3)) for each in slopes(spread(marks, 1)))
    energy = marks.square().mean(1) + 1e-8
    kurtosis = energy.square().mean((1, 2)) / energy.mean((1, 2)).square()
    parallel = (down - across) / (down + across + 1e-6)
    return parallel - 0.8 * kurtosis.log() - 5 * flats.std((2, 3)).mean(1)


def _periodic(marks: Tensor, overlap: int) -> Tensor:
    """Each end fades into the start, with the same contrast throughout."""
    fade = (torch.arange(overlap) + 0.5) / overlap * math.pi / 2
    for _ in range(2):
        start, middle, end = marks.split([overlap, marks.shape[3] - 2 * overlap, overlap], dim=3)
        marks = torch.cat([start * fade.sin() + end * fade.cos(), middle], dim=3).mT
    return marks
