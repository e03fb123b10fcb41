import pytest
import torch
from torch.nn import functional as F

from tenshot.networks.discriminators.patchgan import PatchGan
from tenshot.networks.norms import InstanceNorm, calibrate
from tenshot.networks.resnet import ResnetGenerator
from tenshot.translators.stargan import StarGan


def count(network):
    return sum(weight.numel() for weight in network.parameters())


@pytest.fixture
def pictures():
    torch.manual_seed(0)
    return torch.rand(5, 3, 32, 40) * 2 - 1


def test_stargan_has_its_published_size():
    networks = StarGan(
        128, list("abcde"), False, width=64, blocks=6, critic_width=64, critic_halvings=6
    )
    assert count(networks) == pytest.approx(53.2e6, abs=0.05e6)


def test_three_downsamplings_make_the_70_px_patchgan():
    picture = torch.randn(1, 3, 128, 128, requires_grad=True)
    PatchGan(4, 3).eval()(picture)[0, 0, 7, 7].backward()
    assert picture.grad.abs().sum((0, 1, 2)).count_nonzero() == 70
    assert PatchGan(4, 5)(picture).shape == (1, 1, 4, 4)


def test_the_output_layer_is_a_plain_convolution(pictures):
    generator, seen = ResnetGenerator(3, 3, 4, 1, "mt-gan"), []
    generator.up[-1].register_forward_hook(lambda *call: seen.append(call[2]))
    torch.testing.assert_close(generator(pictures), generator.output(seen[0].relu()).tanh())


def test_a_query_is_normalised_by_the_support_set_alone(pictures):
    generator, support, query = (
        ResnetGenerator(3, 3, 4, 2, "mt-gan"),
        pictures[:3],
        pictures[3:] / 2,
    )
    in_training, as_query = generator(support), generator(query, support)
    assert not torch.allclose(generator(query), as_query, atol=1e-2)
    calibrate(generator, support)
    torch.testing.assert_close(generator(support), in_training, atol=1e-4, rtol=0)
    torch.testing.assert_close(generator(query[:1]), as_query[:1], atol=1e-4, rtol=0)


def test_instance_norm_is_pytorchs(pictures):
    norm = InstanceNorm(3)
    torch.nn.init.normal_(norm.weight), torch.nn.init.normal_(norm.bias)
    wanted = F.instance_norm(pictures, weight=norm.weight, bias=norm.bias)
    torch.testing.assert_close(norm(pictures), wanted)
