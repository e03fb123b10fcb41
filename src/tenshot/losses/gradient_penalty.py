"""The gradient penalty of Gulrajani et al. (2017), in StarGAN Eq. 8."""

from collections.abc import Callable

import torch
from torch import Tensor


def gradient_penalty(
    critic: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor, mix: Tensor
) -> Tensor:
    """(‖∇D(x̂)‖₂ - 1)², at points `mix` (N,) of the way from each fake to a real picture."""
    between = torch.lerp(fake, real, mix[:, None, None, None]).detach().requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    return (torch.linalg.vector_norm(slope, dim=(1, 2, 3)) - 1).square().mean()
