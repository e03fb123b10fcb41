"""Pictures whose colours are not sRGB, which is what models see and give.

A result goes back into its input's colour space. What sRGB could not hold goes around the model.
"""

from abc import ABC, abstractmethod
from functools import lru_cache, reduce

import numpy as np
from imagecodecs import CMS, CmsError, cms_profile, cms_transform

from tenshot.io.picture import FLOAT, Pixels, rounded, white

SRGB = cms_profile("srgb")
_NEUTRAL = 1e-4  # a squared chroma, of a range of 1, below which a colour has no hue to keep


class ColourSpace(ABC):
    """Colours are (H, W, 1 or 3) of uint8, uint16 or float32, and keep their type."""

    is_srgb = False  # but for its name

    @abstractmethod
    def to_srgb(self, colours: Pixels) -> Pixels: ...

    @abstractmethod
    def from_srgb(self, result: Pixels, shown: Pixels, given: Pixels) -> Pixels:
        """`result` is what a model made of `shown`, which is `to_srgb(given)`.

        If it changed nothing, this is `given`.
        """


class IccSpace(ColourSpace):
    def __init__(self, profile: bytes, channels: int) -> None:
        """Raises `CmsError` if the profile is damaged, or is for other channels."""
        self.profile, self.kind = profile, "rgb" if channels == 3 else "gray"
        self.srgb = SRGB if channels == 3 else cms_profile("sgray")
        cube = np.indices([6] * 3, np.uint8).T.reshape(6, -1, 3)[..., :channels] * 51
        seen = self._transformed(cube, profile, self.srgb)
        self.is_srgb = bool(np.abs(seen - cube.astype(int)).max() <= 1)
        try:
            self._transformed(cube, self.srgb, profile)
            self.reversible = True
        except CmsError:  # a scanner's profile may describe only the way in
            self.reversible = False

    def to_srgb(self, colours: Pixels) -> Pixels:
        shown = self._transformed(colours, self.profile, self.srgb)
        if colours.dtype == FLOAT:  # which is not clipped to the gamut. Highlights stay.
            return shown.clip(0, np.maximum(1, colours.max(2, keepdims=True)))
        return shown

    def from_srgb(self, result: Pixels, shown: Pixels, given: Pixels) -> Pixels:
        if self.is_srgb:
            return result
        made = self._transformed(result, self.srgb, self.profile)
        # Only the pixels that sRGB clipped, or that must come back exactly, need more.
        clipped = (shown == 0) | (shown >= white(shown.dtype))
        chosen = _in_any_band(clipped) | ~_in_any_band(result != shown)
        if chosen.any():
            result, shown, given = (each[chosen][None] for each in (result, shown, given))
            beyond = given.astype(FLOAT) - self._transformed(shown, self.srgb, self.profile)
            made[chosen] = rounded(made[chosen] + hue_kept(result, shown) * beyond, made.dtype)[0]
        return made

    def _transformed(self, colours: Pixels, source: bytes, target: bytes) -> Pixels:
        return cms_transform(
            np.ascontiguousarray(colours),
            source,
            target,
            colorspace=self.kind,
            outcolorspace=self.kind,
            planar=False,
            intent=CMS.INTENT.RELATIVE_COLORIMETRIC,
        ).reshape(colours.shape)


def _in_any_band(flags: Pixels) -> Pixels:
    return reduce(np.logical_or, np.moveaxis(flags, 2, 0))  # far quicker than `any(2)`


@lru_cache(8)
def profiled(profile: bytes | None, channels: int) -> IccSpace | None:
    """A profile that does not fit the picture is passed over, as viewers do."""
    try:
        return IccSpace(profile, channels) if profile else None
    except CmsError:
        return None


def profile_of(space: ColourSpace | None) -> bytes | None:
    return space.profile if isinstance(space, IccSpace) else None


def hue_kept(after: Pixels, before: Pixels) -> Pixels:
    """(H, W, 1): how much of each pixel's chroma is left, from 0 to 1.

    So a red beyond sRGB stays beyond it while it stays red, and leaves no trace in a grey result.
    """
    if before.shape[2] == 1:
        return np.ones(before.shape, FLOAT)
    # Two orthonormal axes across the grey one.
    axes = np.array([[1, 1], [-1, 1], [0, -2]]) / np.sqrt([2, 6]) / white(before.dtype)
    new, old = (
        axes.T.astype(FLOAT) @ each.reshape(-1, 3).T.astype(FLOAT) for each in (after, before)
    )
    share = ((new * old).sum(0) + _NEUTRAL) / ((old * old).sum(0) + _NEUTRAL)
    return share.clip(0, 1).reshape(*before.shape[:2], 1)
