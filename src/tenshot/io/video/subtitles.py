"""Text subtitles in another codec."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle, SubtitleSet

_FIELDS = 8  # of an ASS line, before its text


@dataclass(frozen=True)
class _Cue:
    end: int
    line: bytes  # in ASS, as every decoder gives it


class SubtitleConverter:
    """MP4 and MOV show one cue at a time, so those that overlap are joined while they do."""

    def __init__(self, stream: SubtitleStream, track: SubtitleStream) -> None:
        self.stream, self.track = stream, track
        stream.cctx.open(strict=False)  # which makes the header with the styles
        track.cctx.subtitle_header = stream.cctx.subtitle_header
        track.cctx.time_base = track.time_base = Fraction(1, 1000)
        if track.cctx.name == "mov_text":
            track.cctx.codec_tag = "tx3g"  # which players take for subtitles, in MOV too
        self.shown: list[_Cue] = []
        self.time = 0  # until which all is written

    def __call__(self, packet: av.Packet[Any]) -> list[av.Packet[Any]]:
        if not packet.size:
            return self._until(max((cue.end for cue in self.shown), default=0))
        start = max(0, packet.pts or 0)
        end = (packet.pts or 0) + (packet.duration or 0)
        lines = self.stream.cctx.decode2(packet) or ()
        cues = [_Cue(end, each.ass) for each in lines if isinstance(each, AssSubtitle)]
        if self.track.cctx.name != "mov_text":
            return [self._packet(cue.line, start, end) for cue in cues if end > start]
        packets = self._until(start)
        self.shown += [cue for cue in cues if end > self.time]
        return packets

    def _until(self, time: int) -> list[av.Packet[Any]]:
        packets = []
        while self.shown and self.time < time:
            end = min(time, *(cue.end for cue in self.shown))
            others = (cue.line.split(b",", _FIELDS)[-1] for cue in self.shown[1:])
            packets.append(self._packet(rb"\N".join([self.shown[0].line, *others]), self.time, end))
            self.shown, self.time = [cue for cue in self.shown if cue.end > end], end
        self.time = max(self.time, time)
        return packets

    def _packet(self, line: bytes, start: int, end: int) -> av.Packet[Any]:
        packet = self.track.cctx.encode_subtitle(SubtitleSet.create(line, 0, 0))
        packet.stream, packet.time_base = self.track, self.stream.time_base
        packet.pts, packet.dts, packet.duration = start, start, end - start
        return packet
