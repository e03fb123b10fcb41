"""The translator that paints a picture anew, from coarse to fine."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.filters import ramp, smoothed_within_edges, spread, tone_steps
from tenshot.networks.abstraction import Abstraction, carried_up
from tenshot.networks.forms import FormsGenerator
from tenshot.networks.limits import require_within
from tenshot.networks.outlines import borders, creases
from tenshot.networks.swatches import Swatches
from tenshot.networks.unet import Generator, doubled
from tenshot.translators.coarse_to_fine import CoarseToFine, pyramid_of
from tenshot.translators.contract import Context, Origin
from tenshot.translators.tiled import in_tiles

SWATCHES = range(3, 17)
_LIFT = 0.35  # of shadows, in which no stroke would show
_STROKES = 0.85  # of their contrast in the paintings
_SPARED = 0.7  # how far a face is spared lines, and kept detail strokes
_FINEST_LOST = 0.5  # of the detail that is kept, beyond the second scale
_THICK, _THIN = 0.8, 0.65  # the opacity of lines
_EVEN, _TONE_STEP = 0.18, 0.3  # in a flat style: the contrast that is evened out, and its tones


class Repainter(CoarseToFine):
    """Abstracts a picture, has the generator change its forms, and adds outlines and strokes."""

    version = 2

    def __init__(
        self,
        size: int,
        widths: Sequence[int],
        swatches: int,
        flat: float = 0,
        ink: float = 0,
        light: float = 0,
    ) -> None:
        """`ink` and `light`, from 0 to 1, are how far the style has outlines and light shadows."""
        super().__init__(size, widths, flat, ink=ink, light=light)
        require_within(SWATCHES, swatches)
        self._settings["swatches"] = swatches
        self.ink, self.light = ink, light
        self.swatches = Swatches(swatches, self.zoom)
        self.generator = FormsGenerator(widths)

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        pyramid = pyramid_of(self.in_palette(tile, context.strength), self.scales)
        result, _ = self.painted(pyramid, context, self._change)
        return result[:, :, : tile.shape[2], : tile.shape[3]]

    def in_palette(self, picture: Tensor, strength: float) -> Tensor:
        picture = super().in_palette(picture, strength)
        amount, shade = min(1, strength), ((1 - picture.mean(1, keepdim=True)) / 2).square()
        picture = picture.addcmul(amount * self.light * _LIFT * shade, picture + 1.3)
        # Paint is neither as pure nor as bright as light, and strokes need room above and below.
        grey = picture.mean(1, keepdim=True)
        purity = ramp((picture - grey).square().mean(1, keepdim=True), 0.04, 0.5)
        paint = picture.lerp(grey, purity / 4) - ramp(grey, 0.3, 1).square() / 10
        return picture.lerp(paint, amount * (1 - self.flat))

    def painted(
        self, pyramid: list[Tensor], context: Context, generate: Callable[[Tensor], Tensor]
    ) -> tuple[Tensor, Tensor]:
        """The result at the pyramid's last scale, and the generator's input at its first.

        Training leaves out the finer scales, and the generator.
        """
        amount, zoom = min(1, context.strength), 2 ** (len(pyramid) - 1)
        seen = Abstraction.of(pyramid[0], amount)
        strokes = self._strokes(pyramid[0], seen, context, zoom)
        # To the generator a face looks bare and calm, so it gets no spots of colour.
        marks = torch.cat([F.avg_pool2d(strokes, zoom), seen.busy], dim=1) * (1 - seen.skin)
        planes = torch.cat([seen.guide, marks], dim=1)
        free = amount * (1 - _SPARED * seen.face)
        result = _detailed(seen.guide + free * generate(planes), pyramid, seen.kept, amount)
        if self.flat:
            toned = _enlarged(ramp(seen.busy, 0.015, 0.04) * (1 - seen.skin), zoom)
            result = result.lerp(_cel_shaded(result, toned, zoom), amount * self.flat)
        if self.ink:
            around = spread(seen.flat, 1, 2)
            ink = 0.8 * around - 0.6 * around.mean(1, keepdim=True) - 0.8  # dark, in the same hue
            opacity = self._lines(pyramid, seen, zoom) * _enlarged(self.ink * free, zoom)
            result = result.lerp(_enlarged(ink, zoom), opacity)
        return (result + strokes).clamp(-1, 1), planes

    def _change(self, planes: Tensor) -> Tensor:
        return in_tiles(lambda tile, *_: self.generator(tile), planes, Generator.halo)

    def _strokes(self, picture: Tensor, seen: Abstraction, context: Context, zoom: int) -> Tensor:
        drift = context.drift[0] / self.zoom, context.drift[1] / self.zoom
        with torch.autocast(picture.device.type, enabled=False):
            strokes = self.swatches(picture, seen, drift, zoom)
        bare = self.flat * (1 - 0.7 * ramp(seen.busy, 0.03, 0.08))
        weight = (1 - seen.face / 2) * (1 - _SPARED * seen.kept) * (1 - bare)
        return strokes * _enlarged(_STROKES * context.strength * weight, zoom)

    def _lines(self, pyramid: list[Tensor], seen: Abstraction, zoom: int) -> Tensor:
        """They are cut at the last scale, so that they are sharp."""
        thick = _enlarged(borders(seen.flat) * (1 - 0.6 * seen.skin) * (1 - self.flat / 3), zoom)
        thin = _enlarged(creases(pyramid[:2][-1]) * (1 - self.flat / 5), zoom // 2)
        return torch.maximum(_THICK * ramp(thick, 0.7, 1.3), _THIN * ramp(thin, 0.6, 1.4))


def _detailed(result: Tensor, pyramid: list[Tensor], kept: Tensor, amount: float) -> Tensor:
    """Carried to the last scale, with the picture's detail where that is kept."""
    for scale, (coarser, picture) in enumerate(pairwise(pyramid), 1):
        kept = doubled(kept)
        share = kept if scale == 1 else kept * (1 - _FINEST_LOST * amount)
        result = carried_up(result).addcmul(share, picture - carried_up(coarser))
    return result


def _cel_shaded(picture: Tensor, toned: Tensor, zoom: int) -> Tensor:
    """Even within its edges, and where it is `toned`, in a few steps from dark to light."""
    gaps = [gap * max(1, zoom // 2) for gap in (1, 2, 4)] + [1]
    even = smoothed_within_edges(picture, picture, gaps, _EVEN)
    return even + toned * tone_steps(even, _TONE_STEP, (0.35, 0.65))


def _enlarged(planes: Tensor, zoom: int) -> Tensor:
    return F.interpolate(planes, scale_factor=float(zoom), mode="bilinear") if zoom > 1 else planes
