"""A synthetic video for the tests."""

from fractions import Fraction

import av
import numpy as np
from pictures import scene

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
