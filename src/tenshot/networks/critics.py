"""The `fast` recipe's critics: small patch heads on pixels and on frozen VGG-16 features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from tenshot.networks.extractors import VggFeatures

_POWER_ITERATIONS = 15


class Critics(nn.Module):
    """Each head judges a patch against the real patches of the same region."""

    strides = (8, 4, 4, 8)  # of each head's logits

    def __init__(self, width: int, regions: int) -> None:
        super().__init__()
        fine, middle, coarse = VggFeatures.widths
        scores = 1 + regions  # one for all regions, and one more for each
        self.heads = nn.ModuleList(
            [
                _head((3, 32, 4), (32, width, 4), (width, width, 4), (width, scores, 3)),
                _head((fine, width, 1), (width, width, 4), (width, scores, 3)),
                _head((middle, width, 1), (width, width, 3), (width, scores, 3)),
                _head((coarse, 2 * width, 1), (2 * width, width, 3), (width, scores, 1)),
            ]
        )

    def forward(
        self, pictures: Tensor, features: Sequence[Tensor], regions: Sequence[Tensor]
    ) -> list[Tensor]:
        """`regions` holds the maps at each head's stride. Returns each head's (N, 1, h, w)."""
        logits = []
        for head, seen, maps in zip(self.heads, (2 * pictures, *features), regions, strict=True):
            scores = head(seen).float()
            logits.append(scores[:, :1] + (scores[:, 1:] * maps).sum(1, keepdim=True))
        return logits

    @torch.no_grad()
    def settle(self) -> None:
        """Estimate the spectral norms afresh, for weights that were set from outside."""
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                for _ in range(_POWER_ITERATIONS):
                    _ = layer.weight  # each use in training mode is one iteration


def _head(*layers: tuple[int, int, int]) -> nn.Module:
    """From (input width, output width, kernel). A kernel of 4 halves the size."""
    modules: list[nn.Module] = []
    for inputs, outputs, kernel in layers:
        convolution = nn.Conv2d(inputs, outputs, kernel, 2 if kernel == 4 else 1, (kernel - 1) // 2)
        modules += [spectral_norm(convolution), nn.LeakyReLU(0.2, inplace=True)]
    return nn.Sequential(*modules[:-1])
