import numpy as np
import pytest
import torch

from tenshot.methods.stargan.draws import ContrastingDraws
from tenshot.methods.stargan.objective import Batch, objective
from tenshot.methods.stargan.recipe import PaperRecipe
from tenshot.translators.stargan import StarGan


@pytest.mark.parametrize("exclusive", [False, True])
def test_the_paper_recipe_is_stargans_objective(exclusive):
    torch.manual_seed(0)
    model = StarGan(
        32, "abc", exclusive, width=2, blocks=1, critic_width=2, critic_halvings=4
    ).double()
    x, mix = torch.rand(3, 3, 32, 32).double() * 2 - 1, torch.rand(3).double()
    own = torch.eye(3).double()
    wanted = own.roll(1, 0)

    def g(pictures, c):
        return model.generator(torch.cat([pictures, c[..., None, None].expand(3, 3, 32, 32)], 1))

    def d_src(pictures):
        return model.critic(pictures)[0][0]

    def l_cls(pictures, c):
        logits = model.critic(pictures)[1]
        if exclusive:
            return -(logits.softmax(1) * c).sum(1).log().mean()
        return -torch.where(c > 0, logits.sigmoid(), 1 - logits.sigmoid()).prod(1).log().mean()

    fake = g(x, wanted)
    between = mix[:, None, None, None] * x + (1 - mix[:, None, None, None]) * fake
    (slope,) = torch.autograd.grad(d_src(between).sum(), between)
    penalty = ((slope.flatten(1).norm(dim=1) - 1) ** 2).mean()
    adversarial = d_src(x).mean() - d_src(fake).mean() - 10 * penalty
    rebuilt = (x - g(fake, own)).abs().mean()

    batch = Batch(x, own, wanted, torch.ones_like(own), mix)
    losses = objective(model, model.critic, batch, PaperRecipe())
    torch.testing.assert_close(losses.discriminators, -adversarial + l_cls(x, own))
    torch.testing.assert_close(
        losses.generators, -d_src(fake).mean() + l_cls(fake, wanted) + 10 * rebuilt
    )
    alone = objective(model, model.critic, batch, PaperRecipe(), discriminator_only=True)
    torch.testing.assert_close(alone.discriminators, losses.discriminators)


def test_contrasting_pairs_always_change_a_label_and_favour_none():
    random = np.random.default_rng(0)
    present = random.random((500, 3)) < [0.5, 0.02, 0.9]
    draw = ContrastingDraws(present, exclusive=False)(2000, random)
    own, wanted = present[draw.pictures], present[draw.partners]
    changed = (own != wanted) & draw.named
    assert changed.any(1).all() and changed.mean(0).min() > 0.3
    assert np.array_equal((own & draw.named).sum(0), (wanted & draw.named).sum(0))
