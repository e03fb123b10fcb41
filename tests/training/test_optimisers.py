import copy

import pytest
import torch
from torch import nn

from tenshot.training.optimisers import Adam


def stepped(layer, step, seeds):
    for seed in seeds:
        layer.zero_grad()
        inputs = torch.randn(5, 3, generator=torch.Generator().manual_seed(seed))
        layer(inputs).square().sum().backward()
        if seed == 2:
            layer.bias.grad = None
        step()


@pytest.mark.parametrize("resumed", [False, True])
def test_adam_moves_weights_as_pytorchs_does(resumed):
    theirs = nn.Linear(3, 2)
    ours = copy.deepcopy(theirs)
    stepped(theirs, torch.optim.Adam(theirs.parameters(), 0.05, (0.5, 0.9)).step, range(6))
    first, second = (Adam(ours.parameters(), 0.1, (0.5, 0.9)) for _ in range(2))
    stepped(ours, lambda: first.step(0.5), range(3))
    second.load_state_dict(first.state_dict())
    stepped(ours, lambda: (second if resumed else first).step(0.5), range(3, 6))
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
