"""The translator that `adapt` makes (DAI2I Figure 3)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.data.view import View
from tenshot.extractors.mobilenet import Backbone
from tenshot.networks.adapter import AdapterReconstructor
from tenshot.networks.aligner import Aligner, cut_out, pasted
from tenshot.networks.limits import require_within
from tenshot.networks.unet import Generator
from tenshot.translators.contract import WHOLE, Context, Origin, Translator
from tenshot.translators.stored import Stored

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


@dataclass(frozen=True)
class Frames(Context):
    frames: Tensor | None  # the aligner's, if there is one


class Adapted(Translator[Frames]):
    """Adapter, frozen base, reconstructor. It has its base's labels.

    `bridge` and `framer` are the released tensor names of the adapter's parts and the aligner.
    """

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
        super().__init__(
            base=base.specification(),
            size=size,
            network=network,
            widths=list(widths),
            style=style,
            styled_adapter=styled_adapter,
            through_base=through_base,
            difference=difference,
            framed_size=framed_size or None,
        )
        require_within(ADAPTED_SIZES, size, framed_size or size)
        self.base, self.base_size = base.eval().requires_grad_(False), size
        self.size = framed_size or size
        self.framer = Aligner(Backbone()) if framed_size else None
        self.labels, self.exclusive = base.labels, base.exclusive
        self.needs_every_label = base.needs_every_label
        self.bridge = AdapterReconstructor(network, widths, style, styled_adapter)
        self.through_base, self.difference = through_base, difference

    @classmethod
    def from_settings(
        cls, settings: dict[str, Any], build: Callable[[Any], Stored], module: nn.Module | None
    ) -> Self:
        settings = settings | {"base": build(settings.get("base"))}
        if not isinstance(settings["base"], Translator):
            raise TypeError("A start cannot be a base")
        return cls(**settings)

    def context(self, picture: Tensor | View) -> Frames:
        return Frames(None if self.framer is None else self.framer(picture))

    def forward(
        self, tile: Tensor, context: Frames, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        seen = self.seen(tile, context)
        result = self.stages(seen, label).result
        return result if context.frames is None else pasted(result - seen, context.frames, tile)

    def seen(self, pictures: Tensor, context: Frames) -> Tensor:
        """B: the part that is edited."""
        side, frames = square_side(self.base_size), context.frames
        return pictures if frames is None else cut_out(pictures, frames, side)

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
