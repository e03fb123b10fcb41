"""MT-GAN's equations, in float64 on tiny networks."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from pictures import scene, striped, weights_of

from tenshot.hardware import Hardware
from tenshot.methods.meta.episodes import Episode
from tenshot.methods.meta.trainer import meta_gradient
from tenshot.methods.mtgan.history import History
from tenshot.methods.mtgan.recipe import PaperRecipe
from tenshot.methods.mtgan.trainer import PaperMethod, PaperTrainer

RECIPE = PaperRecipe(width=2, blocks=1, critic_width=2, inner_steps=2, inner_learning_rate=2e-3)
SUPPORT, QUERY = (
    ([scene(s, 34, 34) for s in seeds], [striped(scene(9 + s, 34, 34)) for s in seeds])
    for seeds in ((0, 1), (2, 3))
)
EPISODE = Episode(SUPPORT, QUERY, 0)


class Double(Hardware):
    def place(self, network):
        super().place(network.double())

    def send(self, values):
        return super().send(values.double() if values.is_floating_point() else values)


def method(recipe):
    return PaperMethod(recipe, Double(torch.device("cpu"), torch.float64), 32)


@pytest.fixture(scope="module")
def start():
    torch.manual_seed(0)
    return method(RECIPE).blank().double()


def learner_from(recipe, primal, dual):
    return PaperTrainer(method(recipe), SUPPORT, *map(copy.deepcopy, (primal, dual)), 0, True)


def query_after_inner_loop(recipe, primal, dual):
    learner = learner_from(recipe, primal, dual)
    for step in range(1 + recipe.inner_steps):
        learner.step(step, 0)
    return learner, next(learner.query_losses(QUERY))


def gradient_of(recipe, start):
    learner = method(recipe).learner(SUPPORT, start, 0, both=False, inner=True)
    gradients, _ = meta_gradient(learner, start, EPISODE, recipe)
    return dict(zip(dict(start.named_parameters()), gradients, strict=True))


def equation_9(learner, x, y):
    (f, d_y), (h, d_x) = ((each.generator, each.critic) for each in (learner.primal, learner.dual))

    def adversarial(g, d, x, y):  # Eq. 4
        return d(y).sigmoid().log().mean() + (1 - d(g(x)).sigmoid()).log().mean()

    cycle = (h(f(x)) - x).abs().mean() + (f(h(y)) - y).abs().mean()  # Eq. 5
    identity = (h(x) - x).abs().mean() + (f(y) - y).abs().mean()  # Eq. 6
    return adversarial(f, d_y, x, y) + adversarial(h, d_x, y, x) + 10 * cycle + 5 * identity


def test_an_inner_step_is_equations_7_and_8(start):
    learner = learner_from(RECIPE, start, start)
    for step in range(2):  # the first is Eq. 1-3
        slopes = torch.autograd.grad(equation_9(learner, *learner.batch(step)[:2]), learner.weights)
        signs = [-1] * len(learner.generators) + [1] * len(learner.discriminators)
        wanted = [
            weight.detach() + sign * RECIPE.inner_learning_rate * slope
            for weight, sign, slope in zip(learner.weights, signs, slopes, strict=True)
        ]
        learner.step(step, 0)
        torch.testing.assert_close(learner.weights, wanted, rtol=0, atol=1e-12)


@pytest.mark.parametrize("form", ["log", "least-squares"])
@pytest.mark.parametrize("player", ["generator", "critic"])
def test_second_order_matches_finite_differences_with_the_copies_fixed(start, form, player):
    recipe, random = replace(RECIPE, adversarial=form), torch.Generator().manual_seed(0)
    direction = {
        name: torch.randn(weight.shape, generator=random, dtype=torch.float64)
        for name, weight in start.named_parameters()
        if name.startswith(player)
    }

    def aim(distance, copies_move):
        moved = copy.deepcopy(start)
        for name, change in direction.items():
            moved.get_parameter(name).data += distance * change
        _, losses = query_after_inner_loop(recipe, moved, moved if copies_move else start)
        if player == "generator":
            return losses.generators.item()
        return -losses.generators.item() if form == "log" else losses.discriminators.item()

    def numerical(copies_move):  # a step so small that it crosses no kink of a ReLU or an L1
        return (aim(1e-10, copies_move) - aim(-1e-10, copies_move)) / 2e-10

    def along(gradient):
        return sum((gradient[name] * change).sum().item() for name, change in direction.items())

    exact = along(gradient_of(recipe, start))
    assert exact == pytest.approx(numerical(copies_move=False), rel=2e-4)
    # Neither a gradient that also flows through the copies nor the first-order one would pass.
    assert exact != pytest.approx(numerical(copies_move=True), rel=1e-2)
    first_order = along(gradient_of(replace(recipe, meta_gradient="first-order"), start))
    assert exact != pytest.approx(first_order, rel=1e-2)


def test_first_order_is_the_query_gradient_at_the_tuned_weights(start):
    learner, losses = query_after_inner_loop(RECIPE, start, start)
    tuned = dict(learner.primal.named_parameters())
    slopes = torch.autograd.grad(losses.generators, list(tuned.values()))
    wanted = {n: -s if n.startswith("critic") else s for n, s in zip(tuned, slopes, strict=True)}
    torch.testing.assert_close(
        gradient_of(replace(RECIPE, meta_gradient="first-order"), start), wanted
    )


def test_reptile_points_away_from_the_tuned_weights(start):
    learner, _ = query_after_inner_loop(RECIPE, start, start)
    gradient = gradient_of(replace(RECIPE, meta_gradient="reptile"), start).values()
    away = weights_of(start) - weights_of(learner.primal)
    assert away.abs().max() > 1e-4
    torch.testing.assert_close(torch.cat([each.flatten() for each in gradient]), away)


def test_history_shows_older_fakes_once_it_is_full():
    history, random, shown = History(6, 1), np.random.default_rng(0), []
    for step in range(100):
        fakes = (1 + 3 * step + torch.arange(3.0))[:, None, None, None].expand(3, 3, 1, 1)
        shown += history(fakes, history.order(step, 3, random))[:, 0, 0, 0].tolist()
    ages = np.arange(1, 301) - shown
    assert not ages[:6].any() and ages.min() == 0 and min(shown) == 1
    assert 0.4 < (ages[6:] > 0).mean() < 0.6
    assert len(set(shown[6:])) == 294  # a fake leaves the history when it is shown
