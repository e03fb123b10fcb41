"""From a picture's values to its result's: levels, channels, scale and tiles."""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor

from tenshot.data.channels import GREY_OR_RGB, RGB, grey_as_rgb, luma, with_channels
from tenshot.data.value_range import Levels, ValueRange, from_planes, to_planes
from tenshot.data.view import View
from tenshot.errors import TenshotError
from tenshot.hardware import Hardware
from tenshot.inference.colour_cache import ColourCache
from tenshot.inference.controls import Controls, in_own_colours, palette_gaps
from tenshot.inference.mask import Mask
from tenshot.inference.temporal_smoothing import TemporalSmoothing
from tenshot.inference.tiles import Tiles
from tenshot.io.gaps import filled, visible
from tenshot.io.page import Strips, shown_depth
from tenshot.io.picture import (
    FLOAT,
    UINT8,
    UINT16,
    Depth,
    Pixels,
    Rows,
    at_depth,
    rounded,
    sampled_rows,
    size_at,
    split_alpha,
    white,
)
from tenshot.translators.contract import Origin, Translator

log = logging.getLogger(__name__)

_SAMPLED_ROWS = 64
_CACHED_PIXELS = 2**18  # in a smaller picture, too few colours come twice
_FILL_SIDE = 256
_FAINT = 0.2
_FAR, _MANY = 1.2, 0.05  # a picture with so many values so far out, of -1 to 1, is of another kind

ColourStage = Callable[[Tensor], Tensor]  # a translator's `colours`, with one picture's context


@dataclass(frozen=True)
class Translation:
    """One direction of a model, with every choice made."""

    translator: Translator
    hardware: Hardware
    source: ValueRange
    target: ValueRange
    label: Tensor | None
    controls: Controls = field(default_factory=Controls)
    mask: Mask | None = None
    watch: Callable[[Rows, Levels], None] | None = None  # is shown each input
    _said: set[str] = field(default_factory=set)

    @property
    def size(self) -> int | None:
        """The short side of the working scale."""
        return self.controls.size_for(self.translator)

    @property
    def takes(self) -> int | None:
        """How many channels of data, or None for grey or RGB. A further band is alpha."""
        return _data_channels(self.translator.channels_in, self.source)

    @property
    def gives(self) -> int | None:
        return _data_channels(self.translator.channels_out, self.target)

    @property
    def keeps_channels(self) -> bool:
        """Whether the result's channels are those of the input."""
        return self.takes == self.gives

    @property
    def new_type(self) -> Depth | None:
        """The target examples' type, if the source's had another. Else a result has its input's."""
        new = self.target.sample_type
        # Whether a photo's edit was saved in 8 or 16 bits is no part of the edit.
        photos = not (self.takes or self.gives or self.source.grey) and (
            new == "uint8" or (new == "uint16" and not self.target.grey)
        )
        return None if photos or new in (None, self.source.sample_type) else np.dtype(new)

    def result_depth(self, given: Depth) -> Depth:
        return given if self.new_type is None else shown_depth(self.new_type)

    def channels(self, bands: int) -> int:
        """The result's, with alpha. Grey becomes RGB unless the target is grey."""
        grey = self.target.grey or self.translator.channels_out == 1
        if self.takes or self.gives:
            alpha = bands > self.takes if self.takes else bands % 2 == 0
            return (self.gives or (1 if grey else RGB)) + alpha
        return bands if bands > 2 or grey else bands + 2

    def check_channels(self, count: int, *, alpha: bool) -> None:
        if self.takes and count != self.takes:
            raise TenshotError(
                f"This model takes {self.takes} channels, and the picture has {count}"
                f"{' and alpha' * alpha}; give a TIFF or an array like those that it learned from."
            )

    def __call__(
        self, bands: Rows, depth: Depth, smoothing: TemporalSmoothing | None = None
    ) -> Pixels:
        """`smoothing` is for the frames of a video, and `depth` is the result's."""
        shape = *bands.shape[:2], self.channels(bands.shape[2])
        return Strips(self.strips(bands, depth, smoothing), shape, depth).whole()

    def strips(
        self, bands: Rows, depth: Depth, smoothing: TemporalSmoothing | None = None
    ) -> Iterator[Pixels]:
        """The result from the top down."""
        levels, (height, width, count) = self.source.levels(bands.dtype), bands.shape
        self._check(bands, levels)
        if self.watch:
            self.watch(bands, levels)
        plain = bands.dtype == depth == UINT8 and count == self.channels(count) == RGB
        if plain and height * width >= _CACHED_PIXELS and self._colour_cache:
            step = max(1, _CACHED_PIXELS // width)
            for top in range(0, height, step):
                yield self._colour_cache(bands[top : top + step])
        else:
            yield from self._computed(bands, depth, smoothing)

    @cached_property
    def _colour_cache(self) -> ColourCache | None:
        """If a pixel's result depends on its colour alone."""
        translator = self.translator
        if self.size or self.mask or translator.halo or not translator.only_maps_colours():
            return None
        computed = replace(self)._computed  # a copy's, so that no cycle keeps the cache alive
        return ColourCache(lambda row: np.concatenate(list(computed(row, UINT8, None))))

    @torch.no_grad()
    def _computed(
        self, bands: Rows, depth: Depth, smoothing: TemporalSmoothing | None
    ) -> Iterator[Pixels]:
        takes, gives, levels = self.takes, self.gives, self.source.levels(bands.dtype)
        new_levels = self.result_levels(bands.dtype, depth)
        # What lies beyond the source's levels, a highlight or NaN, goes around the model.
        bounded = bands.dtype != FLOAT and levels == (0, white(bands.dtype))

        def within(planes: Tensor) -> Tensor:
            return planes if bounded else planes.nan_to_num().clamp_(-1, 1)

        @lru_cache(1)
        def planes(rows: slice) -> tuple[Tensor, Tensor]:
            given = to_planes(split_alpha(bands[rows], takes)[0], levels)
            return given, grey_as_rgb(within(given))

        picture = View(lambda rows: planes(rows)[1], *bands.shape[:2])
        seen = _without_hidden(bands, takes, lambda colours: within(to_planes(colours, levels)))
        smoothing = smoothing if self.translator.smoothed and not (takes or gives) else None
        weights = self.mask.weights(*picture.shape) if self.mask else None
        for rows, after in self._planes_by_strip(picture, seen, smoothing):
            given, before = planes(rows)
            if not bounded and depth == bands.dtype and self.keeps_channels:
                after += given - before
            if bands.dtype == FLOAT and (takes or gives or self.new_type is not None):
                gaps = ~given.isfinite().all(1, keepdim=True)
                after.masked_fill_(gaps, math.nan if depth == FLOAT else -1)
            result = np.empty((*after.shape[2:], self.channels(bands.shape[2])), depth)
            colours, alpha = split_alpha(result, gives)
            from_planes(after, new_levels, colours)
            if weights:
                own = at_depth(split_alpha(bands[rows], takes)[0], depth)
                weight = weights.rows(rows)[0, 0, :, :, None].numpy()
                mixed = rounded(weight * colours + (1 - weight) * own, depth)
                colours[:] = np.where(weight > 0, mixed, own)
            if alpha.size:
                alpha[:] = at_depth(split_alpha(bands[rows], takes)[1], depth)
            yield result

    def _planes_by_strip(
        self, picture: View, seen: View, smoothing: TemporalSmoothing | None
    ) -> Iterator[tuple[slice, Tensor]]:
        """Strips of the result from the top down. The working scale is done a block at a time."""
        working = seen.resized(*size_at(*picture.shape, self.size))
        working = working.then(lambda planes: grey_as_rgb(planes.clamp_(-1, 1)))
        tiles = Tiles(self.translator, working, self.label, self.hardware)
        margin = self.translator.upsampling.margin + 3 * math.ceil(working.height / picture.height)
        margin *= working.shape != picture.shape
        controls, offset = self.controls, self.controls.noise_offset()
        gaps = palette_gaps(self.translator) if controls.keep_colours else []
        margin += sum(gaps)
        step = working.height if smoothing else max(tiles.block_rows, 4 * margin)
        # Each strip is then read once, and stays in the processor's cache.
        by_strip = tiles.pointwise and not self.translator.size and not smoothing
        step = picture.strip_rows if by_strip else step

        def coefficients(rows: slice) -> View:
            block, top = (picture.rows(rows), rows.start) if by_strip else tiles.before(rows)
            small = block[:, :, rows.start - top : rows.stop - top]

            def translate(drift: Origin = (0, 0)) -> Tensor:
                drift = drift[0] + offset[0], drift[1] + offset[1]
                made = grey_as_rgb(tiles.after(block, top, rows, drift, controls.strength))
                return in_own_colours(small, made, gaps) if gaps else made

            translated = smoothing(small, translate) if smoothing else translate()
            enlarging = working.height < picture.height
            planes = self.coefficients(small, translated, enlarging, tiles.colours)
            return View.of(planes.contiguous(), rows.start, working.height)

        for top in range(0, working.height, step):
            kept = slice(top, min(top + step, working.height))
            made = coefficients(working.around(kept, margin))
            ends = [row * picture.height // working.height for row in (kept.start, kept.stop)]
            for rows in picture.strips(slice(*ends)):
                yield rows, self.at_full_size(picture, rows, made, tiles.colours)

    def coefficients(
        self, small: Tensor, translated: Tensor, enlarging: bool | Tensor, stage: ColourStage
    ) -> Tensor:
        base, translated = self._base(small, stage), self._with_own_chroma(small, translated)
        return self.translator.upsampling.coefficients(base, translated, enlarging)

    def _base(self, planes: Tensor, stage: ColourStage) -> Tensor:
        """What the upsampling adds to. At native scale, `forward` has mapped the colours."""
        translator = self.translator
        if translator.size and translator.has_colour_stage:
            return self._with_own_chroma(planes, grey_as_rgb(stage(planes).clamp(-1, 1)))
        count = RGB if translator.channels_out == 1 else translator.channels_out
        fits = planes.shape[1] == count
        return planes if fits else with_channels(torch.zeros_like(planes[:, :1]), count)

    def _with_own_chroma(self, before: Tensor, after: Tensor) -> Tensor:
        """A model that learned from grey pictures was never taught about colour."""
        return before + luma(after - before) if self.source.grey and self.target.grey else after

    def at_full_size(
        self, picture: View, rows: slice, coefficients: View, stage: ColourStage
    ) -> Tensor:
        """These rows of the result, at this strength. Every result, also ONNX's, is made here."""
        if self.translator.size:
            coefficients = coefficients.resized(*picture.shape)
        base = picture.then(lambda planes: self._base(planes, stage))
        result = self.translator.upsampling.apply(base, rows, coefficients.rows(rows))
        if self.target.grey and not (self.source.grey or self.controls.keep_colours):
            result = luma(result).repeat(1, RGB, 1, 1)
        result = result.clamp_(-1, 1)
        if (strength := self.controls.strength) == 1:
            return result
        if not self.translator.applies_strength:
            return picture.rows(rows).lerp(result, strength).clamp_(-1, 1)
        # Only a faint result gets back what the working scale cannot hold.
        return picture.rows(rows).lerp(result, min(1, strength / _FAINT))

    def result_levels(self, given: Depth, depth: Depth) -> Levels:
        """The target's, which strength mixes with the input's.

        A depth that is neither the input's nor the target's has its whole range.
        """
        if depth != given:
            return (
                self.target.levels(depth)
                if depth == self.result_depth(given)
                else (0, white(depth))
            )
        before, after = self.source.levels(depth), self.target.levels(depth)
        share = min(1, self.controls.strength)
        low, high = (a + share * (b - a) for a, b in zip(before, after, strict=True))
        return low, high

    def _check(self, bands: Rows, levels: Levels) -> None:
        if bands.dtype == UINT8:
            return
        sample = sampled_rows(bands, _SAMPLED_ROWS)
        sample = split_alpha(sample, self.takes)[0][visible(sample, self.takes)][None]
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


def _data_channels(count: int, side: ValueRange) -> int | None:
    return count if side.multichannel or count not in GREY_OR_RGB else None


def _without_hidden(
    bands: Rows, channels: int | None, planes_of: Callable[[Pixels], Tensor]
) -> View:
    """The colours, with those around them in place of any that are transparent or not finite.

    So what cannot be seen changes nothing that can, and a cut-out has no edge for a model.
    """
    own = View(lambda rows: planes_of(split_alpha(bands[rows], channels)[0]), *bands.shape[:2])

    def shown(rows: slice) -> Tensor:
        return torch.from_numpy(visible(bands[rows], channels))

    opaque = not split_alpha(bands[:1], channels)[1].size and bands.dtype != FLOAT
    if opaque or all(shown(rows).all() for rows in own.strips(slice(0, own.height))):
        return own

    def weighted(rows: slice) -> Tensor:
        weight = shown(rows)[None, None].float()
        return torch.cat([own.rows(rows) * weight, weight], dim=1)

    small = size_at(*own.shape, min(_FILL_SIDE, *own.shape))
    fill = filled(View(weighted, *own.shape).resized(*small, "bilinear").whole())
    behind = View.of(fill).resized(*own.shape, "bilinear")

    def mixed(rows: slice) -> Tensor:
        return torch.where(shown(rows), own.rows(rows), behind.rows(rows))

    return View(mixed, *own.shape)
