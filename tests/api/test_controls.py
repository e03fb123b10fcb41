"""`translate`'s masks, strokes, seeds, own colours and strengths."""

import numpy as np
import pytest
import torch
from pictures import NEGATIVE, error, look, model_of, random_painter, scene, write_folder
from PIL import Image

import tenshot
from tenshot import TenshotError
from tenshot.data.box import part
from tenshot.inference import tiles
from tenshot.translators.retoucher import Retoucher

PICTURE = scene(0, 120, 160)
LEFT = np.tile(np.arange(160) < 80, (120, 1))


def waves(box, tile, context, origin, label):
    phases = (torch.arange(tile.shape[3]) + origin[1]) * torch.pi / 4
    return part(tile + 0.3 + 0.2 * phases.sin(), box)


@pytest.fixture
def wavy():
    """Lightens, and draws waves of 8 px."""
    painter = random_painter(size=120)
    painter.inside = waves
    return model_of(painter)


@pytest.mark.parametrize(
    "mask",
    [
        LEFT,
        torch.from_numpy(LEFT),
        np.uint8(LEFT),
        np.float32(LEFT),
        Image.fromarray(LEFT),
        np.dstack([np.full((120, 160, 3), 255), 255 * LEFT]).astype(np.uint8),
    ],
    ids=["booleans", "tensor", "labels", "floats", "1-bit", "transparent"],
)
def test_a_mask_has_soft_edges_and_leaves_the_rest_exactly(mask):
    result = NEGATIVE.translate(np.zeros_like(PICTURE), mask=mask)[60, :, 0].astype(int)
    assert (result[:74] == 255).all() and not result[80:].any()
    assert -150 < np.diff(result).min() <= np.diff(result).max() == 0


@pytest.mark.parametrize("picture", [PICTURE, np.uint16(PICTURE) * 251, np.float32(PICTURE / 255)])
def test_a_small_grey_mask_is_enlarged_and_blends(picture):
    result = NEGATIVE.translate(picture, mask=np.float32(LEFT[::4, ::4]) / 2)
    assert np.array_equal(result[:, 83:], picture[:, 83:])
    half = NEGATIVE.translate(picture, strength=0.5)
    assert error(result[:, :70], half[:, :70]) < 0.005 * half.max()


def test_a_folder_has_a_mask_for_each_name(tmp_path):
    photos = write_folder(tmp_path / "photos", [PICTURE] * 4)
    masks = write_folder(photos / "masks", [LEFT, ~LEFT, LEFT.T], ".bmp")
    made = tenshot.translate(NEGATIVE, photos, tmp_path / "out", mask=masks)
    changed = [(np.array(Image.open(each)) != PICTURE).any(2) for each in made.written]
    assert [(each[LEFT].any(), each[~LEFT].any()) for each in changed] == [(1, 0), (0, 1)]
    assert "a mask of the same shape" in made.failed[photos / "2.png"]
    assert "no mask for" in made.failed[photos / "3.png"]

    assert len(tenshot.translate(NEGATIVE, photos, tmp_path / "out", mask=masks).skipped) == 2
    Image.fromarray(~LEFT).save(masks / "0.bmp")
    with pytest.raises(TenshotError, match="--overwrite"):
        tenshot.translate(NEGATIVE, photos, tmp_path / "out", mask=masks)


def test_a_mask_is_never_replaced(tmp_path):
    picture, mask = sorted(write_folder(tmp_path / "a", [PICTURE, LEFT]).iterdir())
    with pytest.raises(TenshotError, match="input"):
        tenshot.translate(NEGATIVE, picture, mask, mask=mask, overwrite=True)


@pytest.mark.parametrize(("stroke", "count"), [(1, 20), (2, 10), (0.5, 40)])
def test_strokes_have_the_size_that_is_asked_for(wavy, stroke, count):
    row = wavy.translate(np.full_like(PICTURE, 99), stroke=stroke)[60, :, 0]
    assert np.abs(np.fft.rfft(row))[1:].argmax() + 1 == count


def test_a_seed_gives_other_strokes_and_repeats(model):
    first, second, again = (model.translate(PICTURE, seed=seed) for seed in (0, 1, 1))
    assert np.array_equal(second, again) and error(first, second) > 1


def test_kept_colours_keep_the_strokes_also_in_tiles(wavy, monkeypatch):
    picture = np.vstack([PICTURE] * 4)[:, :120] // 2
    plain, kept = (wavy.translate(picture, keep_colours=x) - 1.0 * picture for x in (False, True))
    assert plain.mean() > 35 and abs(kept.mean()) < 1
    assert kept[:, 16:-16].std() == pytest.approx(plain[:, 16:-16].std(), rel=0.05)
    monkeypatch.setattr(tiles, "TILE", 64)
    wavy.translator().whole_pixels = 0
    assert np.abs(wavy.translate(picture, keep_colours=True) - (picture + kept)).max() <= 1


def test_strength_2_doubles_the_change():
    dimmer = look(lambda pictures: pictures - 20 / 127.5)
    assert error(dimmer.translate(PICTURE, strength=2), (PICTURE - 40.0).clip(0)) < 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 1}, "drop --seed"),
        ({"stroke": 2}, "drop --stroke"),
        ({"keep_colours": True}, "drop --keep-colours"),
        ({"stroke": float("nan")}, "from 0.25 to 4"),
        ({"seed": -1}, "--seed is -1"),
        ({"strength": 2.1}, "from 0 to 2"),
    ],
)
def test_a_control_that_means_nothing_is_refused(options, message):
    with pytest.raises(TenshotError, match=message):
        model_of(Retoucher(3, 3, ["table"])).translate(PICTURE, **options)
