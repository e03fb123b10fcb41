import av
import numpy as np
import pytest
from pictures import look, model_of, random_painter, scene
from PIL import Image
from videos import FRAMES, TIMES, decoded, planes_of, write_clip, write_video

import tenshot
from tenshot.inference.controls import Controls
from tenshot.inference.temporal_smoothing import TemporalSmoothing

NEGATIVE = look(lambda pictures: -pictures)


@pytest.mark.parametrize(("suffix", "turns"), [("mp4", 0), ("mov", 1), ("mkv", 2), ("webm", 3)])
def test_a_video_keeps_its_timing_sound_and_rotation(tmp_path, suffix, turns):
    source = write_video(tmp_path / "a.mp4", rotation=90 * turns)
    (path,) = tenshot.translate(NEGATIVE, source, tmp_path / "out", format=suffix).written
    frames = decoded(path, video=0)
    assert [1000 * (frame.time - frames[0].time) for frame in frames] == pytest.approx(TIMES, abs=1)
    for frame, picture in zip(frames, FRAMES, strict=True):
        wanted = 255.0 - np.rot90(picture, turns)
        assert frame.rotation == 0 and np.abs(frame.to_ndarray(format="rgb24") - wanted).mean() < 6
    sound = np.concatenate([each.to_ndarray()[0] for each in decoded(path, audio=0)])
    assert len(sound) == pytest.approx(24000, abs=2048) and sound.std() > 0.4
    assert b"48.8577" in source.read_bytes() or "location" in av.open(source).metadata
    assert "location" not in av.open(path).metadata


def test_odd_sides_become_even_with_a_notice_and_ten_bits_are_kept(tmp_path, caplog):
    source = write_video(tmp_path / "a.mkv", [scene(0, 65, 67)] * 8, pixels="yuv444p10le")
    tenshot.translate(NEGATIVE, source, tmp_path / "b.mp4")
    frame = decoded(tmp_path / "b.mp4", video=0)[0]
    assert (frame.height, frame.width, frame.format.name) == (66, 68, "yuv420p10le")
    assert "68x66, not 67x65" in caplog.text
    wanted = 255.0 - scene(0, 65, 67)
    assert np.abs(frame.to_ndarray(format="rgb24")[:65, :67] - wanted).mean() < 4


def test_a_video_that_fails_does_not_end_a_folder(tmp_path):
    write_clip(tmp_path / "deep.mkv", pixels="yuv420p10le")
    write_clip(tmp_path / "ycgco.mkv", [planes_of(FRAMES[0] / 255)], pixels="yuv444p", colorspace=8)
    result = tenshot.translate(NEGATIVE, tmp_path, tmp_path / "out", format="avi")
    assert list(result.failed) == [tmp_path / "ycgco.mkv"]
    assert decoded(tmp_path / "out/deep.avi", video=0)[0].format.name == "yuv420p10le"


@pytest.mark.parametrize("content", [None, b"#EXTM3U\n#EXTINF:1,\nwhole.mp4\n"])
def test_a_cut_video_or_a_playlist_is_named_and_leaves_no_file(tmp_path, content):
    whole = write_video(tmp_path / "whole.mp4").read_bytes()
    (tmp_path / "a.mp4").write_bytes(content or whole[: len(whole) // 2])
    result = tenshot.translate(NEGATIVE, tmp_path / "a.mp4", tmp_path / "out")
    assert "a.mp4" in result.failed[tmp_path / "a.mp4"] and not list(tmp_path.glob("out/*"))


def steadied(frames, steady):
    translation = model_of(random_painter()).translation(None, False, Controls())
    return np.array([translation(frame, frame.dtype, steady) for frame in frames], float)


def test_a_still_scene_gives_a_still_result():
    results = steadied([scene(0, 96, 128)] * 4, TemporalSmoothing())
    assert np.abs(results - results[0]).max() <= 1 < np.abs(results[0] - scene(0, 96, 128)).mean()


def test_the_look_moves_with_a_panning_scene():
    cells = np.random.default_rng(0).integers(40, 200, (16, 24, 3), dtype=np.uint8)
    wide = np.array(Image.fromarray(cells).resize((192, 128), Image.Resampling.BICUBIC))
    frames = [wide[:, shift : shift + 160] for shift in range(8)]

    def flicker(results):
        return np.abs(results[1:, :, :-1] - results[:-1, :, 1:]).mean()

    assert flicker(steadied(frames, TemporalSmoothing())) < flicker(steadied(frames, None)) / 3


@pytest.mark.parametrize(("moving", "translated"), [(False, 3), (True, 9)])
def test_every_frame_is_translated_only_while_something_moves(moving, translated):
    calls, frames = [], [scene(0, 96, 128) // 2 for _ in range(9)]
    for index, frame in enumerate(frames):
        frame[40:43, 10 + 8 * index * moving :][:, :3] = 255

    def negative(pictures):
        calls.append(1)
        return -pictures

    translation = look(negative).translation(None, False, Controls())
    steady = TemporalSmoothing()
    for frame in frames:
        assert np.abs(translation(frame, frame.dtype, steady) - (255.0 - frame)).max() <= 2
    assert len(calls) == translated


def test_a_cut_leaves_no_trail():
    frames = [scene(0), 255 - scene(0)]
    translation = look(lambda pictures: pictures / 2).translation(None, False, Controls())
    steady = TemporalSmoothing()
    *_, last = (translation(frame, frame.dtype, steady) for frame in frames)
    assert np.abs(last - (frames[1] / 2 + 63.75)).mean() < 1.5
