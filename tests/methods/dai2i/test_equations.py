from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from tenshot.methods.dai2i.batches import Batch
from tenshot.methods.dai2i.calibration import Calibration
from tenshot.methods.dai2i.edits import edit_changes, edit_labels, edit_shares
from tenshot.methods.dai2i.objective import Objective
from tenshot.methods.dai2i.recipe import PaperRecipe
from tenshot.networks.adain import AdaIn
from tenshot.networks.discriminators.dai2i import OnPixels
from tenshot.translators.adapted import Adapted
from tenshot.translators.stargan import StarGan
from tenshot.translators.wrapped import Wrapped


class Brightening(nn.Module):
    """The first label brightens, and cannot be turned off. The second works both ways."""

    def forward(self, pictures, label):
        lift = 0.3 * label[:, 0].relu() + 0.1 * label[:, 1]
        return (pictures + lift[:, None, None, None] * (1 + pictures.square())).tanh()


def features(pictures):
    return [pictures.square(), pictures[:, :2].sin()]


def objective_of(**settings):
    torch.manual_seed(0)
    base, recipe = Wrapped(["a", "b"], Brightening()), PaperRecipe(**settings)
    adapted = Adapted(base, 32, "resnet", [4], 3, False, False, False).double()
    heads, calibration = OnPixels(4, 2, None, False).double().eval(), Calibration(3, [3, 2])
    calibration.deviations.uniform_(0.5, 2)
    return Objective(adapted, heads, features, calibration, edit_labels(base).double(), recipe)


def losses_of(objective):
    known, new, noise = torch.rand(3, 2, 3, 16, 16, generator=torch.manual_seed(1)).double() - 0.5
    batch = Batch(known, new, torch.tensor([1, 2]), torch.tensor([0, 3]), noise)
    return objective(batch, editing=True, trains_classifier=True)[0]


def gradient(loss, network):
    parts = torch.autograd.grad(
        loss, list(network.parameters()), retain_graph=True, materialize_grads=True
    )
    return torch.cat([part.flatten() for part in parts])


def test_each_network_gets_its_own_terms_of_equation_7():
    objective = objective_of()
    losses, bridge = losses_of(objective), objective.adapted.bridge
    gan, ada, rec, pa = map(losses.terms.get, ("gan", "adaptation", "reconstruction", "analogy"))
    for network, own in (
        (bridge.adapter, [0.1 * gan, ada, rec, pa]),
        (bridge.reconstructor, [rec, pa]),
    ):
        parts = [gradient(term, network) for term in own]
        assert all(part.norm() > 0 for part in parts)
        assert torch.allclose(gradient(losses.generators, network), sum(parts))


def test_a_fixed_analogy_trains_the_reconstructor_alone():
    objective = objective_of(fixed_analogy=True)
    analogy, bridge = losses_of(objective).terms["analogy"], objective.adapted.bridge
    assert gradient(analogy, bridge.reconstructor).any()
    assert not gradient(analogy, bridge.adapter).any()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"analogy_from": "reconstruction", "feature_reconstruction": 1.0, "noise": 0.1},
        {"analogy_form": "matched", "adversarial": "least-squares", "unedited": 1.0},
    ],
)
@pytest.mark.parametrize("player", ["generators", "discriminators"])
def test_gradients_agree_with_finite_differences(settings, player):
    objective = objective_of(**settings)
    network = objective.adapted.bridge if player == "generators" else objective.heads
    slopes = gradient(getattr(losses_of(objective), player), network)
    start = nn.utils.parameters_to_vector(network.parameters()).detach()
    direction, ends = torch.randn_like(start), []
    for step in (1e-8, -1e-8):
        nn.utils.vector_to_parameters(start + step * direction, network.parameters())
        ends.append(getattr(losses_of(objective), player).item())
    assert (ends[0] - ends[1]) / 2e-8 == pytest.approx(float(slopes @ direction), rel=1e-4)


def test_calibration_divides_each_side_by_its_own_domains_deviation():
    objective = objective_of()
    plain = losses_of(replace(objective, recipe=PaperRecipe(calibration=False, alpha=2.0)))
    objective.calibration.deviations.fill_(4)[0] = 2
    assert losses_of(objective).terms["analogy"].item() == pytest.approx(
        plain.terms["analogy"].item() / 4
    )


def test_deviations_run_with_a_momentum_of_a_tenth_and_dead_channels_are_guarded():
    calibration = Calibration(3, [2])
    wave = torch.tensor([[-1.0, 1.0], [0.0, 0.0]]).view(1, 2, 1, 2)  # the second channel is dead
    calibration.update(
        calibration.moments([torch.cat([2 * wave + 5, 3 * wave])], torch.tensor([0, 1]))
    )
    calibration.update(calibration.moments([12 * wave], torch.tensor([0])))
    assert torch.allclose(calibration.deviations, torch.tensor([[3.0, 0], [3, 0], [1, 1]]))
    (scaled,) = calibration([torch.ones(1, 2, 1, 1)], torch.tensor([1]))
    assert scaled.flatten().tolist() == pytest.approx([1 / 3, 1 / 0.15], rel=1e-4)


def test_adain_gives_each_picture_the_mean_and_deviation_of_its_own_code():
    adain = AdaIn(1, 2)
    adain.project.load_state_dict({"weight": torch.eye(2), "bias": torch.zeros(2)})
    styled = adain(9 * torch.rand(2, 1, 8, 8) + 4, torch.tensor([[1.0, -3], [-0.5, 7]]))
    deviation, mean = torch.std_mean(styled, (1, 2, 3), correction=0)
    assert [*deviation.tolist(), *mean.tolist()] == pytest.approx([2, 0.5, -3, 7], rel=1e-4)


def test_an_edit_that_changes_nothing_is_not_practised():
    base = Wrapped(["a", "b"], Brightening())
    shares = edit_shares(base, edit_changes(base, torch.zeros(2, 3, 8, 8)))
    assert shares == pytest.approx(np.array([0.5, 0.25, 0, 0.25]), abs=1e-6)


@pytest.mark.parametrize("exclusive", [False, True])
def test_a_stargans_own_head_can_be_the_classifier(exclusive):
    base, pictures = StarGan(32, "abc", exclusive, 2, 1, 2, 4), torch.rand(2, 3, 32, 32)
    heads, logits = OnPixels(0, 2, base.read, exclusive), base.read(pictures)
    wanted = logits.softmax(1) if exclusive else torch.cat([logits, -logits], 1).sigmoid()
    assert torch.allclose(heads.edits(pictures, []).sigmoid(), wanted)
    assert not set(heads.parameters()) & set(base.parameters())
