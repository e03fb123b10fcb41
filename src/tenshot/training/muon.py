"""Muon (Jordan et al., 2024) for convolutions: momentum, made orthogonal before it is applied.

Adam's steps are dominated by a few directions of each weight matrix. Muon gives all directions the
same step, so that a generator learns rare, structured patterns within a few hundred steps.
`torch.optim.Muon` takes matrices only.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

_MOMENTUM = 0.8


class Muon(torch.optim.Optimizer):
    """Kernels of one shape are updated together. `lr` is on Adam's scale."""

    def __init__(self, kernels: Iterable[nn.Parameter], lr: float, dtype: torch.dtype) -> None:
        by_shape = defaultdict(list)
        for kernel in kernels:
            by_shape[kernel.shape].append(kernel)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": lr})
        self.dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            kernels = group["params"]
            # (kernels, out, height, width, in): for channels-last weights, their order in memory
            gradient = torch.stack([kernel.grad.permute(0, 2, 3, 1) for kernel in kernels])
            state = self.state[kernels[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradient)
            momentum = state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
            matrices = gradient.lerp_(momentum, _MOMENTUM).flatten(2)  # Nesterov's look-ahead
            update = orthogonalised(matrices.to(self.dtype)).to(gradient.dtype).view_as(gradient)
            scale = 0.2 * max(matrices.shape[1:]) ** 0.5  # to the usual size of an Adam update
            torch._foreach_add_(
                kernels, update.permute(0, 1, 4, 2, 3).unbind(), alpha=-group["lr"] * scale
            )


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
