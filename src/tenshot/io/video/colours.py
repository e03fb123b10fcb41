"""What a video's samples mean, in the numbers of ITU-T H.273, and their way to RGB and back."""

from dataclasses import dataclass
from typing import Self

import av
import numpy as np

from tenshot.io.colour_space import ColourSpace
from tenshot.io.hdr import HLG, PQ, signalled
from tenshot.io.picture import UINT8, UINT16, Depth, Pixels

RGB, BT709, BT601, BT2020 = 0, 1, 6, 9
LIMITED, FULL = 1, 2
_UNSPECIFIED = (0, 2, 3)  # with the reserved numbers
_YUV_WHITE = 255 << 8  # where swscale puts a limited range's white in 16 bits


@dataclass(frozen=True)
class Colours:
    format: str  # FFmpeg's pixel format
    matrix: int
    range: int
    primaries: int
    transfer: int

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Self:
        """What is not tagged is what players take it for. Grey counts as RGB."""
        format, matrix = frame.format, frame.colorspace
        transfer = BT709 if frame.color_trc in _UNSPECIFIED else frame.color_trc
        primaries = frame.color_primaries
        if primaries in _UNSPECIFIED:
            primaries = BT2020 if transfer in (PQ, HLG) else BT709
        if format.is_rgb or len(format.components) < 3:
            bits = max(each.bits for each in format.components)
            name = f"gbrp{min(bits, 16)}le" if bits > 8 else "rgb24"
            return cls(name, RGB, FULL, primaries, transfer)
        if matrix in _UNSPECIFIED:
            high_definition = frame.width >= 1280 or frame.height > 576
            matrix = BT2020 if primaries == BT2020 else BT709 if high_definition else BT601
        full = frame.color_range == FULL or format.name.startswith("yuvj")
        name = format.name.replace("yuvj", "yuv")
        return cls(name, matrix, FULL if full else LIMITED, primaries, transfer)

    @property
    def depth(self) -> Depth:
        return UINT16 if av.VideoFormat(self.format).components[0].bits > 8 else UINT8

    @property
    def space(self) -> ColourSpace | None:
        """Of the RGB values, if they are not shown as sRGB."""
        return signalled(self.primaries, self.transfer)

    def to_rgb(self, frame: av.VideoFrame, width: int, height: int) -> Pixels:
        if self.matrix != RGB:
            frame.colorspace, frame.color_range = self.matrix, self.range
        if self.depth == UINT8:
            return frame.to_ndarray(width=width, height=height, format="rgb24")
        # swscale's packed 16-bit RGB has a wrong last column at odd widths; its planes do not.
        pixels: Pixels = frame.to_ndarray(width=width, height=height, format="gbrp16le")
        if self.range == LIMITED:
            pixels = np.minimum(pixels, _YUV_WHITE)
            pixels += pixels >> 8
        return pixels

    def from_rgb(self, pixels: Pixels) -> av.VideoFrame:
        deep = pixels.dtype == UINT16
        if deep and self.matrix != RGB:
            pixels = pixels - (pixels >> 8)
        frame = av.VideoFrame.from_ndarray(pixels, "rgb48le" if deep else "rgb24")
        frame.colorspace = self.matrix
        return frame.reformat(format=self.format, dst_color_range=self.range)
