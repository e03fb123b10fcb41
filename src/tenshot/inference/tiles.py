"""Translating at the working scale, in bounded memory."""

from itertools import product

import torch
from torch import Tensor

from tenshot.errors import TenshotError
from tenshot.networks.translator import Context, Translator

TILE = 1024
MAX_WHOLE_PIXELS = 2048**2  # for a translator that cannot be tiled


def translate_tiled(
    translator: Translator, picture: Tensor, label: Tensor | None = None, tile: int = TILE
) -> Tensor:
    """The same as `translator.whole`, holding the activations of one tile at a time."""
    height, width = picture.shape[2:]
    if not translator.tileable or height * width <= tile * tile:
        return translator.whole(picture, label)
    context = translator.context(picture)
    result = torch.empty_like(picture)
    for top, left in product(range(0, height, tile), range(0, width, tile)):
        rows, columns = slice(top, top + tile), slice(left, left + tile)
        result[:, :, rows, columns] = translate_window(
            translator, picture, context, label, rows, columns
        )
    return result


def translate_window(
    translator: Translator,
    picture: Tensor,
    context: Context,
    label: Tensor | None,
    rows: slice,
    columns: slice,
) -> Tensor:
    """One part of `translator.whole(picture)`."""
    stride, halo = translator.stride, translator.halo
    top, left = (max(0, (side.start - halo) // stride * stride) for side in (rows, columns))
    tile = picture[:, :, top : rows.stop + halo, left : columns.stop + halo]
    result = translator(translator.padded(tile), context, (top, left), label)
    result = result[:, :, : tile.shape[2], : tile.shape[3]]
    return result[
        :, :, rows.start - top : rows.stop - top, columns.start - left : columns.stop - left
    ]


def check_whole(translator: Translator, height: int, width: int) -> None:
    """Refuse a picture that a translator would have to hold at its own size, and cannot."""
    if not (translator.tileable or translator.size) and height * width > MAX_WHOLE_PIXELS:
        raise TenshotError(
            f"A picture of {width}x{height} is over the {MAX_WHOLE_PIXELS / 1e6:.1f} megapixels "
            "that this model can take; shrink it."
        )
