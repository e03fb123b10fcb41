import copy
from dataclasses import replace

import pytest
import torch
from pictures import TINY, scene, striped
from torch.utils._python_dispatch import TorchDispatchMode

from tenshot.hardware import Hardware
from tenshot.methods.fast.method import FastMethod
from tenshot.methods.fast.recipe import FastRecipe

RECIPE = FastRecipe(**TINY)


@pytest.fixture(scope="module")
def learner():
    torch.manual_seed(0)
    method = FastMethod(RECIPE, Hardware.choose("cpu", "float32"), 64)
    support = [scene(0), scene(1)], [striped(scene(2))]
    learner = method.learner(support, None, 0, both=True, inner=False)
    for step in range(10):
        learner.step(step, 0)
    learner.discriminators.eval()  # holds the spectral norms' estimates still
    return learner


def batches(learner):
    return [each.batches.at(0, each.content_weight) for each in learner.directions]


def losses(learner, recipe=RECIPE, directions=slice(None)):
    part = copy.copy(learner)
    part.recipe, part.directions = recipe, learner.directions[directions]
    return part.losses(batches(part))


@pytest.mark.parametrize("side", ["generators", "discriminators"])
def test_the_gradient_matches_finite_differences(learner, side):
    weights = list(getattr(learner, side).parameters())
    gradient = torch.autograd.grad(getattr(losses(learner), side), weights)
    length = torch.cat([each.flatten() for each in gradient]).norm().item()

    @torch.no_grad()
    def moved(distance):
        torch._foreach_add_(weights, gradient, alpha=distance / length)
        return getattr(losses(learner), side).item()

    ahead, behind, _ = moved(1e-3), moved(-2e-3), moved(1e-3)
    assert (ahead - behind) / 2e-3 == pytest.approx(length, rel=0.03)


@torch.no_grad()
def test_both_ways_add_equations_5_and_6_to_the_two_directions(learner):
    f, h = zip((each.painter.paint for each in learner.directions), batches(learner), strict=True)
    cycle = identity = 0
    for (paint, batch), (paint_back, dual) in ((f, h), (h, f)):
        x, y = batch.source, batch.target
        fake = paint(x.pixels, x.regions, batch.noise)
        cycle += (paint_back(fake, x.regions, dual.noise) - x.pixels).abs().mean()
        identity += (paint(y.pixels, y.regions, batch.noise) - y.pixels).abs().mean()
    alone = sum(losses(learner, directions=slice(i, i + 1)).generators for i in (0, 1))
    together = losses(learner, replace(RECIPE, cycle=10, identity=5)).generators
    torch.testing.assert_close(together, alone + 10 * cycle + 5 * identity)


def test_a_step_reads_nothing_back_from_the_networks(learner):
    class Reads(TorchDispatchMode):
        count = 0

        def __torch_dispatch__(self, operation, types, arguments=(), options=None):
            self.count += operation is torch.ops.aten._local_scalar_dense.default
            return operation(*arguments, **(options or {}))

    with Reads() as reads:
        loss = learner.step(3, 0)[
            "generators"
        ]  # whose crops, which are cut on the host, are already made
        during = reads.count
        loss.item()
    assert (during, reads.count) == (0, 1)
