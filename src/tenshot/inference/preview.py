"""A look at what a translator does, for contact sheets."""

from collections.abc import Sequence

import torch
from torch import Tensor

from tenshot.hardware import Hardware
from tenshot.inference.tiles import translate_window
from tenshot.media.picture import Pixels, to_pixels, to_tensor
from tenshot.networks.translator import Translator

_SHOWN = 6
_SIDE = 256
_PIXELS = 2**24  # huge pictures are slow even to look over, so fewer of them are shown


def centres(pictures: Sequence[Pixels]) -> list[Pixels]:
    """The middle of the first few pictures, pixel for pixel."""
    return [picture[_centre(picture)] for picture in _shown(pictures)]


@torch.no_grad()
def translated_centres(
    translator: Translator,
    pictures: Sequence[Pixels],
    hardware: Hardware,
    label: Tensor | None = None,
) -> list[Pixels]:
    """`centres` of the translations. The pictures are at the working scale."""
    results = []
    label = None if label is None else label.to(hardware.device)
    for picture in _shown(pictures):
        tensor = hardware.send(to_tensor(picture))
        with hardware.autocast():
            context = translator.context(tensor)
            part = _centre(picture)
            window = translate_window(translator, tensor, context, label, *part, hardware)
        results.append(to_pixels(window, picture.dtype))
    return results


def _shown(pictures: Sequence[Pixels]) -> Sequence[Pixels]:
    height, width = pictures[0].shape[:2]
    return pictures[: min(_SHOWN, max(1, _PIXELS // (height * width)))]


def _centre(picture: Pixels) -> tuple[slice, slice]:
    top, left = (max(0, (side - _SIDE) // 2) for side in picture.shape[:2])
    return slice(top, top + _SIDE), slice(left, left + _SIDE)
