"""The two losses of an adversarial game."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor


@dataclass(frozen=True)
class Losses:
    """Each kind of network descends its own loss. Both come from one forward pass."""

    generators: Tensor
    critics: Tensor
    terms: dict[str, Tensor] = field(default_factory=dict)  # unweighted, to be watched

    def __add__(self, other: Losses) -> Losses:
        terms = dict(self.terms)
        for name, value in other.terms.items():
            terms[name] = terms[name] + value if name in terms else value
        return Losses(self.generators + other.generators, self.critics + other.critics, terms)

    def gradients(
        self, generators: Sequence[Tensor], critics: Sequence[Tensor], differentiable: bool = False
    ) -> list[Tensor]:
        """For the generators' weights, and then for the critics'."""
        for_critics = torch.autograd.grad(
            self.critics, critics, retain_graph=True, create_graph=differentiable
        )
        for_generators = torch.autograd.grad(
            self.generators, generators, create_graph=differentiable
        )
        return [*for_generators, *for_critics]

    def report(self) -> dict[str, Tensor]:
        named = {"generators": self.generators, "critics": self.critics} | self.terms
        return {name: value.detach() for name, value in named.items()}
