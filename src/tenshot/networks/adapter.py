"""The networks that `adapt` trains: from a new domain to the base's own, and back."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tenshot.networks.adain import AdaInResnet, StyleNetwork
from tenshot.networks.limits import MAX_WIDTH, require_within
from tenshot.networks.resnet import MAX_BLOCKS
from tenshot.networks.unet import Generator


class AdapterReconstructor(nn.Module):
    """`widths` holds a "resnet"'s width once for each block, or a "unet"'s four."""

    def __init__(
        self, network: str, widths: Sequence[int], style: int, styled_adapter: bool
    ) -> None:
        super().__init__()
        require_within(range(1, MAX_WIDTH + 1), *widths)
        require_within(range(1, MAX_BLOCKS + 1), len(widths))
        require_within(range(MAX_WIDTH + 1), style)
        if network not in ("resnet", "unet"):
            raise ValueError(f"Expected resnet or unet, got {network!r}")
        code = max(1, style)
        self.styled_adapter = styled_adapter
        self.style = StyleNetwork(max(1, widths[0] // 2), style) if style else None
        self.adapter, self.reconstructor = (
            AdaInResnet(widths[0], len(widths), code)
            if network == "resnet"
            else _StyledUnet(widths, code)
            for _ in range(2)
        )

    def style_of(self, pictures: Tensor) -> Tensor:
        """S(B): (N, code). Without a style network, it is the same for every picture."""
        return pictures.new_zeros(len(pictures), 1) if self.style is None else self.style(pictures)

    def adapt(self, pictures: Tensor, style: Tensor) -> Tensor:
        """F_{B→A}"""
        return self.adapter(pictures, style if self.styled_adapter else torch.zeros_like(style))

    def reconstruct(self, pictures: Tensor, style: Tensor) -> Tensor:
        """F_{A→B}"""
        return self.reconstructor(pictures, style)


class _StyledUnet(nn.Module):
    """Starts as the identity, so that the base has a face to edit from the first step."""

    def __init__(self, widths: Sequence[int], code: int) -> None:
        super().__init__()
        self.generator = Generator(widths, code, noise_channels=0)

    def forward(self, pictures: Tensor, style: Tensor) -> Tensor:
        return pictures + self.generator.conditioned(pictures, style)
