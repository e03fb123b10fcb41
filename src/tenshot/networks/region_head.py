"""Says which region (sky, grass, animal...) each part of a picture belongs to."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.data.resize import resize
from tenshot.extractors.mobilenet import Backbone
from tenshot.hardware import laid_out

_NEAR = 0.06  # of the picture's side
_ALIKE = 0.15  # in RGB from -1 to 1


class RegionHead(nn.Module):
    """A linear layer on a small frozen backbone. It stands in for DINOv2 in a saved model."""

    def __init__(self, backbone: Backbone, regions: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.classify = nn.Conv2d(sum(backbone.widths), regions, 1).requires_grad_(False)

    def forward(self, pictures: Tensor) -> Tensor:
        """Each region's share of each cell, (N, regions, 64, 64)."""
        square = resize(pictures, Backbone.side)
        logits = self.classify(self.backbone.cells(square)).float()
        with torch.autocast(pictures.device.type, enabled=False):
            return _snapped_to_edges(resize(logits, 2 * logits.shape[2]).softmax(1), square)


def equal_shares(regions: int) -> Tensor:
    """The maps of any picture, for a translator with no region head."""
    return torch.full((1, regions, 64, 64), 1 / regions)


def regions_at(maps: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Sample region maps on a grid whose positions run from 0 to 1 across the whole picture."""
    down, across = _interpolation(rows, maps.shape[2]), _interpolation(columns, maps.shape[3])
    return laid_out(down @ maps @ across.T)


def _snapped_to_edges(maps: Tensor, square: Tensor) -> Tensor:
    """Joint bilateral upsampling: each cell averages the cells that are near in place and colour.

    The backbone's cells are 16 px wide, which would leave a halo around every object.
    """

    def described(side: int) -> Tensor:  # (N, 1, side², 5)
        colours = F.avg_pool2d(square, square.shape[2] // side)
        axis = (torch.arange(side, device=square.device) + 0.5) / side - 0.5
        places = torch.stack(torch.meshgrid(axis, axis, indexing="ij"))
        places = places.expand(square.shape[0], -1, -1, -1)
        return torch.cat([places / _NEAR, colours / _ALIKE], dim=1).flatten(2).mT[:, None]

    # A Gaussian in |q - k| is attention with the scores q·k - |k|²/2. Padding both to the
    # usual number of regions, 8, lets PyTorch use its fused kernel.
    side = 2 * maps.shape[2]
    queries, keys = described(side), described(maps.shape[2])
    queries = F.pad(F.pad(queries, (0, 1), value=1.0), (0, 2))
    keys = F.pad(torch.cat([keys, -keys.square().sum(3, keepdim=True) / 2], dim=3), (0, 2))
    values = maps.flatten(2).mT[:, None].contiguous()
    mixed = F.scaled_dot_product_attention(queries.contiguous(), keys.contiguous(), values, scale=1)
    mixed = F.normalize(mixed.square(), p=1, dim=3)  # decisive again after the averaging
    return mixed[:, 0].mT.unflatten(2, (side, side))


def _interpolation(positions: Tensor, cells: int) -> Tensor:
    """(positions, cells): the weights of linear interpolation between cell centres."""
    index = (positions * cells - 0.5).clamp(0, cells - 1)
    return F.relu(1 - (index[:, None] - torch.arange(cells, device=positions.device)).abs())
