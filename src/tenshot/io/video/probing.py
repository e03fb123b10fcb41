"""What is found out about a video before any of it is used."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from tenshot.errors import TenshotError
from tenshot.io.formats import check_size
from tenshot.io.picture import Pixels
from tenshot.io.video.colours import Colours
from tenshot.io.video.truncation import ends_early

# A playlist under a video's name must not make FFmpeg open other files, or the network.
_DEMUXERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf"
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own ignore WebM's alpha
_OPAQUE = 250  # of 255, since alpha is compressed too
_LOSSLESS_FRAMES = 100  # that are looked at; a lossy video may begin with a few easy ones


@dataclass(frozen=True, eq=False)
class Video:
    path: Path
    width: int  # as stored
    height: int
    # a, b, c and d, by which the stored point (x, y) is shown at (ax + cy, bx + dy)
    display_matrix: tuple[int, ...]
    colours: Colours
    captioned: bool  # has closed captions inside its frames
    times: NDArray[np.int64]  # of the frames, sorted, in the stream's time base
    keyframes: NDArray[np.int64]  # (N, 2): when each is shown, and when it is decoded
    rate: Fraction

    @property
    def turned(self) -> bool:
        return abs(self.display_matrix[1]) > abs(self.display_matrix[0])

    @property
    def upright_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.turned else (self.width, self.height)

    def upright(self, frame: av.VideoFrame) -> Pixels:
        """RGB in the video's own colour space, turned and mirrored as players show it."""
        pixels = self.colours.to_rgb(frame, self.width, self.height)
        a, b, c, d = self.display_matrix
        if self.turned:
            pixels, a, d = pixels.swapaxes(0, 1), c, b
        return np.ascontiguousarray(pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    options = {"protocol_whitelist": "file", "format_whitelist": _DEMUXERS}
    with _explained(path), av.open(path.absolute(), options=options) as file:
        stream = file.streams.best("video")
        if not isinstance(stream, av.VideoStream) or not stream.cctx:
            raise TenshotError(f"{path} holds no video that can be decoded; remove it.")
        check_size(path, stream.cctx.width, stream.cctx.height)
        stream.cctx.thread_type = "AUTO"  # so that the next frames are decoded meanwhile
        yield file, stream


def probe(path: Path) -> Video:
    """Reads the whole file, but decodes little of it, and only once while it stays the same."""
    with _explained(path):
        status = path.stat()
    return _probe(path, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(1024)
def _probe(path: Path, version: tuple[int, ...]) -> Video:
    with open_video(path) as (file, stream):
        times, keyframes, last_packets = _scan(file, stream)
        if ends_early(path, file, last_packets):
            raise TenshotError(f"{path} ends early; copy it again, or save what is left anew.")
        rate = _rate(stream, times)
    with open_video(path) as (file, stream):
        first = next(file.decode(stream), None)
        if first is None or not times.size:
            raise TenshotError(f"{path} holds no frames; remove it.")
        colours, size = Colours.of(first), (first.width, first.height)
        colours.to_rgb(first, *size)  # which fails for the few matrices that FFmpeg lacks
    if _is_transparent(path, first):
        raise TenshotError(f"{path} has transparency; save its frames as PNG files.")
    data = first.side_data.get("DISPLAYMATRIX")
    matrix = np.frombuffer(bytes(data), np.int32)[[0, 1, 3, 4]].tolist() if data else [1, 0, 0, 1]
    captioned = first.side_data.get("A53_CC") is not None
    return Video(path, *size, tuple(matrix), colours, captioned, times, keyframes, rate)


def is_lossless(path: Path) -> bool:
    with open_video(path) as (file, stream):
        codec = stream.cctx.codec
        if codec.name == "hevc":  # x265 lists its settings, in the header or the first frame
            first = next(file.demux(stream))
            return b" lossless " in (stream.cctx.extradata or b"") + bytes(first)
        if codec.name in ("h264", "vp9"):  # whose quantiser is then 0
            stream.cctx.options = {"export_side_data": "venc_params"}
            return all(
                getattr(frame.side_data.get("VIDEO_ENC_PARAMS"), "qp", None) == 0
                for frame in islice(file.decode(stream), _LOSSLESS_FRAMES)
            )
        return codec.lossless and not codec.lossy


def _scan(
    file: InputContainer, stream: av.VideoStream
) -> tuple[NDArray[np.int64], NDArray[np.int64], list[av.Packet[Any]]]:
    """`Video.times`, `Video.keyframes`, and the last packet of each track."""
    times, keyframes, last, time = [], [], {}, 0
    for packet in file.demux():
        if packet.size:
            last[packet.stream_index] = packet
        if not packet.size or packet.stream is not stream:
            continue
        shown = packet.dts if file.format.name == "avi" else packet.pts  # AVI has no other times
        time = time if shown is None else shown
        if packet.is_keyframe:
            keyframes.append((time, time if packet.dts is None else packet.dts))
        if not packet.is_discard:  # by an edit list
            times.append(time)
    keys = np.array(keyframes, np.int64).reshape(-1, 2)
    return np.sort(np.array(times, np.int64)), keys, list(last.values())


def _rate(stream: av.VideoStream, times: NDArray[np.int64]) -> Fraction:
    """FFmpeg's guess, unless that is the rate of the fields or of the clock."""
    guess = Fraction(1 * (stream.guessed_rate or 25))
    gaps = np.diff(np.unique(times)) * float(stream.time_base)
    if not gaps.size:
        return guess
    mean = 1 / float(gaps.mean())
    quick, usual = (1 / np.quantile(gaps, [0.25, 0.5], method="lower")).clip(min=mean).tolist()
    return guess if 0.99 * mean < guess < 1.1 * quick else Fraction(usual).limit_denominator(1001)


def _is_transparent(path: Path, first: av.VideoFrame) -> bool:
    """Browsers and editors also write an alpha channel when it is opaque throughout."""
    with open_video(path) as (file, stream):
        decoder = stream.cctx
        tags = {name.lower(): value for name, value in stream.metadata.items()}
        if tags.get("alpha_mode", "0") != "0" and decoder.name in _ALPHA_DECODERS:
            decoder = av.Codec(_ALPHA_DECODERS[decoder.name]).create("video")
        elif not any(each.is_alpha for each in first.format.components):
            return False
        return any(
            frame.to_ndarray(format="rgba")[..., 3].min() < _OPAQUE
            for packet in file.demux(stream)
            for frame in decoder.decode(packet)
        )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise TenshotError(
            f"Cannot read {path} as a video ({error.strerror}); remove it or save it again."
        ) from error
