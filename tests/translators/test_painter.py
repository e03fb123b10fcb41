import torch
from pictures import random_painter, scene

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


def test_the_halo_covers_the_receptive_field():
    painter = random_painter().double()
    picture = torch.zeros(1, 3, 16, 400, dtype=torch.float64, requires_grad=True)
    regions, noise = torch.rand(1, 3, 8, 200).double(), painter.noise((0, 0), 16, 400).double()
    change = painter.generator(picture, regions, noise)
    for column in range(192, 208):  # every position within the stride
        (gradient,) = torch.autograd.grad(change[..., column].sum(), picture, retain_graph=True)
        reach = (gradient.abs().sum((0, 1, 2)).nonzero() - column).abs().max()
        assert Generator.halo / 2 < reach <= Generator.halo
