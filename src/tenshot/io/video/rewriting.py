"""Writing a video again with other pixels, a frame at a time."""

import errno
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from tenshot.errors import TenshotError
from tenshot.io.formats import CONTAINERS, Saving
from tenshot.io.picture import Pixels
from tenshot.io.video.decoding import frames_of
from tenshot.io.video.encoding import Encoder
from tenshot.io.video.metadata import describe_file, describe_track, report_losses
from tenshot.io.video.probing import open_video, probe
from tenshot.io.video.tracks import other_tracks
from tenshot.outputs import explained_writing

log = logging.getLogger(__name__)

_DISK_ERRORS = {
    errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.ENOENT, errno.EIO
}  # fmt: skip


def rewrite_video(
    source: Path, change: Callable[[Pixels], Pixels], partial: Path, path: Path, saving: Saving
) -> None:
    """Write into `partial` the file that is to become `path`. `change` works on upright sRGB."""
    video = probe(source)
    space = video.colours.space
    with open_video(source) as (file, stream), _explained(path):
        start = Fraction(max(0, file.start_time or 0), av.time_base)
        with av.open(partial.absolute(), "w", CONTAINERS[path.suffix.lower()]) as output:
            encoder = Encoder(output, stream, video, path, saving.quality, start)
            tracks = other_tracks(file, stream, output, path, start)
            describe_track(stream, encoder.stream, saving.strip)
            for other, (track, _) in tracks.items():
                describe_track(other, track, saving.strip)
            languages = [track.language for track, _ in tracks.values() if track.language]
            if not saving.strip:
                describe_file(file, output, start)
            if video.captioned:
                log.warning("%s lacks the closed captions inside its input's frames.", path)
            output.start_encoding()

            def picture_packets() -> Iterator[av.Packet[Any]]:
                """The other tracks' packets are written as they come by."""
                for packet in file.demux(stream, *tracks):
                    if (other := packet.stream) is stream:
                        yield packet
                    elif other:
                        _shift(packet, start)
                        output.mux(tracks[other][1](packet))

            damaged = 0
            for frame in frames_of(video, stream, picture_packets()):
                damaged += frame.is_corrupt
                given = video.upright(frame)
                if space:
                    shown = space.to_srgb(given)
                    pixels = space.from_srgb(change(shown), shown, given)
                else:
                    pixels = change(given)
                output.mux(encoder.encode(pixels, given, frame))
            output.mux(encoder.stream.encode())
        if damaged:
            log.warning("%s is damaged in %d of its frames, and so is %s.", source, damaged, path)
        if not saving.strip:
            report_losses(file, languages, partial, path)


def _shift(packet: av.Packet[Any], start: Fraction) -> None:
    ticks = round(start / packet.time_base) if packet.size else 0
    packet.pts, packet.dts = (None if at is None else at - ticks for at in (packet.pts, packet.dts))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    with explained_writing(path):
        try:
            yield
        except av.FFmpegError as error:
            if error.errno in _DISK_ERRORS:
                raise OSError(error.errno, error.strerror) from error
            raise TenshotError(
                f"Cannot encode {path} ({error.strerror}); choose another container with --format."
            ) from error
