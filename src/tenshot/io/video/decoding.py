"""A video's frames, in order and deinterlaced."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby

import av
from av.filter import Graph

from tenshot.errors import TenshotError
from tenshot.io.video.probing import Video, open_video

Packets = Iterable[av.Packet[av.VideoStream]]


def frames_of(video: Video, stream: av.VideoStream, packets: Packets) -> Iterator[av.VideoFrame]:
    """Their times are in the stream's time base."""
    frames = _decoded(video, stream, packets)
    # A filter takes one size, and a broadcast can change it.
    for _, alike in groupby(frames, lambda frame: (frame.width, frame.height, frame.format.name)):
        for frame in alike:
            if frame.interlaced_frame:
                yield from _deinterlaced(frame, alike, stream)  # noqa: B031
            else:
                yield frame


def frame_at(video: Video, index: int) -> av.VideoFrame:
    """Beyond the last frame, it is the last."""
    time = int(video.times[min(index, len(video.times) - 1)])
    with open_video(video.path) as (file, stream):
        earlier = video.keyframes[video.keyframes[:, 0] <= time]
        if len(earlier) > 1:
            # MPEG's streams are searched by the times of decoding, and stop at any kind of frame.
            file.seek(int(earlier[-1, int(file.format.name.startswith("mpeg"))]), stream=stream)
        frame = None
        for frame in frames_of(video, stream, file.demux(stream)):
            if frame.pts is not None and frame.pts >= time:
                break
    if frame is None:
        raise TenshotError(f"{video.path} is damaged at its frame {index}; copy it again.")
    return frame


def _decoded(video: Video, stream: av.VideoStream, packets: Packets) -> Iterator[av.VideoFrame]:
    waiting: list[int] = []  # an AVI gives its frames' times in the order of decoding
    for packet in packets:
        if stream.container.format.name == "avi" and packet.dts is not None:
            heapq.heappush(waiting, packet.dts)
        try:
            frames = stream.decode(packet)
        except av.FFmpegError as error:
            raise TenshotError(
                f"{video.path} is damaged ({error.strerror}); copy it again."
            ) from error
        for frame in frames:
            if waiting:
                frame.pts = heapq.heappop(waiting)
            yield frame


def _deinterlaced(
    first: av.VideoFrame, rest: Iterator[av.VideoFrame], stream: av.VideoStream
) -> Iterator[av.VideoFrame]:
    """One frame for each, at the moment of its first field."""
    graph = Graph()
    graph.link_nodes(
        graph.add_buffer(first, time_base=stream.time_base),
        graph.add("bwdif", mode="send_frame", deint="interlaced"),
        graph.add("settb", f"{stream.time_base.num}/{stream.time_base.den}"),
        graph.add("buffersink"),
    ).configure()
    for frame in chain([first], rest, [None]):
        graph.vpush(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield graph.vpull()
