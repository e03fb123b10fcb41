import pytest
import torch
from torch.nn import functional as F
from torchmetrics.image.fid import FrechetInceptionDistance
from torchmetrics.image.kid import KernelInceptionDistance

from tenshot.evaluation.metrics import fid, kid, layout


class Features(torch.nn.Identity):
    num_features = 24


def sets(count):
    torch.manual_seed(0)
    return torch.randn(count, 24).double(), (
        torch.randn(count, 24) @ torch.rand(24, 24) / 3
    ).double()


def theirs(metric, a, b):
    metric.update(a, real=True)
    metric.update(b, real=False)
    return metric.compute()


@pytest.mark.parametrize("count", [10, 200])  # fewer and more samples than features
def test_fid_matches_torchmetrics(count):
    a, b = sets(count)
    assert fid(a, b) == pytest.approx(
        theirs(FrechetInceptionDistance(Features()), a, b).item(), rel=1e-5
    )


@pytest.mark.filterwarnings("ignore:Metric `Kernel")
@pytest.mark.parametrize("count", [10, 1100])
def test_kid_matches_torchmetrics(count):
    a, b = sets(count)
    mean, _ = theirs(KernelInceptionDistance(Features(), subsets=2, subset_size=count), a, b)
    assert kid(a, b) == pytest.approx(1000 * mean.item(), rel=1e-6)


def test_layout_ignores_appearance_and_sees_arrangement():
    torch.manual_seed(0)
    tokens = F.normalize(torch.randn(1, 64, 4), dim=2)
    rotation = torch.linalg.qr(torch.randn(4, 4)).Q
    assert layout(tokens, tokens @ rotation) == pytest.approx(1, abs=1e-5)
    assert layout(tokens, tokens.roll(1, 1)) < 0.2
