"""A video's other tracks: each is copied, converted, or named in a notice."""

import logging
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream
from av.subtitles.stream import SubtitleStream

from tenshot.errors import TenshotError
from tenshot.io.video.subtitles import SubtitleConverter

log = logging.getLogger(__name__)

# Makes a track's packets from one of its source's. The last of those is empty.
Convert = Callable[[av.Packet[Any]], list[av.Packet[Any]]]
Track = tuple[Stream, Convert]

# The beginnings of the names of the codecs that players take in each container. FFmpeg's own lists
# are longer, and hold some that it then refuses. They are right for Matroska and WebM.
_COPIED = {
    "mp4": ("aac", "mp2", "mp3", "ac3", "eac3", "dts", "alac", "flac", "opus", "mov_text"),
    "mov": ("aac", "mp3", "ac3", "eac3", "alac", "pcm_s16", "pcm_s24", "pcm_f32", "mov_text"),
    "avi": ("mp2", "mp3", "ac3", "pcm_s16le", "pcm_s24le", "pcm_u8"),
}
# Container: the encoders for sound that is lossy, and that is not
_SOUND = {
    "mp4": ("aac", "aac"),
    "mov": ("aac", "pcm_s24le"),
    "matroska": ("aac", "pcm_s24le"),
    "webm": ("libopus", "libopus"),
    "avi": ("pcm_s16le", "pcm_s24le"),
}
_SUBTITLES = {"mp4": "mov_text", "mov": "mov_text", "matroska": "ass", "webm": "webvtt"}
# The layouts that both AAC and Opus have, by their number of channels from one
_LAYOUTS = ("mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1")
_BIT_RATE = 96_000  # of a channel
_IN_STEP = 0.03  # seconds, or about one packet


def other_tracks(
    file: InputContainer, picture: Stream, output: OutputContainer, path: Path, start: Fraction
) -> dict[Stream, Track]:
    """Adds to `output` a track for each that it can hold. Times are less `start` seconds."""
    tracks: dict[Stream, Track] = {}
    for stream in file.streams:
        if stream is picture or (stream.type == "data" and _holds_chapters(file, stream)):
            continue
        if isinstance(stream, av.AudioStream) and stream.cctx:
            tracks[stream] = _sound(stream, output, path, start)
        elif isinstance(stream, SubtitleStream) and (track := _subtitles(stream, output)):
            tracks[stream] = track
        elif _is_font(stream) and output.format.name == "matroska":
            output.add_stream_from_template(stream)
        else:
            log.warning("%s lacks its input's track %d (%s).", path, stream.index, _named(stream))
    return tracks


def _sound(stream: av.AudioStream, output: OutputContainer, path: Path, start: Fraction) -> Track:
    container, source = output.format.name, stream.cctx
    # Sound in an AVI has no times, so it must begin with the video.
    delay = (stream.start_time or 0) * stream.time_base - start
    if _is_held(stream, output) and (container != "avi" or abs(delay) < _IN_STEP):
        return _copied(stream, output)

    name = _SOUND[container][source.codec.lossless]
    layout, rates = source.layout.name, av.Codec(name, "w").audio_rates
    if not source.channels or not source.sample_rate:
        raise TenshotError(f"{stream.container.name} has damaged sound; save it again.")
    if not name.startswith("pcm"):
        if source.channels > len(_LAYOUTS):
            raise TenshotError(
                f"{path} cannot hold sound of {source.channels} channels; use --format mov."
            )
        layout = _LAYOUTS[source.channels - 1]
    rate = source.sample_rate if not rates or source.sample_rate in rates else 48000
    track = output.add_stream(name, rate, layout=layout)
    assert isinstance(track, av.AudioStream)
    track.cctx.bit_rate = _BIT_RATE * source.channels
    log.info("%s has its %s sound as %s.", path, _codec(stream), _codec(track))
    # Silence fills the gaps, so that the sound stays in step.
    options = {"async": "1"} | ({"first_pts": "0"} if container == "avi" else {})
    resampler = av.AudioResampler(track.cctx.format, layout, rate, 1024, options)

    def convert(packet: av.Packet[Any]) -> list[av.Packet[Any]]:
        try:
            frames: list[av.AudioFrame | None] = [*stream.decode(packet)]
            frames += [] if packet.size else [None]
            resampled = [each for frame in frames for each in resampler.resample(frame)]
        except (av.FFmpegError, ValueError) as error:  # the latter if its channels change
            raise TenshotError(
                f"The sound of {stream.container.name} is damaged, or changes its format; "
                "use --format mkv, which copies it."
            ) from error
        packets = [each for frame in resampled for each in track.encode(frame)]
        return packets if packet.size else packets + track.encode()

    return track, convert


def _subtitles(stream: SubtitleStream, output: OutputContainer) -> Track | None:
    if not stream.cctx:
        return None
    if _is_held(stream, output):
        return _copied(stream, output)
    if not stream.cctx.codec.text_sub or output.format.name not in _SUBTITLES:
        return None
    track = output.add_stream(_SUBTITLES[output.format.name])
    assert isinstance(track, SubtitleStream)
    return track, SubtitleConverter(stream, track)


def _copied(stream: Stream, output: OutputContainer) -> Track:
    track = output.add_stream_from_template(stream, opaque=True)

    def convert(packet: av.Packet[Any]) -> list[av.Packet[Any]]:
        packet.stream = track
        return [packet] if packet.size else []

    return track, convert


def _is_held(stream: Stream, output: OutputContainer) -> bool:
    assert stream.cctx
    if (
        isinstance(stream, av.AudioStream)
        and _codec(stream) == "mp3"
        and output.format.name == "mp4"
    ):
        return stream.cctx.sample_rate >= 16000  # the lowest that the standard allows
    if names := _COPIED.get(output.format.name):
        return _codec(stream).startswith(names) and _codec(stream) != "aac_latm"
    return stream.cctx.name in output.supported_codecs


def _is_font(stream: Stream) -> bool:
    """Subtitles need theirs."""
    name = stream.metadata.get("filename", "").lower()
    return stream.type == "attachment" and name.endswith((".ttf", ".otf", ".ttc"))


def _holds_chapters(file: InputContainer, stream: Stream) -> bool:
    return stream.name == "bin_data" and bool(file.chapters())


def _codec(stream: Stream) -> str:
    return stream.cctx.codec.canonical_name if stream.cctx else "unknown"


def _named(stream: Stream) -> str:
    if stream.disposition & Disposition.attached_pic:
        return "a cover picture, which is never kept"
    if stream.type == "subtitle" and stream.cctx:
        return f"{_codec(stream)} subtitles, which --format mkv may keep"
    kinds = {"data": "timecode or sensor data", "video": "another picture track"}
    return kinds.get(stream.type, f"{stream.type} of a kind that cannot be kept")
