"""What is left of a picture for a painter to work from. Paintings and photos get the same."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.filters import ramp, slopes, smoothed_within_edges, spread

_GAPS = (1, 2, 2)
_CONTRAST = 0.15
_MOST_KEPT = 0.8


class Abstraction(NamedTuple):
    """(N, C, H, W) at a repainter's first scale."""

    flat: Tensor
    kept: Tensor  # the share of the detail that is not abstracted
    guide: Tensor  # `flat` with that detail
    busy: Tensor  # the contrast of all detail nearby, to which a lone speck adds little
    face: Tensor
    skin: Tensor  # `face`, as far as its cheeks

    @classmethod
    def of(cls, picture: Tensor, amount: float = 1) -> Abstraction:
        """A lower `amount` abstracts less, so fainter strokes lie on the picture's own forms."""
        flat = flattened(picture)
        kept, face = importance(picture, flat).split(1, dim=1)
        kept, skin = 1 - amount * (1 - kept), (3 * spread(face, 2, 4)).clamp(max=1)
        # So much of that colour is stone or sand, or a face so large that it needs less care.
        care = 1 - ramp(spread(_skin(flat), 4, 8, 16, 32), 0.6, 0.85) / 3
        busy = 1.3 * spread((picture - flat).abs().mean(1, keepdim=True), 1, 2, 4)
        return cls(flat, kept, flat.lerp(picture, kept), busy, care * face, care * skin)


def flattened(pictures: Tensor) -> Tensor:
    """Without marks of under about 8 px, but with the edges of larger shapes.

    This is the rolling guidance filter (Zhang et al., 2014).
    """
    flat, soft = spread(pictures, *_GAPS), spread(pictures, 1)
    for _ in range(2):
        flat = smoothed_within_edges(soft, flat, (*_GAPS, 1), _CONTRAST)
    return flat


def importance(pictures: Tensor, flat: Tensor) -> Tensor:
    """(N, 2, H, W): the share of the detail that is kept, and how far a face may be there.

    Detail is kept on strong edges, and on marks that stand out from what is around them, as eyes
    and letters do and leaves do not. On skin fainter marks count, and several make a face.
    """
    energy = (pictures - flat).square().mean(1, keepdim=True) + 1e-6
    near, far = spread(energy, 1, 1).sqrt(), spread(energy, 1, 2, 4, 8).sqrt()
    skin = _skin(flat)
    marks = ramp(near / (far + 0.05 - 0.035 * skin), 0.7, 1.2)
    down, across = slopes(flat)
    edges = ramp((down.square() + across.square()).mean(1, keepdim=True), 0.005, 0.04)
    kept = _MOST_KEPT * spread(torch.maximum(marks, edges), 1)
    face = ramp(spread(marks * skin, 1, 2, 4), 0.05, 0.25) * spread(skin, 1)
    return torch.cat([kept, face], dim=1).detach()


def _skin(colours: Tensor) -> Tensor:
    """By the ratios of the channels, which light and dark skin share."""
    red, green, blue = (colours.clamp(-1, 1) + 1.04).split(1, dim=1)
    warm, yellow = red / green, green / blue
    inside = ramp(warm, 1.05, 1.15) * ramp(warm, 2, 1.7)
    return inside * ramp(yellow, 0.95, 1.05) * ramp(yellow, 1.7, 1.4)


def halved(pictures: Tensor) -> Tensor:
    return F.avg_pool2d(pictures, 2)


def carried_up(pictures: Tensor) -> Tensor:
    """At twice the size, and a little softer, so that their finest marks are painted anew."""
    return F.interpolate(pictures.lerp(spread(pictures, 1), 0.5), scale_factor=2.0, mode="bicubic")
