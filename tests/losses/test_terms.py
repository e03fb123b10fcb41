import math

import pytest
import torch

from tenshot.losses.adversarial import adversarial_loss
from tenshot.losses.content import content_loss
from tenshot.losses.cycle import cycle_loss
from tenshot.losses.gamut import gamut_loss
from tenshot.losses.gradient_penalty import gradient_penalty
from tenshot.losses.identity import identity_loss
from tenshot.losses.spill import spill_loss
from tenshot.losses.structure import structure_loss
from tenshot.losses.tone import tone_loss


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
