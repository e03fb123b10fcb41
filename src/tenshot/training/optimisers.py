"""Adam and plain gradient descent, on PyTorch's kernels.

They are not `torch.optim`'s classes, since making one of those imports PyTorch's compiler, which
takes as long as importing PyTorch.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Optimiser(nn.Module):
    """Its state is its buffers. The weights must already be on their device."""

    def __init__(self, weights: Iterable[Tensor], rate: float) -> None:
        super().__init__()
        self.weights, self.rate = list(weights), rate

    def step(self, share: float = 1) -> None:
        """Move the weights that have a gradient, at this share of the rate."""
        raise NotImplementedError

    def remember(self, name: str, values: Iterable[Tensor]) -> list[Tensor]:
        kept = list(values)
        for index, value in enumerate(kept):
            self.register_buffer(f"{name}_{index}", value)
        return kept


class Sgd(Optimiser):
    @torch.no_grad()
    def step(self, share: float = 1) -> None:
        moved = [each for each in self.weights if each.grad is not None]
        torch._foreach_add_(moved, gradients_of(moved), alpha=-share * self.rate)


class Adam(Optimiser):
    def __init__(self, weights: Iterable[Tensor], rate: float, betas: tuple[float, float]) -> None:
        super().__init__(weights, rate)
        self.betas = betas
        self.means = self.remember("mean", map(torch.zeros_like, self.weights))
        self.squares = self.remember("square", map(torch.zeros_like, self.weights))
        self.steps = self.remember(
            "steps", (torch.zeros((), device=x.device) for x in self.weights)
        )

    @torch.no_grad()
    def step(self, share: float = 1) -> None:
        moved = [index for index, each in enumerate(self.weights) if each.grad is not None]
        weights, means, squares, steps = (
            [values[index] for index in moved]
            for values in (self.weights, self.means, self.squares, self.steps)
        )
        adam(
            *(weights, gradients_of(weights), means, squares, [], steps),
            fused=True,
            amsgrad=False,
            beta1=self.betas[0],
            beta2=self.betas[1],
            lr=share * self.rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )


def gradients_of(weights: Iterable[Tensor]) -> list[Tensor]:
    return [each.grad for each in weights if each.grad is not None]
