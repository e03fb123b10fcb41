"""Tiling one stage of a translator whose stages each need the last one's result far around."""

import math
from collections.abc import Callable
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.channels import RGB
from tenshot.networks.unet import Generator

TILE = 800  # a megapixel takes about 0.7 GB
_MARGIN = 16  # the generator was trained on crops, and takes their edge for a feature


def in_tiles(stage: Callable[[Tensor, int, int], Tensor], planes: Tensor, halo: int) -> Tensor:
    """`stage` makes RGB from a tile, and is told its top and left."""
    planes = F.pad(planes, (_MARGIN,) * 4, "replicate")
    if torch.compiler.is_exporting():
        result = stage(planes, 0, 0)
    else:
        result = torch.empty_like(planes[:, :RGB])
        for rows, columns in product(*map(_even_parts, planes.shape[2:])):
            top, left = max(0, rows.start - halo), max(0, columns.start - halo)
            made = stage(
                planes[:, :, top : rows.stop + halo, left : columns.stop + halo], top, left
            )
            inner = made[:, :, rows.start - top : rows.stop - top]
            result[:, :, rows, columns] = inner[..., columns.start - left : columns.stop - left]
    return result[:, :, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


def _even_parts(side: int) -> list[slice]:
    """As few as are no longer than a tile."""
    step = Generator.stride * math.ceil(side / math.ceil(side / TILE) / Generator.stride)
    return [slice(start, start + step) for start in range(0, side, step)]
