"""Reading video, through PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tenshot.errors import TenshotError
from tenshot.extras import require_extra
from tenshot.media.formats import VIDEOS_READ, Header, check_size
from tenshot.media.picture import UINT8, UINT16, Pixels

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

# A playlist under a video's name must not make FFmpeg open other files, or the network.
_DEMUXERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf"


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEOS_READ


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    require_extra("video", path)
    import av

    options = {"protocol_whitelist": "file", "format_whitelist": _DEMUXERS}
    try:
        with av.open(str(path.absolute()), options=options) as file:
            stream = file.streams.best("video")
            if not isinstance(stream, av.VideoStream) or not stream.codec_context:
                raise TenshotError(f"{path} holds no video that can be decoded; remove it.")
            check_size(path, stream.codec_context.width, stream.codec_context.height)
            stream.codec_context.thread_type = (
                "AUTO"  # so that the next frames are decoded meanwhile
            )
            yield file, stream
    except av.FFmpegError as error:
        raise TenshotError(
            f"Cannot read {path} as a video ({error.strerror}); remove it or save it again."
        ) from error


def read_header(path: Path) -> Header:
    """Where the container does not count its frames, they are estimated."""
    with open_video(path) as (file, stream):
        codec = stream.codec_context
        frames = stream.frames or round((file.duration or 0) / 1e6 * (stream.guessed_rate or 0))
        deep = codec.format is not None and codec.format.components[0].bits > 8
        return Header(codec.width, codec.height, UINT16 if deep else UINT8, False, max(1, frames))


def read_frame(path: Path, index: int) -> Pixels:
    """The frame at the time that `index` has at the mean rate, or else the last one."""
    with open_video(path) as (file, stream):
        time = stream.start_time or 0
        if index and stream.average_rate and stream.time_base:
            time += int(index / float(stream.average_rate) / float(stream.time_base))
            file.seek(time, stream=stream)
        frame = None
        for frame in file.decode(stream):
            if frame.pts is None or frame.pts >= time:
                break
        if frame is None:
            raise TenshotError(f"{path} ends before its frame {index}; save it again.")
        return upright(frame)


def upright(frame: VideoFrame) -> Pixels:
    """RGB, turned and mirrored as players show it."""
    pixels = frame.to_ndarray(format="rgb48le" if is_deep(frame) else "rgb24")
    a, b, c, d = _display_matrix(frame)
    if is_turned(frame):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return np.ascontiguousarray(pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])


def is_deep(frame: VideoFrame) -> bool:
    return frame.format.components[0].bits > 8


def is_turned(frame: VideoFrame) -> bool:
    a, b, _, _ = _display_matrix(frame)
    return abs(b) > abs(a)


def _display_matrix(frame: VideoFrame) -> list[int]:
    """a, b, c and d, by which the stored point (x, y) is shown at (ax + cy, bx + dy)."""
    data = frame.side_data.get("DISPLAYMATRIX")
    return np.frombuffer(bytes(data), np.int32)[[0, 1, 3, 4]].tolist() if data else [1, 0, 0, 1]
