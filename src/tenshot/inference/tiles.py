"""Translating at the working scale, in bounded memory."""

from dataclasses import replace
from functools import cached_property
from itertools import product

import torch
from torch import Tensor

from tenshot.data.box import Box
from tenshot.data.channels import with_channels
from tenshot.data.view import View
from tenshot.errors import TenshotError
from tenshot.hardware import Hardware
from tenshot.translators.contract import Context, Origin, Translator

TILE = 512  # with its halo, and in float32, a larger one takes over a gigabyte
_BLOCK_PIXELS = 2**23
_UNTILED_PIXELS = 2**24  # for a translator that cannot be tiled


class Tiles:
    """One picture's translation, of which any rows can be asked for."""

    def __init__(
        self, translator: Translator, working: View, label: Tensor | None, hardware: Hardware
    ) -> None:
        self.translator, self.working = translator, working
        self.label, self.hardware = label, hardware
        pixels = working.height * working.width
        if not translator.tileable and pixels > _UNTILED_PIXELS:
            raise TenshotError(
                f"At this model's scale the picture is {working.width}x{working.height}, over the "
                f"{_UNTILED_PIXELS / 1e6:.0f} megapixels that it can take; cut it into parts."
            )
        self.whole = not translator.tileable or pixels <= translator.whole_pixels
        most = min(TILE, max(128, _BLOCK_PIXELS // working.width))
        self.block_rows = working.height if self.whole else most
        self.pointwise = translator.tileable and (translator.halo, translator.stride) == (0, 1)
        if self.whole:
            self.working = View.of(working.whole())

    @cached_property
    def context(self) -> Context:
        """A frame of a video that is not translated needs none."""
        translator = self.translator
        with self.hardware.autocast():
            return translator.context(
                self._taken(self.working.whole())
                if self.whole
                else self.working.then(lambda planes: with_channels(planes, translator.channels_in))
            )

    def _taken(self, planes: Tensor) -> Tensor:
        return with_channels(self.hardware.send(planes), self.translator.channels_in)

    @torch.no_grad()
    def colours(self, planes: Tensor) -> Tensor:
        """The colour stage of any of the picture's pixels, at any scale. Both are on the host."""
        with self.hardware.autocast():
            return self.translator.colours(self._taken(planes), self.context).float().cpu()

    def before(self, rows: slice) -> tuple[Tensor, int]:
        """The block of input that `after` needs for these rows, and the row at which it begins."""
        if self.whole:
            return self.working.whole(), 0
        around = self.working.around(rows, self.translator.halo)
        top = around.start // self.translator.stride * self.translator.stride
        return self.working.rows(slice(top, around.stop)), top

    @torch.no_grad()
    def after(self, block: Tensor, top: int, rows: slice, drift: Origin, strength: float) -> Tensor:
        """`rows` count from the picture's top, and `block` begins at `top`."""
        translator, send = self.translator, self.hardware.send
        stride, halo = translator.stride, translator.halo
        result = block.new_empty(1, translator.channels_out, rows.stop - rows.start, block.shape[3])
        in_one_piece = self.whole or (self.pointwise and not translator.size)
        side = max(block.shape[2:]) if in_one_piece else TILE
        with self.hardware.autocast():
            block = with_channels(send(block) if in_one_piece else block, translator.channels_in)
            context = replace(self.context, drift=drift, strength=strength)
            for row, column in product(*(range(0, whole, side) for whole in result.shape[2:])):
                part = result[:, :, row : row + side, column : column + side]
                (height, width), row = part.shape[2:], row + rows.start - top  # now in the block
                above, left = (max(0, (each - halo) // stride * stride) for each in (row, column))
                tile = send(block[:, :, above : row + height + halo, left : column + width + halo])
                box = Box(row - above, column - left, row - above + height, column - left + width)
                tile = translator.padded(tile)
                part.copy_(translator.inside(box, tile, context, (top + above, left), self.label))
        return result.clamp_(-1, 1)
