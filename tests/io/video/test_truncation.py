import numpy as np
import pytest
from videos import decoded, rewritten, sound, write_clip

from tenshot import TenshotError
from tenshot.io.video import read_header

NOISE = np.random.default_rng(0).integers(0, 256, (8, 32, 32, 3), dtype="u1")
VP9 = {"codec": "libvpx-vp9", "options": {"deadline": "realtime"}}
KINDS = {
    "a.mkv": {},
    "a.webm": VP9,
    "live.webm": VP9 | {"muxer": {"live": "1"}},
    "a.mp4": {"muxer": {"movflags": "faststart"}},
    "fragments.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "a.avi": {},
    "a.wmv": {"codec": "wmv2", "options": {}},
    "a.mts": {},
}


@pytest.mark.parametrize("name", KINDS)
def test_a_cut_video_ends_early(tmp_path, name):
    source = write_clip(tmp_path / name, NOISE, **KINDS[name])
    assert read_header(source).pages == 8
    whole = source.read_bytes()
    source.write_bytes(whole[: len(whole) * 3 // 4 | 1])
    for use in (read_header, lambda path: rewritten(path, "mkv")):
        with pytest.raises(TenshotError, match="ends early"):
            use(source)


@pytest.mark.parametrize("name", ["a.mkv", "a.avi"])
def test_so_does_a_download_that_was_given_its_size_first(tmp_path, name):
    source = write_clip(tmp_path / name, [*NOISE] * 4, options={"g": "1"})
    whole = source.read_bytes()
    source.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    with pytest.raises(TenshotError, match="ends early"):
        read_header(source)


@pytest.mark.parametrize("suffix", ["mkv", "mp4"])
@pytest.mark.parametrize(
    ("unusual", "frames"),
    [
        ({"extras": [sound("aac", seconds=3)]}, 8),
        ({"times": [0, 1, 2, 30, 31, 90, 91, 92], "held": 200}, 8),
        ({"times": range(2500, 2508)}, 8),
        ({"times": range(-3, 5)}, None),  # an edit list, in MP4
    ],
)
def test_a_whole_video_does_not(tmp_path, suffix, unusual, frames):
    source = write_clip(tmp_path / f"a.{suffix}", **unusual)
    frames = frames or len(decoded(source, video=0))
    source.write_bytes(source.read_bytes() + b"appended by a camera")
    assert read_header(source).pages == len(decoded(rewritten(source, "mp4"), video=0)) == frames
