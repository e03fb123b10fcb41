import pytest
import torch
from pictures import random_painter, scene

from tenshot.inference.tiles import translate_tiled
from tenshot.media.picture import to_tensor


@pytest.mark.parametrize(("size", "tile"), [((400, 528), 128), ((451, 333), 100), ((20, 900), 64)])
def test_tiles_equal_the_whole_picture(size, tile):
    painter, picture = random_painter(), to_tensor(scene(0, *size))
    whole = painter.whole(picture)
    assert (whole - picture).abs().mean() > 0.01
    torch.testing.assert_close(
        translate_tiled(painter, picture, tile=tile), whole, atol=1e-5, rtol=0
    )


def test_too_small_a_halo_would_show():
    painter, picture = random_painter(), to_tensor(scene(0, 256, 256))
    painter.halo = 0
    assert (translate_tiled(painter, picture, tile=64) - painter.whole(picture)).abs().max() > 0.01
