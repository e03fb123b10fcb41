"""The exact meta-gradient of MT-GAN Eq. 10-11, through every step of the inner loop.

An inner step is the pure function θ ↦ θ - α g(θ) of all four networks' weights, since SGD has no
state and a batch depends on its index alone. So only the weights are kept on the way forward. On
the way back each step is computed again, and pulls the gradient a through it: a ← a - α aᵀ ∂g/∂θ.
One step's activations are alive at a time, however many steps there are.
"""  # noqa: RUF002

import psutil
import torch
from torch import Tensor

from tenshot.errors import TenshotError
from tenshot.methods.mtgan.learner import Sides
from tenshot.methods.mtgan.trainer import PaperTrainer
from tenshot.training.cuda_graph import Gradients


def second_order(learner: PaperTrainer, query: Sides, updates: int) -> Gradients:
    """Run the inner loop. Returns the gradients for G's weights and then D's."""
    if learner.recipe.history:
        raise TenshotError(
            "Second order cannot differentiate through a history of fakes; "
            'set history = 0 or meta_gradient = "first-order".'
        )
    weights = learner.weights
    needed = updates * sum(each.nbytes for each in weights)
    if needed > (memory := psutil.virtual_memory().total):
        raise TenshotError(
            f"Second order would keep {needed / 1e9:.0f} GB of weights, in {memory / 1e9:.0f} GB "
            'of memory; lower inner_steps or set meta_gradient = "first-order", with --config.'
        )
    # On the host, so that a GPU needs room for one step only
    path = [torch.empty(updates, *each.shape, dtype=each.dtype) for each in weights]
    for step in range(updates):
        _copy([each[step] for each in path], weights)
        learner.step(step, step / updates)

    (losses,) = learner.query_losses(query)
    # The log form is one objective, which G lowers and D raises. Otherwise each has its own.
    zero_sum = learner.recipe.adversarial == "log"
    aims = [losses.generators] if zero_sum else [losses.generators, losses.discriminators]
    adjoints = [_pulled_back([aim], [torch.ones_like(aim)], weights) for aim in aims]
    report, tuned = losses.report(), [each.detach().clone() for each in weights]
    del losses, aims

    for step in reversed(range(updates)):
        _copy(weights, [each[step] for each in path])
        adjoints = _through_step(learner, step, adjoints)
    _copy(weights, tuned)

    # What arrives at H and D_X is dropped: they began as wc(G) and wc(D), which pass no gradient.
    for_g, for_d = (dict(zip(weights, each, strict=True)) for each in (adjoints[0], adjoints[-1]))
    return [
        *(for_g[each] for each in learner.primal.generator.parameters()),
        *(-for_d[each] if zero_sum else for_d[each] for each in learner.primal.critic.parameters()),
    ], report


def _through_step(
    learner: PaperTrainer, step: int, adjoints: list[list[Tensor]]
) -> list[list[Tensor]]:
    losses = learner.losses(*learner.batch(step))
    gradients = losses.gradients(learner.generators, learner.discriminators, differentiable=True)
    for adjoint in adjoints:
        curvature = _pulled_back(gradients, adjoint, learner.weights)
        torch._foreach_add_(adjoint, curvature, alpha=-learner.recipe.inner_learning_rate)
    return adjoints


def _pulled_back(
    outputs: list[Tensor], adjoint: list[Tensor], inputs: list[Tensor]
) -> list[Tensor]:
    return list(
        torch.autograd.grad(outputs, inputs, adjoint, retain_graph=True, materialize_grads=True)
    )


@torch.no_grad()
def _copy(destinations: list[Tensor], sources: list[Tensor]) -> None:
    for destination, source in zip(destinations, sources, strict=True):
        destination.copy_(source)
