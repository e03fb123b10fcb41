"""The picture track of a video that is written."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.codec.codec import PixFmtLoss, find_best_pix_fmt_of_list
from av.container import OutputContainer

from tenshot.errors import TenshotError
from tenshot.io.hdr import HLG, PQ
from tenshot.io.picture import UINT16, Pixels
from tenshot.io.video.colours import BT709, LIMITED, RGB, Colours
from tenshot.io.video.probing import Video, is_lossless

log = logging.getLogger(__name__)

os.environ.setdefault("SVT_LOG", "1")  # else the AV1 encoder prints its settings

_X264 = {"preset": "veryfast"}
_X265 = {"preset": "ultrafast", "x265-params": "log-level=none"}
_VP9 = {"b": "0", "deadline": "realtime", "cpu-used": "8", "row-mt": "1"}

# Encoder: its options, and its constant rate factor at each of `_QUALITIES`
_QUALITIES = _, _DEFAULT_QUALITY, _ = 1, 80, 100
_LOSSY = {
    "libx264": (_X264, (45, 18, 4)),
    "libx265": (_X265, (45, 20, 4)),
    "libvpx-vp9": (_VP9, (63, 24, 4)),
    "libsvtav1": ({"preset": "10"}, (63, 24, 4)),
}
_LOSSY_BY_DEPTH = {"webm": ("libvpx-vp9", "libsvtav1"), "avi": ("libx264", "libx264")}

_LOSSLESS = {
    "ffv1": {"level": "3"},
    "libx264": _X264 | {"qp": "0"},
    "libx264rgb": _X264 | {"qp": "0"},
    "libx265": _X265 | {"x265-params": "log-level=none:lossless=1"},
    "libvpx-vp9": _VP9 | {"lossless": "1"},
    "png": {},
}
_H264 = ("libx264", "libx264rgb")
_LOSSLESS_IN = {
    "matroska": ("ffv1", *_H264, "libx265", "libvpx-vp9"),
    "mp4": (*_H264, "libx265", "ffv1"),
    "mov": (*_H264, "libx265", "png"),
    "webm": ("libvpx-vp9",),
    "avi": (*_H264, "ffv1"),
}
_ANY_SIZE = ("ffv1", "libvpx-vp9")  # the others need whole chroma samples


class Encoder:
    """Keeps the input's depth, colour space, pixel shape and times, less `start` seconds."""

    def __init__(
        self,
        output: OutputContainer,
        like: av.VideoStream,
        video: Video,
        path: Path,
        quality: int | None,
        start: Fraction,
    ) -> None:
        container = output.format.name
        name, options, self.colours = _choice(video, like, container, path, quality)
        self.lossless = "crf" not in options
        stream = output.add_stream(name, video.rate, options)
        assert isinstance(stream, av.VideoStream)
        self.video, self.stream, codec = video, stream, stream.cctx

        width, height = codec.width, codec.height = video.upright_size
        if name not in _ANY_SIZE:
            block = av.VideoFormat(self.colours.format, 2, 2)
            codec.width += width % (2 // block.chroma_width())
            codec.height += height % (2 // block.chroma_height())
        self.padding = (0, codec.height - height), (0, codec.width - width), (0, 0)
        if (codec.width, codec.height) != (width, height):
            message = "%s is %dx%d, not %dx%d, since players need even sides; an edge is repeated."
            log.warning(message, path, codec.width, codec.height, width, height)

        codec.pix_fmt, codec.color_range = self.colours.format, self.colours.range
        codec.colorspace, codec.color_trc = self.colours.matrix, self.colours.transfer
        codec.color_primaries = self.colours.primaries
        codec.thread_type = "AUTO"
        if shape := like.sample_aspect_ratio:
            codec.sample_aspect_ratio = 1 / shape if video.turned else shape
        if name == "libx265" and container in ("mp4", "mov"):
            codec.codec_tag = "hvc1"  # the only tag that Apple's players take

        self.source_base = self.time_base = Fraction(1 * like.time_base)
        if container == "avi":  # whose clock is its frame rate, and whose frames are in order
            self.time_base, codec.max_b_frames = 1 / video.rate, 0
        codec.time_base = stream.time_base = self.time_base
        self.start, self.latest = start, -1
        self.tick = max(1, round(1 / video.rate / self.time_base))
        if name == "libsvtav1":
            # Run as root, it leaves the thread that opens it at real-time priority, which later
            # threads and processes inherit, and they starve the machine.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(codec.open).result()

    def encode(
        self, pixels: Pixels, given: Pixels, like: av.VideoFrame
    ) -> list[av.Packet[av.VideoStream]]:
        """`pixels` is what was made of `given`, the upright RGB of `like`."""
        frame = self._frame(pixels)
        if self.lossless and self._is_laid_out_as(like):
            source = like.reformat(format=frame.format, dst_color_range=self.colours.range)
            _keep_unchanged(frame, self._frame(given), source)
        time = None
        if like.pts is not None:
            time = round((like.pts * self.source_base - self.start) / self.time_base)
        if time is None or time <= self.latest:
            time = 0 if self.latest < 0 else self.latest + self.tick
        frame.pts, frame.time_base = time, self.time_base
        frame.duration = round(like.duration * self.source_base / self.time_base) or self.tick
        self.latest = time
        return self.stream.encode(frame)

    def _frame(self, pixels: Pixels) -> av.VideoFrame:
        padded = any(after for _, after in self.padding)
        return self.colours.from_rgb(np.pad(pixels, self.padding, "edge") if padded else pixels)

    def _is_laid_out_as(self, frame: av.VideoFrame) -> bool:
        a, _, _, d = self.video.display_matrix
        codec = self.stream.cctx
        planar = av.VideoFormat(self.colours.format).is_planar
        return (
            planar and min(a, d) > 0 and (frame.width, frame.height) == (codec.width, codec.height)
        )


def _choice(
    video: Video, like: av.VideoStream, container: str, path: Path, quality: int | None
) -> tuple[str, dict[str, str], Colours]:
    """An encoder, its options, and the samples that it is given."""
    colours, (width, height) = video.colours, video.upright_size
    # x265 refuses a picture that is lower, and writes beyond its memory for one that is narrower.
    x265 = "libx265" if width >= 64 and height >= 16 else "libx264"
    if is_lossless(video.path):
        own = like.cctx.codec.id if container in like.container.format.name else None
        names = [x265 if name == "libx265" else name for name in _LOSSLESS_IN[container]]
        if container == "avi" and not own and (colours.matrix != RGB or colours.space):
            names.remove("ffv1")  # neither of which holds colour tags
        for name in sorted(names, key=lambda name: av.Codec(name, "w").id != own):
            if format := _format_holding(colours.format, name):
                return name, _LOSSLESS[name], replace(colours, format=format)
        log.warning("%s cannot be lossless, as its input is; use --format mkv for that.", path)
    deep = colours.depth == UINT16
    name = _LOSSY_BY_DEPTH.get(container, ("libx264", x265))[deep]
    if name == "libsvtav1" and min(width, height) < 16:  # which would corrupt memory too
        raise TenshotError(f"{video.path} is too small for 10-bit WebM; use --format mkv.")
    options, factors = _LOSSY[name]
    factor = round(np.interp(quality or _DEFAULT_QUALITY, _QUALITIES, factors))
    if colours.transfer in (PQ, HLG):  # where all but the highlights lies in far fewer levels
        factor = max(1, factor - 5)
    format = "yuv420p10le" if deep else "yuv420p"
    matrix = BT709 if colours.matrix == RGB else colours.matrix
    colours = replace(colours, format=format, matrix=matrix, range=LIMITED)
    return name, options | {"crf": str(factor)}, colours


def _format_holding(own: str, encoder: str) -> str | None:
    """The encoder's pixel format that loses nothing of `own`, if it has one."""
    rgb = av.VideoFormat(own).is_rgb
    formats = [
        each
        for each in av.Codec(encoder, "w").video_formats or []
        if each.is_rgb == rgb and len(each.components) == 3 and not each.name.startswith("yuvj")
    ]
    if not formats:
        return None
    best, loss = find_best_pix_fmt_of_list(formats, own)
    lost = loss & ~(PixFmtLoss.EXCESS_DEPTH | PixFmtLoss.EXCESS_RESOLUTION)
    return best.name if best and not lost else None


def _keep_unchanged(after: av.VideoFrame, before: av.VideoFrame, source: av.VideoFrame) -> None:
    """The way through RGB rounds and clips, so a sample that was not changed is the source's."""
    dtype = np.uint16 if after.format.components[0].bits > 8 else np.uint8
    for planes in zip(after.planes, before.planes, source.planes, strict=False):
        new, old, own = (
            np.frombuffer(plane, dtype).reshape(plane.height, -1)[:, : plane.width]
            for plane in planes
        )
        np.copyto(new, own, where=new == old)
