"""From a picture's values to its result's: levels, channels, scale and tiles."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from tenshot.errors import TenshotError
from tenshot.hardware import Hardware
from tenshot.inference.scale import changed, changes, luma
from tenshot.inference.steady import Steady
from tenshot.inference.tiles import Tiles
from tenshot.media.domain import Domain, Levels, from_planes, to_planes
from tenshot.media.gaps import filled, visible
from tenshot.media.page import Strips
from tenshot.media.picture import (
    FLOAT,
    UINT8,
    UINT16,
    Depth,
    Pixels,
    Rows,
    at_depth,
    size_at,
    split_alpha,
    white,
)
from tenshot.networks.translator import Translator
from tenshot.networks.view import View

log = logging.getLogger(__name__)

_SAMPLED_ROWS = 64
_FILL_SIDE = 256
_FAR, _MANY = 1.2, 0.05  # a picture with so many values so far out, of -1 to 1, is of another kind


@dataclass(frozen=True)
class Translation:
    """One direction of a model, with every choice made."""

    translator: Translator
    hardware: Hardware
    source: Domain
    target: Domain
    label: Tensor | None
    strength: float
    _said: set[str] = field(default_factory=set)

    def channels(self, bands: int) -> int:
        """The result's. Grey becomes RGB unless the target is grey."""
        return bands if bands > 2 or self.target.grey else bands + 2

    def __call__(self, bands: Rows, depth: Depth, steady: Steady | None = None) -> Pixels:
        """`steady` is for the frames of a video, and `depth` is the result's."""
        shape = *bands.shape[:2], self.channels(bands.shape[2])
        return Strips(self.strips(bands, depth, steady), shape, depth).whole()

    @torch.no_grad()
    def strips(self, bands: Rows, depth: Depth, steady: Steady | None = None) -> Iterator[Pixels]:
        """The result from the top down."""
        levels = self.source.levels(bands.dtype)
        new_levels = self.result_levels(bands.dtype, depth)
        self._check(bands, levels)
        # What lies beyond the domain's levels, a highlight or NaN, goes around the model.
        bounded = bands.dtype != FLOAT and levels == (0, white(bands.dtype))

        def within(planes: Tensor) -> Tensor:
            return planes if bounded else planes.nan_to_num().clamp_(-1, 1)

        own = _without_hidden(bands, lambda colours: within(to_planes(colours, levels)))
        working = own.resized(*size_at(own.height, own.width, self.translator.size))
        working = working.then(lambda planes: planes.clamp_(-1, 1).expand(-1, 3, -1, -1))
        tiles = Tiles(self.translator, working, self.label, self.hardware)

        def translate(rows: slice) -> tuple[Tensor, Tensor]:
            band, top = tiles.before(rows)
            small = band[:, :, rows.start - top : rows.stop - top]
            if steady:
                after = steady(small, lambda drift: tiles.after(band, top, rows, drift))
            else:
                after = tiles.after(band, top, rows)
            return small, self.in_target(small, after)

        band = working.height if steady else tiles.band
        for strip, planes in changes(translate, working, own, band):
            colours, alpha = split_alpha(bands[strip])
            given = to_planes(colours, levels)
            before = within(given).expand(-1, 3, -1, -1)
            after = self.finished(before, planes)
            result = np.empty((*colours.shape[:2], self.channels(bands.shape[2])), depth)
            result_colours, result_alpha = split_alpha(result)
            if not bounded:
                after += (given - before) if depth == bands.dtype else 0
            from_planes(after, new_levels, result_colours)
            if alpha.size:
                result_alpha[:] = at_depth(alpha, depth)
            yield result

    def in_target(self, small: Tensor, translated: Tensor) -> Tensor:
        """A model of grey pictures was never taught about colour, and so changes none."""
        grey = self.source.grey and self.target.grey
        return small + luma(translated - small) if grey else translated

    def finished(self, colours: Tensor, planes: Tensor) -> Tensor:
        """Full-size colours with their coefficients applied, at this strength."""
        result = changed(colours, planes)
        if self.target.grey and not self.source.grey:
            result = luma(result).repeat(1, 3, 1, 1)
        result = result.clamp_(-1, 1)
        return result if self.strength == 1 else colours.lerp(result, self.strength)

    def result_levels(self, given: Depth, depth: Depth) -> Levels:
        """The target's, which strength mixes with the input's. A new depth has its whole range."""
        if depth != given:
            return 0, white(depth)
        before, after = self.source.levels(depth), self.target.levels(depth)
        low, high = (a + self.strength * (b - a) for a, b in zip(before, after, strict=True))
        return low, high

    def _check(self, bands: Rows, levels: Levels) -> None:
        if bands.dtype == UINT8:
            return
        rows = range(0, bands.shape[0], max(1, bands.shape[0] // _SAMPLED_ROWS))
        sample = np.concatenate([bands[row : row + 1] for row in rows])
        sample = split_alpha(sample)[0][visible(sample)][None]
        if not sample.size:
            return
        if (to_planes(sample, levels).abs() > _FAR).float().mean() > _MANY:
            raise TenshotError(
                f"The picture holds values from {sample.min():g} to {sample.max():g}, "
                f"and this model takes {levels[0]:g} to {levels[1]:g}; scale it to that, or learn "
                "from pictures like it."
            )
        unknown = bands.dtype == UINT16 and self.source.uint16_white is None
        if unknown and 0 < sample.max() < 2**12 and not self._said:
            self._said.add("dark")
            log.warning(
                "A 16-bit picture is nearly black. If it is 12-bit data, learn from pictures like "
                "it, so that the model knows their range."
            )


def _without_hidden(bands: Rows, planes_of: Callable[[Pixels], Tensor]) -> View:
    """The colours, with those around them in place of any that are transparent or not finite.

    So what cannot be seen changes nothing that can, and a cut-out has no edge for a model.
    """
    own = View(lambda rows: planes_of(split_alpha(bands[rows])[0]), *bands.shape[:2])
    opaque = bands.shape[2] % 2 and bands.dtype != FLOAT
    if opaque or all(visible(bands[rows]).all() for rows in own.strips(slice(0, own.height))):
        return own

    def weighted(rows: slice) -> Tensor:
        weight = torch.from_numpy(visible(bands[rows]))[None, None].float()
        return torch.cat([own.rows(rows) * weight, weight], dim=1)

    small = size_at(own.height, own.width, min(_FILL_SIDE, own.height, own.width))
    fill = filled(View(weighted, own.height, own.width).resized(*small, "bilinear").whole())
    behind = View.of(fill).resized(own.height, own.width, "bilinear")

    def mixed(rows: slice) -> Tensor:
        seen = torch.from_numpy(visible(bands[rows]))
        return torch.where(seen, own.rows(rows), behind.rows(rows))

    return View(mixed, own.height, own.width)
