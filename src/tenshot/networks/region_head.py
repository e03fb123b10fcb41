"""Says which region (sky, grass, animal...) each part of a picture belongs to."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.networks.backbone import Backbone
from tenshot.networks.resize import resize


class RegionHead(nn.Module):
    """A linear layer on a small frozen backbone. It stands in for DINOv2 in a saved model."""

    side = 256  # every picture is seen as a square of this many pixels

    def __init__(self, backbone: Backbone, regions: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.classify = nn.Conv2d(sum(backbone.widths), regions, 1).requires_grad_(False)

    def features(self, pictures: Tensor) -> Tensor:
        """(N, 1112, 16, 16)."""
        fine, middle, coarse = self.backbone(resize(pictures, self.side))
        coarse = F.interpolate(coarse, scale_factor=2.0, mode="bilinear")
        return torch.cat([F.avg_pool2d(fine, 2), middle, coarse], dim=1)

    def forward(self, pictures: Tensor) -> Tensor:
        """Logits, (N, regions, 16, 16)."""
        return self.classify(self.features(pictures)).float()


def regions_at(logits: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Soft region maps on a grid whose positions run from 0 to 1 across the whole picture."""
    maps = (
        _interpolation(rows, logits.shape[2]) @ logits @ _interpolation(columns, logits.shape[3]).T
    )
    return maps.softmax(1).contiguous(memory_format=torch.channels_last)


def _interpolation(positions: Tensor, cells: int) -> Tensor:
    """(positions, cells): the weights of linear interpolation between cell centres."""
    index = (positions * cells - 0.5).clamp(0, cells - 1)
    return F.relu(1 - (index[:, None] - torch.arange(cells, device=positions.device)).abs())
