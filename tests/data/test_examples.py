import math

import numpy as np
import pytest
import tifffile
import torch
from pictures import error, scene, write_folder
from PIL import Image
from videos import write_video

from tenshot.data import examples
from tenshot.data.examples import files_among, listed, load_examples
from tenshot.data.value_range import ValueRange

MANY = [np.full((8, 12, 3), 10 + level % 236, np.uint8) for level in range(3000)]


def test_thousands_are_sampled_within_each_limit(monkeypatch):
    loaded = load_examples(MANY, ValueRange(), "source", 32, 50, math.inf, 0)
    assert [each.shape for each in loaded] == [(32, 48, 3)] * 50
    assert max(each[0, 0, 0] for each in loaded) > 60  # not just the first files
    assert len(load_examples(MANY, ValueRange(), "source", 32, 50, 0, 0)) == 10
    monkeypatch.setattr(examples, "_MAX_BYTES", 3.5 * loaded[0].nbytes)
    assert len(load_examples(MANY, ValueRange(), "source", 32, 50, math.inf, 0)) == 4


def loaded(pictures, size=64):
    return load_examples(listed(pictures, "target"), ValueRange(), "target", size, 50, math.inf, 0)


def test_each_file_weighs_the_same(tmp_path):
    folder = write_folder(tmp_path / "look", map(scene, range(10)))
    clip = write_video(folder / "clip.mp4")
    assert len(listed(folder, "target")) == 11 and len(listed(clip, "target")) == 8
    tifffile.imwrite(stack := tmp_path / "stack.tif", np.array([scene(0), scene(1)]))
    assert files_among(listed([clip, stack], "target")) == [clip, clip, stack, stack]


@pytest.mark.parametrize(
    "picture",
    [
        scene(0),
        scene(0)[..., 0],
        Image.fromarray(scene(0)),
        torch.tensor(scene(0)).permute(2, 0, 1),
    ],
)
def test_one_picture_is_one_picture(picture):
    assert [each.shape for each in loaded(picture)] == [(64, 64, 3)]


def test_a_batch_is_its_pictures():
    assert len(loaded(np.array([scene(0), scene(1)]))) == 2


@pytest.mark.parametrize(
    ("margins", "level"),
    [((60, 60, 0, 0), 0), ((0, 0, 50, 50), 16), ((20, 70, 20, 20), 255), ((0, 90, 0, 0), 0)],
    ids=["letterbox", "pillarbox", "instant-print", "one-bar"],
)
@pytest.mark.parametrize("size", [128, None])
def test_bars_and_borders_are_left_out(tmp_path, caplog, margins, level, size):
    content = scene(0, 200, 300)
    framed = np.pad(content, (margins[:2], margins[2:], (0, 0)), constant_values=level)
    Image.fromarray(framed).save(tmp_path / "a.jpg", quality=85)
    caplog.set_level("INFO", "tenshot")
    (example,) = loaded(tmp_path, size)
    assert "bars or borders of 1 target" in caplog.text
    assert example.shape[:2] == pytest.approx((128, 192) if size else (200, 300), rel=0.1)
    assert abs(example.mean() - content.mean()) < 2
    assert example.mean(2).min() > 35 and example.mean(2).max() < 215


def test_a_plain_backdrop_and_a_clear_sky_are_no_borders():
    inside = np.hypot(*(np.indices((256, 256)) - 128))[..., None] < 80
    sky = scene(0, 256, 256)
    sky[:40] = 250
    for picture in (sky, *(np.where(inside, sky, level) for level in (0, 255))):
        assert np.array_equal(loaded(picture, 256)[0], picture)


def test_black_frames_are_left_out():
    assert len(loaded([scene(0), 0 * scene(0), scene(1) // 20])) == 2


def test_gaps_are_cut_away_and_specks_are_filled():
    whole = np.float32(scene(0, 96, 96) / 255)
    picture = whole.copy()
    picture[:32], picture[::9, ::9] = np.nan, np.nan
    (example,) = loaded(picture, 48)
    assert example.shape == (32, 48, 3) and error(example, scene(0, 48, 48)[16:] / 255) < 0.005
