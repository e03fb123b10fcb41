"""A part of a tile, which is all that a caller wants of a network's result."""

from typing import NamedTuple

from torch import Tensor


class Box(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    def grown(self, reach: int, multiple: int, tile: Tensor) -> Box:
        """By at least `reach` on each side, to multiples, and no further than the tile goes."""
        top, left = (max(0, (each - reach) // multiple * multiple) for each in self[:2])
        bottom, right = (
            min(whole, -(-(each + reach) // multiple) * multiple)
            for each, whole in zip(self[2:], tile.shape[2:], strict=True)
        )
        return Box(top, left, bottom, right)


def part(planes: Tensor, box: Box | None, stride: int = 1, within: Box | None = None) -> Tensor:
    """Of (N, C, H, W) that cover `within`, or else the tile, with a cell every `stride` pixels."""
    if box is None:
        return planes
    corner = within[:2] if within else (0, 0)
    top, left, bottom, right = ((a - b) // stride for a, b in zip(box, 2 * corner, strict=True))
    return planes[:, :, top:bottom, left:right]
