import numpy as np
import pytest
import torch
from pictures import model_of, random_painter, scene, speckled

import tenshot
from tenshot.data.box import Box, part
from tenshot.io.picture import to_tensor
from tenshot.networks.unet import Generator
from tenshot.translators.painter import Painter


def test_an_untrained_painter_changes_nothing():
    picture = to_tensor(scene(0, 37, 50))
    assert torch.equal(Painter(64, [8] * 4, 3).whole(picture), picture)


def test_regions_that_do_not_differ_are_left_exactly_alone():
    painter, picture = random_painter(), to_tensor(scene(0))
    painter.differs.copy_(torch.tensor([1.0, 0, 0]))
    regions = torch.zeros(1, 3, 32, 32)
    regions[:, 0, :, :16] = regions[:, 1, :, 16:] = 1
    change = painter.paint(picture, regions, painter.noise((0, 0), 64, 64)) - picture
    assert change[..., :30].abs().mean() > 0.01
    assert change[..., 34:].abs().max() == 0


@pytest.mark.parametrize(("smooth", "kept"), [("dark", [0, 1, 1]), ("flat", [0, 0, 1])])
def test_texture_is_kept_off_flat_areas(smooth, kept, tmp_path):
    dark, light = (np.full((192, 192, 3), level, np.uint8) for level in (20, 150))
    picture = to_tensor(np.hstack([dark, light, speckled(light, 0)]))

    def middles(painter):
        painter.region_head = None  # so that the change has one mean all over an area
        painter.generator.output.bias.fill_(0.2)
        change = painter.whole(picture) - picture
        return torch.stack([change[0, :, 32:-32, x : x + 128] for x in (32, 224, 416)])

    painter = random_painter(size=None, smooth=smooth)
    before, after = middles(random_painter(size=None)), middles(painter)
    assert (after.std((2, 3)) / before.std((2, 3))).mean(1) == pytest.approx(kept, abs=0.15)
    torch.testing.assert_close(after.mean((2, 3)), before.mean((2, 3)), atol=0.01, rtol=0)
    model_of(painter).save(tmp_path / "look")
    assert tenshot.load(tmp_path / "look").translator().smooth == smooth


def test_smoothing_is_exported_and_has_a_gradient(tmp_path):
    painter, flat = random_painter(smooth="flat"), torch.zeros(1, 3, 64, 64, requires_grad=True)
    assert torch.autograd.grad(painter.whole(flat).sum(), flat)[0].isfinite().all()
    assert tenshot.export(model_of(painter), tmp_path / "a.onnx").exists()  # only if it agrees


@pytest.mark.parametrize("smooth", ["none", "flat"])
@pytest.mark.parametrize("box", [Box(144, 160, 176, 208), Box(0, 131, 150, 368), Box(7, 9, 8, 10)])
def test_a_part_is_exactly_that_of_the_whole(smooth, box):
    painter, picture = random_painter(smooth=smooth), to_tensor(scene(0, 320, 368))
    context = painter.context(picture)
    expected = part(painter(picture, context, (16, 32)), box)
    actual = painter.inside(box, picture, context, (16, 32), None)
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=0)


def test_the_halo_covers_the_receptive_field():
    painter = random_painter().double()
    picture = torch.zeros(1, 3, 16, 400, dtype=torch.float64, requires_grad=True)
    regions, noise = torch.rand(1, 3, 8, 200).double(), painter.noise((0, 0), 16, 400).double()
    change = painter.generator(picture, regions, noise)
    for column in range(192, 208):  # every position within the stride
        (gradient,) = torch.autograd.grad(change[..., column].sum(), picture, retain_graph=True)
        reach = (gradient.abs().sum((0, 1, 2)).nonzero() - column).abs().max()
        assert Generator.halo / 2 < reach <= Generator.halo
