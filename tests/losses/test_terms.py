import math

import pytest
import torch

from tenshot.losses.adversarial import adversarial_loss, gradient_penalty, norm_loss
from tenshot.losses.analogy import analogy_loss, matched_analogy_loss
from tenshot.losses.classification import adaptation_loss
from tenshot.losses.preservation import (
    content_loss,
    gamut_loss,
    spill_loss,
    structure_loss,
    tone_loss,
)
from tenshot.losses.reconstruction import cycle_loss, identity_loss


def test_adversarial_loss_is_minus_log_of_the_critics_belief():
    logits = [torch.tensor([math.log(3), 0.0])]  # D = 0.75 and 0.5
    weights = [torch.tensor([2.0, 0.0])]
    assert adversarial_loss(logits, weights, real=True) == pytest.approx(-math.log(0.75))
    assert adversarial_loss(logits, weights, real=False) == pytest.approx(-math.log(0.25))


def test_the_other_adversarial_forms():
    scores = [torch.tensor([3.0, 0.0])]
    assert adversarial_loss(scores, real=True, form="least-squares") == (4 + 1) / 2
    assert adversarial_loss(scores, real=False, form="least-squares") == 9 / 2
    assert adversarial_loss(scores, real=True, form="wasserstein") == -1.5
    assert adversarial_loss(scores, real=False, form="wasserstein") == 1.5


def test_the_gradient_penalty_of_a_linear_critic():
    weight = torch.tensor(0.5, requires_grad=True)  # on 36 values, so the slope's length is 3
    real, fake = torch.randn(2, 2, 1, 6, 6)
    penalty = gradient_penalty(lambda x: weight * x.sum((1, 2, 3)), real, fake, torch.rand(2))
    penalty.backward()
    assert (penalty.item(), weight.grad.item()) == pytest.approx((4, 2 * 2 * 6))


def test_pixel_and_feature_distances():
    a, b = torch.tensor([1.0, -2.0]), torch.zeros(2)
    assert cycle_loss(a, b) == identity_loss(a, b) == 1.5
    assert content_loss(a, b) == 2.5
    assert spill_loss(a, b, share=torch.tensor([1.0, 0.25])) == 0.75
    assert gamut_loss(a) == 0.5


def test_tone_ignores_stripes_and_sees_a_cast():
    flat = torch.zeros(1, 3, 16, 16)
    stripes = flat + torch.tensor([1.0, -1.0]).repeat(8)
    assert tone_loss(stripes, flat) == 0
    assert tone_loss(stripes + 0.25, flat) == 0.25


def test_structure_is_0_when_kept_1_when_erased_and_2_when_swapped():
    blocks = torch.tensor([1.0, -1.0]).repeat(4).repeat_interleave(4).expand(1, 3, 32, 32)
    assert structure_loss(blocks + 0.3, blocks) == pytest.approx(0, abs=1e-4)
    assert structure_loss(0 * blocks, blocks) == pytest.approx(1, abs=0.01)
    assert structure_loss(-blocks, blocks) == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("loss", [structure_loss, tone_loss])
def test_gradients_match_finite_differences(loss):
    torch.manual_seed(0)
    a, b = torch.randn(2, 1, 1, 24, 24, dtype=torch.float64)
    assert torch.autograd.gradcheck(lambda x: loss(x, b), a.requires_grad_(), fast_mode=True)


def test_the_norm_is_unsquared_and_taken_for_each_picture():
    scores = [torch.tensor([[4.0, 4.0], [1.0, 1.0]])]  # off by 3, and right
    assert norm_loss(scores, real=True) == pytest.approx(70 * (3 + 0) / 2, rel=1e-5)
    assert norm_loss(scores, real=False) == pytest.approx(70 * (4 + 1) / 2)


def test_adaptation_loss_is_minus_log_of_the_belief_in_each_pictures_own_edit():
    logits = torch.tensor([[math.log(3), -9.0], [9.0, 0.0]])
    wanted = -(math.log(0.75) + math.log(0.5)) / 2
    assert adaptation_loss(logits, torch.tensor([0, 1])) == pytest.approx(wanted)


def test_analogy_loss_scales_the_known_change_by_alpha():
    new, known = [torch.tensor([2.0, 0.0]), torch.tensor([1.0])], [torch.ones(2), -torch.ones(1)]
    assert analogy_loss(new, known, 2) == pytest.approx(((0 + 2) / 2 + 3) / 2)


def test_the_matched_analogy_prefers_a_partly_right_change_to_none():
    wanted = torch.tensor([1.0, 1, 1, 1]).view(1, 4, 1, 1)
    partly = torch.tensor([2.0, 0, 0, 0]).view(1, 4, 1, 1)  # as long, at a cosine of 0.5
    assert analogy_loss([partly], [wanted], 1) == analogy_loss([0 * partly], [wanted], 1)
    assert matched_analogy_loss([partly], [wanted], 1) == pytest.approx(1 / 1.05, rel=1e-4)
    assert matched_analogy_loss([0 * partly], [wanted], 1) == pytest.approx(4 / 1.05, rel=1e-2)
    assert matched_analogy_loss([3 * wanted], [wanted], 3) < 1e-5
