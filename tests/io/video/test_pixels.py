import os

import av
import numpy as np
import pytest
from pictures import scene
from videos import FRAMES, decoded, planes_of, rewritten, samples_of, write_clip

from tenshot import TenshotError
from tenshot.io.video import read_frame, read_header

PICTURE = scene(0, 64, 64)
BT709, BT601 = (0.2126, 0.0722), (0.299, 0.114)  # the weights of red and blue
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])


def pq(picture):
    power = ((picture / 255) ** 2.4 @ TO_BT2020.T * 203 / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(picture):
    light = (picture / 255) ** 2.4 @ TO_BT2020.T * 203 / 1000
    scene = light * (light @ [0.2627, 0.678, 0.0593])[..., None] ** (1 / 1.2 - 1)
    bright = 0.17883277 * np.log((12 * scene).clip(1) - 0.28466892) + 0.55991073
    return np.where(scene > 1 / 12, bright, (3 * scene) ** 0.5)


def p3(picture):
    light = ((picture / 255 + 0.055) / 1.055) ** 2.4 @ TO_P3.T
    return 1.055 * light ** (1 / 2.4) - 0.055


def tags_of(frame):
    return frame.color_primaries, frame.color_trc, frame.colorspace, frame.color_range


@pytest.mark.parametrize(
    ("signal", "primaries", "transfer", "suffix"),
    [(pq, 9, 16, "mov"), (pq, 9, 16, "webm"), (hlg, 9, 18, "mp4"), (p3, 12, 13, "mkv")],
)
def test_hdr_and_wide_gamut_get_the_look_of_sdr(tmp_path, signal, primaries, transfer, suffix):
    def frame(picture):
        return planes_of(signal(picture), 0.2627, 0.0593, bits=10)

    tags = {"color_primaries": primaries, "color_trc": transfer, "colorspace": 9, "color_range": 1}
    source = write_clip(
        tmp_path / "a.mkv", [frame(PICTURE)], "libx264", "yuv444p10le", {"qp": "1"}, **tags
    )
    assert np.abs(read_frame(source, 0) / 257 - PICTURE).mean() < 1
    (result,) = decoded(rewritten(source, suffix, np.invert, quality=100), video=0)
    assert tags_of(result) == (primaries, transfer, 9, 1)
    assert np.abs(samples_of(result)[0] - 1.0 * samples_of(frame(255 - PICTURE))[0]).mean() < 2


@pytest.mark.parametrize(
    ("height", "weights", "matrix", "full"),
    [(720, BT709, 1, False), (576, BT601, 6, False), (64, BT601, 6, True)],
)
def test_untagged_and_full_range_video_is_read_as_players_do(
    tmp_path, height, weights, matrix, full
):
    red = np.broadcast_to([200, 40, 60], (height, 64, 3))
    frame = planes_of(red / 255, *weights, full=full)
    tags = {"color_range": 2} if full else {}
    source = write_clip(tmp_path / "a.mp4", [frame], pixels="yuv444p", **tags)
    assert np.abs(read_frame(source, 0) - red).max() <= 2
    (result,) = decoded(rewritten(source, "mp4"), video=0)
    assert tags_of(result) == (1, 1, matrix, 1)
    assert np.abs(result.to_ndarray(format="rgb24") - red).max() <= 3


def test_ten_bit_white_is_white_to_the_last_column(tmp_path):
    white = planes_of(np.ones((33, 35, 3)), bits=10)
    source = write_clip(tmp_path / "a.mkv", [white], "ffv1", "yuv420p10le", {})
    assert read_frame(source, 0).min() > 65500
    black = write_clip(tmp_path / "b.mkv", [np.zeros((16, 16, 3), "u1")], pixels="yuv420p10le")
    (result,) = decoded(rewritten(black, "mp4", np.invert, quality=100), video=0)
    assert samples_of(result)[0].mean() == pytest.approx(940, abs=1)


@pytest.mark.parametrize(
    ("name", "codec", "pixels"), [("a.webm", "libvpx-vp9", "yuva420p"), ("a.mov", "qtrle", "argb")]
)
def test_transparency_is_refused_but_an_opaque_alpha_is_not(tmp_path, name, codec, pixels):
    def clip(last_alpha):
        bands = [np.dstack([PICTURE, np.full((64, 64), a, "u1")]) for a in (255, 255, last_alpha)]
        frames = [av.VideoFrame.from_ndarray(each, "rgba") for each in bands]
        return write_clip(tmp_path / f"{last_alpha}{name}", frames, codec, pixels, {})

    source = clip(0)
    for use in (read_header, lambda path: read_frame(path, 0), lambda path: rewritten(path, "mkv")):
        with pytest.raises(TenshotError, match="has transparency"):
            use(source)
    assert len(decoded(rewritten(clip(255), "mkv"), video=0)) == 3


def test_interlaced_video_is_deinterlaced(tmp_path):
    def bar(time):
        picture = np.zeros((64, 128, 3), "u1")
        picture[:, 6 * time : 6 * time + 16] = 255
        return picture

    def combing(pixels):
        return np.abs(np.diff(pixels.astype(float), axis=0)).mean()

    woven = [
        np.where(np.arange(64)[:, None, None] % 2, bar(t + 1), bar(t)) for t in range(0, 16, 2)
    ]
    options = {"crf": "10", "flags": "+ildct", "x264-params": "tff=1"}
    source = write_clip(tmp_path / "a.mts", woven, options=options)
    assert decoded(source, video=0)[0].interlaced_frame and combing(woven[3]) > 20
    assert combing(read_frame(source, 3)) < 2
    frames = decoded(rewritten(source, "mkv"), video=0)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(8) / 25)
    assert max(combing(frame.to_ndarray(format="rgb24")) for frame in frames[1:-1]) < 2


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "options", "suffix"),
    [
        ("a.mkv", "ffv1", "yuv420p", {}, "mkv"),
        ("a.mkv", "ffv1", "yuv422p10le", {}, "mp4"),
        ("a.mkv", "ffv1", "bgr0", {}, "mov"),
        ("a.mkv", "ffv1", "gbrp12le", {}, "avi"),
        ("a.mov", "rawvideo", "uyvy422", {}, "mkv"),
        ("a.avi", "huffyuv", "yuv422p", {}, "webm"),
        ("a.mp4", "libx264", "yuv420p", {"qp": "0"}, "mp4"),
        ("a.mp4", "libx265", "yuv420p", {"x265-params": "lossless=1:log-level=none"}, "mp4"),
        ("a.webm", "libvpx-vp9", "yuv420p", {"lossless": "1"}, "webm"),
    ],
)
def test_lossless_stays_lossless(tmp_path, name, codec, pixels, options, suffix):
    noise = np.random.default_rng(0).integers(0, 256, (2, 48, 64, 3), dtype="u1")
    source = write_clip(tmp_path / name, noise, codec, pixels, options)
    results = decoded(rewritten(source, suffix, quality=10), video=0)
    for result, given in zip(results, decoded(source, video=0), strict=True):
        planar = {"bgr0": "gbrp", "uyvy422": "yuv422p"}.get(pixels, pixels)
        pairs = zip(*(samples_of(x.reformat(format=planar)) for x in (result, given)), strict=True)
        assert all(np.array_equal(*pair) for pair in pairs)


def test_a_lossless_result_has_the_look_or_a_notice(tmp_path, caplog):
    source = write_clip(tmp_path / "a.mkv", [PICTURE], "ffv1", "yuv444p10le", {})
    assert (
        np.abs(read_frame(rewritten(source, "mkv", np.invert), 0) / 257 + PICTURE - 255).max() < 2
    )
    assert not caplog.text
    rewritten(source, "webm")
    assert "cannot be lossless" in caplog.text


@pytest.mark.skipif(not hasattr(os, "sched_getscheduler"), reason="no scheduling policies")
def test_writing_av1_leaves_the_priority_of_the_caller(tmp_path):
    source = write_clip(tmp_path / "a.mkv", [PICTURE], "libx264", "yuv420p10le", {"qp": "1"})
    before = os.sched_getscheduler(0)
    with av.open(rewritten(source, "webm")) as result:
        assert result.streams.video[0].cctx.codec.canonical_name == "av1"
    assert os.sched_getscheduler(0) == before


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_quality_sets_the_compression(tmp_path, suffix):
    source = write_clip(tmp_path / "a.mp4")
    sizes = [rewritten(source, suffix, quality=q).stat().st_size for q in (1, 50, None, 100)]
    assert sizes == sorted(set(sizes))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "mts"])
def test_each_frame_is_found_by_its_index(tmp_path, suffix):
    fading = [(FRAMES[0] * (1 - step / 24)).astype("u1") for step in range(12)]
    source = write_clip(tmp_path / f"a.{suffix}", fading, options={"g": "5", "crf": "10"})
    assert read_header(source).pages == 12
    for index, picture in enumerate(fading):
        assert read_frame(source, index).mean() == pytest.approx(picture.mean() - 1, abs=1.5)
