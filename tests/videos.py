"""Synthetic videos for the tests."""

from fractions import Fraction

import av
import numpy as np
from pictures import scene

from tenshot.io.formats import Saving
from tenshot.io.video.rewriting import rewrite_video

FRAMES = [scene(seed, 48, 64) for seed in range(8)]
TIMES = [0, 40, 80, 200, 240, 400, 440, 480]  # as a phone saves them: unevenly


def write_video(path, frames=FRAMES, rotation=0, pixels="yuv420p"):
    with av.open(path, "w") as file:
        file.metadata["location"] = "+48.8577+002.2950/"
        video = file.add_stream("libx264", 25, {"crf": "10"})
        codec = video.codec_context
        codec.height, codec.width, codec.pix_fmt = *frames[0].shape[:2], pixels
        video.time_base = codec.time_base = Fraction(1, 1000)
        video.set_display_rotation(rotation)
        sound = file.add_stream("aac", 48000, layout="mono")
        tone = av.AudioFrame.from_ndarray(
            np.sin(np.arange(24000, dtype="f4") / 9)[None], "fltp", "mono"
        )
        tone.sample_rate, tone.pts = 48000, 0
        file.mux([*sound.encode(tone), *sound.encode()])
        for picture, time in zip(frames, TIMES, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            file.mux(video.encode(frame))
        file.mux(video.encode())
    return path


def write_clip(
    path,
    frames=FRAMES,
    codec="libx264",
    pixels="yuv420p",
    options=None,
    *,
    times=None,
    held=1,
    muxer=None,
    extras=(),
    **settings,
):
    """At 25 frames a second. `times` and `held`, the last frame's duration, count such frames.

    `settings` are the encoder's. Each of `extras` adds to the file, and gives its packets.
    """
    frames = [
        av.VideoFrame.from_ndarray(each, "rgb24") if isinstance(each, np.ndarray) else each
        for each in frames
    ]
    container = {".mts": "mpegts"}.get(path.suffix)
    with av.open(path, "w", container, container_options=muxer) as file:
        video = file.add_stream(codec, 25, {"crf": "10"} if options is None else options)
        size = {"width": frames[0].width, "height": frames[0].height}
        for name, value in (size | {"pix_fmt": pixels, "thread_count": 1} | settings).items():
            setattr(video.cctx, name, value)
        packets = [packet for make in [add(file) for add in extras] for packet in make()]
        times = times or range(len(frames))
        for frame, time in zip(frames, times, strict=True):
            frame.pts, frame.time_base = time, Fraction(1, 25)
            for name in settings.keys() & {"colorspace", "color_range"}:
                setattr(frame, name, settings[name])
            packets += video.encode(frame)
        packets += video.encode()
        for packet in packets:
            if packet.stream is video:
                packet.duration = held if packet.pts == times[-1] else 1
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def sound(codec, layout="mono", seconds=0.32, start=0, rate=48000, disposition=0, **tags):
    def add(file):
        track = file.add_stream(codec, rate, layout=layout)
        track.metadata.update(tags)
        track.disposition = disposition
        wave = np.sin(np.arange(round(seconds * rate), dtype="f4") / 9) / 2
        tone = av.AudioFrame.from_ndarray(np.tile(wave, (track.cctx.channels, 1)), "fltp", layout)
        tone.sample_rate, tone.pts = rate, round(start * rate)
        return lambda: [*track.encode(tone), *track.encode()]

    return add


def subtitles(*cues, disposition=0, **tags):
    """Each cue is its start and end in milliseconds, and its text."""

    def add(file):
        track = file.add_mux_stream("subrip")
        track.metadata.update(tags)
        track.disposition = disposition
        packets = [av.Packet(text.encode()) for *_, text in cues]
        for packet, (start, end, _) in zip(packets, cues, strict=True):
            packet.stream, packet.time_base = track, Fraction(1, 1000)
            packet.pts, packet.dts, packet.duration = start, start, end - start
        return lambda: packets

    return add


def planes_of(rgb, red=0.2126, blue=0.0722, bits=8, full=False):
    """A 4:4:4 frame of values from 0 to 1, by the standards' formulas. BT.709 is the default."""
    luma = rgb @ [red, 1 - red - blue, blue]
    chroma = np.stack([(rgb[..., 2] - luma) / (1 - blue), (rgb[..., 0] - luma) / (1 - red)]) / 2
    black, lumas, chromas = (0, 255, 255) if full else (16, 219, 224)
    planes = np.stack([black + lumas * luma, *(128 + chromas * chroma)]) * 2 ** (bits - 8)
    frame = av.VideoFrame(*rgb.shape[1::-1], "yuv444p" + "10le" * (bits == 10))
    for plane, values in zip(samples_of(frame), planes, strict=True):
        plane[:] = values.round()
    return frame


def samples_of(frame):
    dtype = "u2" if frame.format.components[0].bits > 8 else "u1"
    return [
        np.frombuffer(plane, dtype).reshape(plane.height, -1)[:, : plane.width]
        for plane in frame.planes
    ]


def decoded(path, **track):
    with av.open(path) as file:
        return list(file.decode(**track))


def rewritten(source, suffix, change=lambda pixels: pixels, **saving):
    path = source.with_name(f"{source.name}.{suffix}")
    rewrite_video(source, change, path, path, Saving(**saving))
    return path
