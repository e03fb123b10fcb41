"""The translator that `adapt` makes (DAI2I Figure 3)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.networks.backbone import Backbone
from tenshot.networks.bridge import Bridge
from tenshot.networks.framer import Framer, cut_out, pasted
from tenshot.networks.generator import Generator
from tenshot.networks.stored import require_within
from tenshot.networks.translator import WHOLE, Context, Origin, Translator

ADAPTED_SIZES = range(32, 1025)

# A pixel changes fully where the base's mean change around it, of a range of 2, is this or half the
# picture's largest, so that a faint edit is not lost. It starts to change at a share of that.
_EDITED, _START = 0.06, 0.4
_AROUND = 7
_GREY = 0.015  # the mean chroma up to which a picture is grey; from twice that, it is in colour


def square_side(size: int) -> int:
    """Of the squares that are trained on, and of what a frame is cut to."""
    return size - size % Generator.stride


class Stages(NamedTuple):
    adapted: Tensor  # Â
    edited: Tensor  # Â⁺
    result: Tensor  # B̂⁺


class Adapted(Translator):
    """Adapter, frozen base, reconstructor. It has its base's labels."""

    architecture = "adapted"
    version = 1
    stride = Generator.stride
    halo = WHOLE
    tileable = False

    size: int

    def __init__(
        self,
        base: Translator,
        size: int,
        network: str,
        widths: Sequence[int],
        style: int,
        styled_adapter: bool,
        through_base: bool,
        difference: bool,
        framed_size: int | None = None,
    ) -> None:
        """With a `framed_size`, that is the working scale, and the base sees a square of `size`."""
        super().__init__()
        require_within(ADAPTED_SIZES, size, framed_size or size)
        self.base, self.base_size = base.eval().requires_grad_(False), size
        self.size = framed_size or size
        self.framer = Framer(Backbone()) if framed_size else None
        self.labels, self.exclusive = base.labels, base.exclusive
        self.needs_every_label = base.needs_every_label
        self.bridge = Bridge(network, widths, style, styled_adapter)
        self.through_base, self.difference = through_base, difference
        self._bridge = {
            "network": network,
            "widths": list(widths),
            "style": style,
            "styled_adapter": styled_adapter,
        }

    def settings(self) -> dict[str, Any]:
        return {
            "base": self.base.blueprint(),
            "size": self.base_size,
            **self._bridge,
            "through_base": self.through_base,
            "difference": self.difference,
            "framed_size": None if self.framer is None else self.size,
        }

    def context(self, picture: Tensor) -> Context:
        return () if self.framer is None else (self.framer(picture),)

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        seen = self.seen(tile, context)
        result = self.stages(seen, label).result
        return result if self.framer is None else pasted(result - seen, context[0], tile)

    def seen(self, pictures: Tensor, context: Context) -> Tensor:
        """B: the part that is edited."""
        return cut_out(pictures, context[0], square_side(self.base_size)) if context else pictures

    def stages(self, pictures: Tensor, label: Tensor | None) -> Stages:
        style = self.bridge.style_of(pictures)
        adapted = self.bridge.adapt(pictures, style)
        edited = self.edit(adapted, label)
        plain = self.neutral(adapted)
        result = self.result(pictures, style, plain, edited)
        if self.difference:
            change = result - pictures
            # Colour that the adapter made up for a grey picture must not leak back into it.
            made_up = (1 - _colourful(pictures)) * _colourful(adapted)
            change = change.lerp(change.mean(1, keepdim=True), made_up)
            result = torch.addcmul(pictures, _edited_area(edited - plain), change)
        return Stages(adapted, edited, result)

    def edit(self, pictures: Tensor, label: Tensor | None) -> Tensor:
        """F_{A⁻→A⁺}. Gradients pass through the base's `forward`, and not its `context`."""
        context = self.base.context(pictures.detach())
        return self.base(pictures, context, (0, 0), label if self.labels else None)

    def neutral(self, pictures: Tensor) -> Tensor:
        """What the base gives if it is asked for no change: a StarGAN shifts colours even then."""
        asked = self.through_base and self.labels and not self.needs_every_label
        return self.edit(pictures, None) if asked else pictures

    def result(self, pictures: Tensor, style: Tensor, plain: Tensor, edited: Tensor) -> Tensor:
        """B̂⁺. In a difference, the reconstruction's own faults cancel."""
        if not self.difference:
            return self.bridge.reconstruct(edited, style)
        both = self.bridge.reconstruct(torch.cat([plain, edited]), torch.cat([style, style]))
        before, after = both.chunk(2)
        return pictures + after - before


def _edited_area(change: Tensor) -> Tensor:
    """(N, 1, H, W), and exactly 0 where the base changes next to nothing."""
    size = change.abs().mean(1, keepdim=True)
    around = F.avg_pool2d(size, _AROUND, 1, _AROUND // 2, count_include_pad=False)
    full = (around.amax((2, 3), keepdim=True) / 2).clamp(1e-4, _EDITED)
    return ((around / full - _START) / (1 - _START)).clamp(0, 1)


def _colourful(pictures: Tensor) -> Tensor:
    """(N, 1, 1, 1), from 0 to 1."""
    chroma = (pictures - pictures.mean(1, keepdim=True)).abs().mean((1, 2, 3), keepdim=True)
    return (chroma / _GREY - 1).clamp(0, 1)
