"""Turning gradients into new weights: clip, schedule, step and average, for every trainer."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn

from tenshot.training.muon import Muon, hidden_kernels
from tenshot.training.optimisers import Adam, Optimiser
from tenshot.training.settings import Schedule, Settings

# The share of the full learning rate, from the step and the fraction of the run that is done
_SCHEDULES: dict[Schedule, Callable[[int, float], float]] = {
    "constant": lambda step, done: 1,
    "linear": lambda step, done: 1 - done,
    "hold-then-linear": lambda step, done: min(1, 2 - 2 * done),
    "warm-up": lambda step, done: min(1, (step + 1) / 10) * min(1, 2.05 - 2 * done),
}


class Updater:
    """`clip` bounds the norm of the generator's gradient, and `decay` is that of its `average`."""

    def __init__(
        self,
        generator: nn.Module,
        optimisers: dict[str, Optimiser],
        schedule: Schedule = "constant",
        clip: float = 0,
        decay: float = 0,
    ) -> None:
        self.weights, self.optimisers = list[Tensor](generator.parameters()), optimisers
        self.schedule, self.clip, self.decay = _SCHEDULES[schedule], clip, decay
        # Averaged weights are steadier than an adversarial game's latest ones.
        self.average: Any = copy.deepcopy(generator).requires_grad_(False) if decay else generator
        self.state = optimisers | ({"average": self.average} if decay else {})

    @classmethod
    def of(
        cls,
        generator: nn.Module,
        discriminator: nn.Module,
        recipe: Settings,
        dtype: torch.dtype,
        kernel_rate_multiplier: float = 1,
    ) -> Self:
        """Adam for all weights, but Muon for the hidden kernels if the recipe gives them a rate."""
        kernels = hidden_kernels(generator) if recipe.kernel_learning_rate else []
        others = [each for each in generator.parameters() if each not in set(kernels)]
        rate = recipe.critic_learning_rate or recipe.learning_rate
        optimisers: dict[str, Optimiser] = {
            "adam": Adam(others, recipe.learning_rate, recipe.betas)
        }
        if judging := list(discriminator.parameters()):
            optimisers["discriminator_adam"] = Adam(judging, rate, recipe.betas)
        if kernels:
            kernel_rate = kernel_rate_multiplier * recipe.kernel_learning_rate
            optimisers["muon"] = Muon(kernels, kernel_rate, dtype)
        return cls(generator, optimisers, recipe.schedule, recipe.clip, recipe.average)

    @torch.no_grad()
    def __call__(
        self, weights: Sequence[Tensor], gradients: Sequence[Tensor], step: int, fraction: float
    ) -> None:
        """Move these weights, which may be the discriminator's alone."""
        for weight, gradient in zip(weights, gradients, strict=True):
            # Fused optimisers walk through memory, so both must be laid out alike.
            alike = gradient.stride() == weight.stride()
            weight.grad = gradient if alike else torch.empty_like(weight).copy_(gradient)
        generator_moves = self.weights[0].grad is not None
        if self.clip and generator_moves:
            nn.utils.clip_grad_norm_(self.weights, self.clip)
        for name, optimiser in self.optimisers.items():
            if not generator_moves and name != "discriminator_adam":
                continue
            optimiser.step(self.schedule(step, fraction))
        for weight in weights:
            weight.grad = None
        if self.decay and generator_moves:  # its memory is at most a ninth of the run so far
            share = max(1 - self.decay, 9 / (9 + step))
            torch._foreach_lerp_(list(self.average.parameters()), self.weights, share)
