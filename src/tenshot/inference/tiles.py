"""Translating at the working scale, in bounded memory."""

from itertools import product

import torch
from torch import Tensor

from tenshot.errors import TenshotError
from tenshot.hardware import Hardware
from tenshot.networks.translator import Context, Origin, Translator
from tenshot.networks.view import View

TILE = 512  # with its halo, and in float32, a larger one takes over a gigabyte
_BAND_PIXELS = 2**23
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
        self.band = (
            working.height if self.whole else min(TILE, max(128, _BAND_PIXELS // working.width))
        )
        with hardware.autocast():
            self.context = None if self.whole else translator.survey(working, hardware.send)

    def before(self, rows: slice) -> tuple[Tensor, int]:
        """The input that `after` needs for these rows, and the row at which it begins."""
        if self.whole:
            return self.working.whole(), 0
        around = self.working.around(rows, self.translator.halo)
        top = around.start // self.translator.stride * self.translator.stride
        return self.working.rows(slice(top, around.stop)), top

    def after(self, band: Tensor, top: int, rows: slice, drift: Origin = (0, 0)) -> Tensor:
        """`rows` count from the picture's top, and `band` begins at `top`."""
        translator, send = self.translator, self.hardware.send
        result = band.new_empty(1, 3, rows.stop - rows.start, band.shape[3])
        side = max(band.shape[2:]) if self.whole else TILE
        with self.hardware.autocast():
            band = send(band) if self.whole else band
            context = translator.context(band) if self.context is None else self.context
            context = translator.drifted(context, drift)
            for row, left in product(*(range(0, whole, side) for whole in result.shape[2:])):
                part = result[:, :, row : row + side, left : left + side]
                first = rows.start - top + row
                window = slice(first, first + part.shape[2]), slice(left, left + side)
                part.copy_(
                    translate_window(
                        translator, band, context, self.label, *window, self.hardware, top
                    )
                )
        return result.clamp_(-1, 1)


@torch.no_grad()
def translate_window(
    translator: Translator,
    band: Tensor,
    context: Context,
    label: Tensor | None,
    rows: slice,
    columns: slice,
    hardware: Hardware,
    above: int = 0,
) -> Tensor:
    """One part of a band of the picture, which has that many rows `above` it."""
    stride, halo = translator.stride, translator.halo
    top, left = (max(0, (side.start - halo) // stride * stride) for side in (rows, columns))
    tile = hardware.send(band[:, :, top : rows.stop + halo, left : columns.stop + halo])
    result = translator(translator.padded(tile), context, (above + top, left), label)
    result = result[:, :, : tile.shape[2], : tile.shape[3]]
    return result[
        :, :, rows.start - top : rows.stop - top, columns.start - left : columns.stop - left
    ]
