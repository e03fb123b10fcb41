"""A small classifier on frozen VGG-16 features."""

from collections.abc import Sequence

from torch import Tensor, nn

from tenshot.extractors.features import VggFeatures


class AttributeHead(nn.Module):
    """Looks for each attribute anywhere in relu4_1. Returns (N, attributes) logits."""

    def __init__(self, width: int, attributes: int) -> None:
        super().__init__()
        self.find = nn.Sequential(
            nn.Conv2d(VggFeatures.widths[-1], 2 * width, 1),
            nn.LeakyReLU(0.2),
            nn.Conv2d(2 * width, 2 * width, 3, padding=1),
            nn.LeakyReLU(0.2),
        )
        self.classify = nn.Linear(2 * width, attributes)

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        return self.classify(self.find(features[-1]).amax((2, 3))).float()
