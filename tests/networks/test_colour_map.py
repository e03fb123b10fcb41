import torch

from tenshot.networks.colour_map import ColourMap


def test_it_recovers_a_symmetric_positive_map():
    torch.manual_seed(0)
    source = 0.15 * torch.randn(1, 3, 64, 64)
    matrix = torch.tensor([[1.2, 0.2, 0.0], [0.2, 0.7, 0.1], [0.0, 0.1, 0.9]])
    target = torch.einsum("ij,njhw->nihw", matrix, source) + 0.1
    fitted = ColourMap.fit([source], [target.flip(2)])
    torch.testing.assert_close(fitted(source), target, atol=1e-3, rtol=0)


def test_flat_sets_give_a_plain_shift():
    black, grey = -torch.ones(1, 3, 8, 8), torch.zeros(1, 3, 8, 8)
    torch.testing.assert_close(ColourMap.fit([black], [grey])(black + 0.5), grey + 0.5)
