"""Colour spaces that are named by the numbers of ITU-T H.273, as in video, AVIF and HEIC.

PQ and HLG are those of ITU-R BT.2100. They map to ordinary pictures by display light, as in
BT.2408: the white of paper is 203 nits, and the ordinary display has BT.1886's gamma.
"""

from functools import cache

import numpy as np
from imagecodecs import cms_profile

from tenshot.io.colour_space import ColourSpace, hue_kept, profiled
from tenshot.io.picture import FLOAT, Depth, Pixels, rounded, white

PQ, HLG = 16, 18
_LINEAR = 8

_D65 = 0.3127, 0.329
_BT709 = 0.64, 0.33, 0.3, 0.6, 0.15, 0.06
_P3 = 0.68, 0.32, 0.265, 0.69, 0.15, 0.06
_BT2020 = 0.708, 0.292, 0.17, 0.797, 0.131, 0.046
_WIDE_PRIMARIES = {9: _BT2020, 11: _P3, 12: _P3}  # the others are shown as sRGB's, as players do

_PAPER_NITS, _PQ_NITS, _HLG_NITS = 203, 10_000, 1000
_SDR_GAMMA, _HLG_GAMMA = 2.4, 1.2
_M1, _M2, _C1, _C2, _C3 = 2610 / 16384, 2523 / 32, 3424 / 4096, 2413 / 128, 2392 / 128
_A, _B, _C = 0.17883277, 0.28466892, 0.55991073
_LUMINANCE = np.array([0.2627, 0.678, 0.0593], FLOAT)


@cache
def signalled(primaries: int, transfer: int) -> ColourSpace | None:
    """The RGB space with these numbers, or None if it is shown as sRGB."""
    if transfer in (PQ, HLG):
        return HdrSpace(primaries, transfer)
    if primaries not in _WIDE_PRIMARIES and transfer != _LINEAR:
        return None
    curve = {"gamma": 1.0} if transfer == _LINEAR else {"transferfunction": "srgb"}
    corners = _WIDE_PRIMARIES.get(primaries, _BT709)
    return profiled(cms_profile("rgb", whitepoint=_D65, primaries=corners, **curve), 3)


class HdrSpace(ColourSpace):
    """A pixel that is brighter than paper is dimmed for the model, and brightened again after."""

    def __init__(self, primaries: int, transfer: int) -> None:
        self.primaries, self.transfer = primaries, transfer
        own = _BT709 if primaries == 1 else _WIDE_PRIMARIES.get(primaries, _BT2020)
        self.matrix = np.linalg.solve(_to_xyz(_BT709), _to_xyz(own)).T.astype(FLOAT)

    def to_srgb(self, colours: Pixels) -> Pixels:
        light = self._dimmed(colours)[0].clip(0, 1)
        return rounded(light ** (1 / _SDR_GAMMA) * white(colours.dtype), colours.dtype)

    def from_srgb(self, result: Pixels, shown: Pixels, given: Pixels) -> Pixels:
        (light, gain), table = self._dimmed(given), _sdr_light(given.dtype)
        light = table[result] + hue_kept(result, shown) * (light - table[shown])
        nits = ((_PAPER_NITS * gain * light) @ np.linalg.inv(self.matrix)).clip(min=0)
        signal = _pq_signal(nits) if self.transfer == PQ else _hlg_signal(nits)
        return rounded(signal * white(given.dtype), given.dtype)

    def _dimmed(self, colours: Pixels) -> tuple[Pixels, Pixels]:
        """Linear light in sRGB's primaries, of at most 1, and the (H, W, 1) it was divided by."""
        if self.transfer == PQ:
            nits = _pq_nits(colours.dtype)[colours]
        else:
            scene = _hlg_scene_light(colours.dtype)[colours]
            nits = _HLG_NITS * (scene @ _LUMINANCE)[..., None] ** (_HLG_GAMMA - 1) * scene
        light = nits @ (self.matrix / _PAPER_NITS)
        gain = np.maximum(np.maximum(light[..., :1], light[..., 1:2]), light[..., 2:]).clip(min=1)
        return light / gain, gain


def _to_xyz(primaries: tuple[float, ...]) -> Pixels:
    x, y = np.reshape([*primaries, *_D65], (4, 2)).T
    columns = np.stack([x, y, 1 - x - y]) / y
    return columns[:, :3] * np.linalg.solve(columns[:, :3], columns[:, 3])


def _signals(depth: Depth) -> Pixels:
    """Every value of the type, from 0 to 1, from which the tables below are made."""
    return np.linspace(0, 1, int(white(depth)) + 1)


@cache
def _sdr_light(depth: Depth) -> Pixels:
    return (_signals(depth) ** _SDR_GAMMA).astype(FLOAT)


@cache
def _pq_nits(depth: Depth) -> Pixels:
    power = _signals(depth) ** (1 / _M2)
    return (_PQ_NITS * ((power - _C1).clip(min=0) / (_C2 - _C3 * power)) ** (1 / _M1)).astype(FLOAT)


def _pq_signal(nits: Pixels) -> Pixels:
    power = (nits / _PQ_NITS) ** _M1
    return ((_C1 + _C2 * power) / (1 + _C3 * power)) ** _M2


@cache
def _hlg_scene_light(depth: Depth) -> Pixels:
    signal = _signals(depth)
    return np.where(signal > 0.5, (np.exp((signal - _C) / _A) + _B) / 12, signal**2 / 3).astype(
        FLOAT
    )


def _hlg_signal(nits: Pixels) -> Pixels:
    shown = nits / _HLG_NITS
    scene = shown * (shown @ _LUMINANCE).clip(min=1e-12)[..., None] ** (1 / _HLG_GAMMA - 1)
    bright = _A * np.log((12 * scene).clip(min=1) - _B) + _C
    return np.where(scene > 1 / 12, bright, np.sqrt(3 * scene))
