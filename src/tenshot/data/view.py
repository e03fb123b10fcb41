"""A picture that may be too large to hold as floats."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.resize import keys_kernel, resize

_STRIP_PIXELS = 2**17  # so that a strip's planes stay in the processor's cache
_LEAST_ROWS = 32
_KERNELS = {"bilinear": (1, lambda x: F.relu(1 - x.abs())), "bicubic": (2, keys_kernel)}


@dataclass(frozen=True)
class View:
    """Makes rows when they are asked for, as (1, C, rows, width) on the host."""

    rows: Callable[[slice], Tensor]  # takes a slice that lies within the picture
    height: int
    width: int

    @classmethod
    def of(cls, planes: Tensor, top: int = 0, height: int | None = None) -> View:
        """`planes` are a whole picture, or the rows from `top` of one of that `height`."""
        height = height or planes.shape[2]
        return cls(
            lambda rows: planes[:, :, rows.start - top : rows.stop - top], height, planes.shape[3]
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def strip_rows(self) -> int:
        return max(_LEAST_ROWS, _STRIP_PIXELS // self.width)

    def whole(self) -> Tensor:
        return self.rows(slice(0, self.height))

    def around(self, rows: slice, margin: int) -> slice:
        return slice(max(0, rows.start - margin), min(self.height, rows.stop + margin))

    def strips(self, rows: slice) -> Iterator[slice]:
        step = self.strip_rows
        return (
            slice(top, min(top + step, rows.stop)) for top in range(rows.start, rows.stop, step)
        )

    def then(self, function: Callable[[Tensor], Tensor]) -> View:
        return View(lambda rows: function(self.rows(rows)), self.height, self.width)

    def resized(self, height: int, width: int, mode: str = "bicubic") -> View:
        """What `resize` gives of the whole picture."""
        if (height, width) == self.shape:
            return self
        support, kernel = _KERNELS[mode]
        ratio = self.height / height
        spacing = max(1, ratio)

        def across(planes: Tensor) -> Tensor:
            fits = planes.shape[3] == width
            return planes if fits else resize(planes, (planes.shape[2], width), mode)

        def rows(wanted: slice) -> Tensor:
            centres = (torch.arange(wanted.start, wanted.stop, dtype=torch.float64) + 0.5) * ratio
            span = self.around(slice(int(centres[0]), int(centres[-1])), int(support * spacing) + 2)
            # Down the picture as a matrix product, which is far quicker than PyTorch's resize.
            # That does the other way, where there are fewer rows.
            parts, totals = [], torch.zeros(len(centres), 1)
            for strip in self.strips(span):
                bounds = centres.new_tensor([strip.start, strip.stop])
                bounds += centres.new_tensor([-1, 1]) * support * spacing
                reached = slice(*torch.searchsorted(centres, bounds).tolist())
                offsets = centres[reached, None] - torch.arange(strip.start, strip.stop) - 0.5
                parts.append((strip, reached, weights := kernel(offsets / spacing).float()))
                totals[reached] += weights.sum(1, keepdim=True)
            result: Tensor | None = None
            for strip, reached, weights in parts:
                planes = across(self.rows(strip)) if ratio < 1 else self.rows(strip)
                share = weights / totals[reached] @ planes
                if len(parts) == 1:
                    return across(share)
                if result is None:
                    result = share.new_zeros(1, share.shape[1], len(centres), share.shape[3])
                result[:, :, reached] += share
            assert result is not None
            return across(result)

        return View(rows, height, width)
