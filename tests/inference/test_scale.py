import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pictures import look, scene
from PIL import Image

from tenshot.data.resize import resize
from tenshot.data.view import View

GRAIN = np.random.default_rng(0).integers(-20, 21, (768, 1024, 1))
LARGE = (scene(0, 768, 1024) + GRAIN).clip(0, 255).astype(np.uint8)


def translate_at_scale(function, picture, size, strength):
    return look(function, size).translate(picture, strength=strength)


def shrunk(picture):
    return np.asarray(Image.fromarray(picture).resize((128, 96), Image.Resampling.LANCZOS))


def grain_kept(result):
    return (result * GRAIN).mean() / (LARGE * GRAIN).mean()


@given(st.integers(1, 300), st.integers(1, 300), st.sampled_from([np.uint8, np.uint16]))
def test_no_change_gives_back_every_pixel(height, width, dtype):
    picture = np.random.default_rng(0).integers(
        np.iinfo(dtype).max, size=(height, width, 3), dtype=dtype
    )
    result = translate_at_scale(lambda small: small, picture, 64, 1.0)
    assert result.dtype == dtype
    assert np.abs(result.astype(int) - picture).max() <= (dtype == np.uint16) * 8


def test_a_colour_look_keeps_the_fine_detail():
    result = translate_at_scale(lambda small: 0.7 * small + 0.2, LARGE, 96, 1.0)
    assert grain_kept(result) > 0.95
    assert result.mean() == pytest.approx(0.7 * LARGE.mean() + 127.5 * 0.5, abs=1)


def test_a_grey_look_is_grey_at_full_size():
    speckled = np.random.default_rng(0).integers(-20, 21, LARGE.shape) + LARGE.clip(20, 235)
    grey = translate_at_scale(
        lambda small: small.mean(1, keepdim=True).expand_as(small), speckled.astype(np.uint8), 96, 1
    )
    assert np.ptp(grey, axis=2).mean() < 1


def test_stripes_appear_at_the_learned_scale():
    def stripes(small):
        return small + 0.3 * torch.sin(torch.arange(small.shape[3]) * 1.2)

    large, small = (translate_at_scale(stripes, each, 96, 1.0) for each in (LARGE, shrunk(LARGE)))
    assert np.abs(shrunk(large).astype(int) - small).mean() < 2
    assert np.abs(small.astype(int) - shrunk(LARGE)).mean() > 20


@pytest.mark.parametrize("picture", [LARGE, scene(0, 96, 96), scene(0, 30, 40)])
def test_strength_blends_linearly(picture):
    none, half, whole = (
        translate_at_scale(lambda small: small.flip(1) / 2, picture, 96, strength)
        for strength in (0, 0.5, 1)
    )
    assert np.array_equal(none, picture)
    assert np.abs(half - (none / 2 + whole / 2)).max() <= 1


@given(*4 * [st.integers(1, 400)], st.sampled_from(["bilinear", "bicubic"]))
def test_a_view_is_resized_as_the_whole_picture_is(height, width, rows, columns, mode):
    picture = torch.rand(1, 2, height, 2 * width + 1, generator=torch.Generator().manual_seed(0))
    view = View.of(picture).resized(rows, columns + 1, mode)
    parts = [view.rows(slice(top, min(top + 37, rows))) for top in range(0, rows, 37)]
    wanted = resize(picture, (rows, columns + 1), mode)
    torch.testing.assert_close(torch.cat(parts, dim=2), wanted, atol=2e-4, rtol=0)


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize("height", [10, 49, 200])
def test_each_row_alone_is_that_of_the_whole_resize(mode, height):
    planes = torch.rand(1, 2, 97, 5, generator=torch.Generator().manual_seed(0))
    view = View.of(planes).resized(height, 5, mode)
    rows = torch.cat([view.rows(slice(row, row + 1)) for row in range(height)], dim=2)
    torch.testing.assert_close(rows, resize(planes, (height, 5), mode), atol=2e-5, rtol=0)
