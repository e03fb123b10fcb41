"""Muon (Jordan et al., 2024) for convolutions: momentum, made orthogonal before it is applied.

Adam's steps are dominated by a few directions of each weight matrix. Muon gives all directions the
same step, so that a generator learns rare, structured patterns within a few hundred steps.
`torch.optim.Muon` takes matrices only.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from tenshot.training.optimisers import Optimiser, gradients_of

_MOMENTUM = 0.8


class Muon(Optimiser):
    """Kernels of one shape are updated together. `rate` is on Adam's scale."""

    def __init__(self, kernels: Iterable[Tensor], rate: float, dtype: torch.dtype) -> None:
        super().__init__(kernels, rate)
        by_shape = defaultdict(list)
        for kernel in self.weights:
            by_shape[kernel.shape].append(kernel)
        self.groups, self.dtype = list(by_shape.values()), dtype
        self.momenta = self.remember("momentum", (_stacked(x).zero_() for x in self.groups))

    @torch.no_grad()
    def step(self, share: float = 1) -> None:
        for kernels, momentum in zip(self.groups, self.momenta, strict=True):
            gradient = _stacked(gradients_of(kernels))
            momentum.lerp_(gradient, 1 - _MOMENTUM)
            matrices = gradient.lerp_(momentum, _MOMENTUM).flatten(2)  # Nesterov's look-ahead
            update = orthogonalised(matrices.to(self.dtype)).to(gradient.dtype).view_as(gradient)
            update = update.permute(0, 1, 4, 2, 3)
            scale = 0.2 * max(matrices.shape[1:]) ** 0.5  # to the usual size of an Adam update
            torch._foreach_add_(kernels, update.unbind(), alpha=-share * self.rate * scale)


def _stacked(kernels: Iterable[Tensor]) -> Tensor:
    """(kernels, out, height, width, in): for channels-last weights, their order in memory."""
    return torch.stack([kernel.detach().permute(0, 2, 3, 1) for kernel in kernels]).contiguous()


def hidden_kernels(generator: nn.Module) -> list[nn.Parameter]:
    """Those wider than a pixel, but for the layers called `output`, which give pictures."""
    return [
        weight
        for name, weight in generator.named_parameters()
        if weight.ndim == 4 and weight.shape[3] > 1 and not name.endswith("output.weight")
    ]


def orthogonalised(matrices: Tensor) -> Tensor:
    """Drive the singular values of each (rows, columns) matrix towards 1, by Newton-Schulz."""
    x = matrices / (torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(4):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x
