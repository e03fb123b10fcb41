import pytest
import torch
from torch import nn

from tenshot.methods.fast.recipe import FastRecipe
from tenshot.methods.mtgan.recipe import PaperRecipe
from tenshot.networks.unet import Generator
from tenshot.training.muon import hidden_kernels
from tenshot.training.optimisers import Sgd
from tenshot.training.update import Updater


def one_weight(**options):
    layer = nn.Linear(1, 1, bias=False)
    nn.init.zeros_(layer.weight)
    return layer.weight, Updater(layer, {"sgd": Sgd([layer.weight], 1)}, **options)


@pytest.mark.parametrize(
    ("options", "step", "fraction", "moved"),
    [
        ({}, 0, 0.9, 4),
        ({"clip": 0.5}, 0, 0, 0.5),
        ({"schedule": "linear"}, 0, 0.25, 3),
        ({"schedule": "hold-then-linear"}, 0, 0.25, 4),
        ({"schedule": "hold-then-linear"}, 0, 0.75, 2),
        ({"schedule": "warm-up"}, 0, 0, 0.4),
        ({"schedule": "warm-up"}, 99, 1, 0.2),
    ],
)
def test_a_step_is_clipped_and_scheduled(options, step, fraction, moved):
    weight, update = one_weight(**options)
    update([weight], [torch.full((1, 1), -4.0)], step, fraction)
    assert weight.item() == pytest.approx(moved, rel=1e-5) and weight.grad is None


def test_the_average_forgets_the_first_steps_quickly():
    weight, update = one_weight(decay=0.9)
    for step, wanted in [(0, 1), (9, 1.5), (1000, 1.65)]:
        update([weight], [-torch.ones(1, 1)], step, 0)
        assert update.average.weight.item() == pytest.approx(wanted)


@pytest.mark.parametrize("channels", [1, 3, 8])
def test_muon_gets_no_output_layer_however_many_channels_it_has(channels):
    generator = Generator([8] * 4, 2, 0, channels)
    kernels = set(hidden_kernels(generator))
    assert generator.stem.weight in kernels and generator.output.weight not in kernels
    for recipe, expected in [(FastRecipe(), True), (PaperRecipe(), False)]:
        update = Updater.of(generator, nn.Linear(1, 1), recipe, torch.float32)
        assert ("muon" in update.optimisers) == expected
