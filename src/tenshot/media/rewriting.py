"""Writing a video again with other pixels, a frame at a time. Needs the `video` extra."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer, OutputContainer

from tenshot.errors import TenshotError
from tenshot.media.formats import CONTAINERS
from tenshot.media.picture import Pixels
from tenshot.media.video import is_deep, is_turned, open_video, upright

_OPTIONS = {
    "libx264": {"crf": "18", "preset": "veryfast"},
    "libx265": {"crf": "20", "preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx-vp9": {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "8", "row-mt": "1"},
}
_RGB, _BT709, _LIMITED = 0, 1, 1  # FFmpeg's numbers for two matrices and a range


def rewrite_video(
    source: Path, change: Callable[[Pixels], Pixels], partial: Path, path: Path
) -> None:
    """Write into `partial` the file that is to become `path`. `change` gets upright RGB.

    Frames keep their times, and sound and subtitles are copied. Tags and data tracks, which may
    hold a location, are not.
    """
    container = CONTAINERS[path.suffix.lower()]
    with open_video(source) as (file, stream):
        first = next(file.decode(stream), None)
        if first is None:
            raise TenshotError(f"{source} holds no frames; remove it.")
        if any(each.is_alpha for each in first.format.components):
            raise TenshotError(f"{source} has transparency; save its frames as PNG files.")
    with (
        open_video(source) as (file, stream),
        _explained(path),
        av.open(str(partial.absolute()), "w", container) as output,
    ):
        encoder = _Encoder(output, stream, first, container)
        others = _other_tracks(file, output)
        for packet, frames in _decoded(source, file, stream, list(others)):
            for frame in frames:
                output.mux(encoder.encode(change(upright(frame)), frame))
            if (track := others.get(packet.stream)) is None:
                continue
            if track.codec_context and track.codec_context.name != packet.stream.codec_context.name:
                for sound in packet.decode():
                    output.mux(track.encode(sound))
                output.mux([] if packet.size else track.encode())
            elif packet.size:  # the last one is empty
                packet.stream = track
                output.mux(packet)
        output.mux(encoder.stream.encode())


def _other_tracks(file: InputContainer, output: OutputContainer) -> dict[Any, Any]:
    """Sound that the container cannot hold is encoded again; such subtitles are left out."""
    tracks: dict[Any, Any] = {}
    for stream in chain(file.streams.audio, file.streams.subtitles):
        codec = stream.codec_context
        if codec and codec.codec.canonical_name in output.supported_codecs:
            tracks[stream] = output.add_stream_from_template(stream)
        elif codec and isinstance(stream, av.AudioStream):
            name = "libopus" if output.format.name == "webm" else "aac"
            tracks[stream] = output.add_stream(name, 48000)
    return tracks


def _decoded(
    source: Path, file: InputContainer, video: av.VideoStream, others: list[Any]
) -> Iterator[tuple[Any, list[av.VideoFrame]]]:
    """Each packet, with the frames that it completes."""
    count = 0
    try:
        for packet in file.demux(video, *others):
            count += packet.stream is video and packet.size > 0
            yield packet, video.decode(packet) if packet.stream is video else []
    except av.FFmpegError as error:
        raise TenshotError(f"{source} is damaged ({error.strerror}); copy it again.") from error
    if count < len(video.index_entries):
        raise TenshotError(f"{source} ends early, after {count} frames; copy it again.")


class _Encoder:
    """Keeps the input's depth, colour tags and pixel shape."""

    def __init__(
        self, output: OutputContainer, like: av.VideoStream, first: av.VideoFrame, container: str
    ) -> None:
        deep, turned = is_deep(first), is_turned(first)
        name = "libvpx-vp9" if container == "webm" else "libx265" if deep else "libx264"
        rate = like.guessed_rate or Fraction(25)
        stream = output.add_stream(name, rate, _OPTIONS[name])
        assert isinstance(stream, av.VideoStream)
        self.stream, self.codec = stream, stream.codec_context
        codec = self.codec
        codec.width, codec.height = (first.width, first.height)[:: -1 if turned else 1]
        halved = "444" if codec.width % 2 or codec.height % 2 else "420"
        codec.pix_fmt = f"yuv{halved}p" + "10le" * deep
        codec.time_base = stream.time_base = like.time_base
        codec.colorspace = _BT709 if first.colorspace == _RGB else first.colorspace
        codec.color_range = _LIMITED
        codec.color_primaries, codec.color_trc = first.color_primaries, first.color_trc
        codec.thread_type = "AUTO"
        if shape := like.sample_aspect_ratio:
            codec.sample_aspect_ratio = 1 / shape if turned else shape
        if container == "avi":  # which cannot say that frames are stored out of order
            codec.max_b_frames = 0
        if name == "libx265" and container in ("mp4", "mov"):
            codec.codec_tag = "hvc1"  # the only tag that Apple's players take
        self.tick = max(1, round(1 / float(rate) / float(like.time_base or 1)))
        self.latest: int | None = None

    def encode(self, pixels: Pixels, like: av.VideoFrame) -> list[Any]:
        codec = self.codec
        frame = av.VideoFrame.from_ndarray(pixels, "rgb48le" if pixels.itemsize > 1 else "rgb24")
        frame.colorspace = codec.colorspace
        frame = frame.reformat(codec.width, codec.height, codec.pix_fmt, dst_color_range=_LIMITED)
        time = like.pts
        if time is None or (self.latest is not None and time <= self.latest):  # as in an AVI
            time = 0 if self.latest is None else self.latest + self.tick
        frame.pts, frame.time_base, frame.duration = time, codec.time_base, like.duration
        self.latest = time
        return self.stream.encode(frame)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise TenshotError(
            f"Cannot write {path} ({error.strerror}); make room on the disk, or try --format mkv."
        ) from error
