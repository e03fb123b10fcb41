"""Drawing a step's pictures, and the edit that each is to get."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tenshot.data.resize import resize
from tenshot.io.picture import Pixels
from tenshot.training.augment import augmented
from tenshot.training.squares import random_square
from tenshot.translators.adapted import square_side

KNOWN = 0  # the base's own domain. The new ones count from 1.


@dataclass(frozen=True)
class Domains:
    counts: Sequence[int]
    read: Callable[[int, int, int], Pixels]  # from the domain, the index and the short side

    def sample(
        self, domain: int, count: int, size: int, random: np.random.Generator
    ) -> list[Pixels]:
        chosen = random.permutation(self.counts[domain])[:count].tolist()
        return [self.read(domain, index, size) for index in chosen]


class Batch(NamedTuple):
    known: Tensor  # A: (N, 3, S, S)
    new: Tensor  # B
    domains: Tensor  # (N,), of each B
    edits: Tensor  # (N,), rows of `edit_labels`
    noise: Tensor  # like `new`, fine and coarse, of deviation about 1


@dataclass(frozen=True)
class Batches:
    domains: Domains
    shares: NDArray[np.float64]  # of each edit
    count: int
    size: int
    augment: float
    seed: int

    def __call__(self, step: int, rows: range) -> Batch:
        """Some rows of a batch that is the same however many processes share it."""
        return Batch(*map(torch.cat, zip(*(self._row(step, row) for row in rows), strict=True)))

    def _row(self, step: int, row: int) -> Batch:
        random, counts = np.random.default_rng((self.seed, step, row)), self.domains.counts
        # In turn, so that a small domain is seen as often as a large one
        domain = 1 + (step * self.count + row) % (len(counts) - 1)
        known, new = (
            random_square(
                self.domains.read(each, int(random.integers(counts[each])), self.size),
                square_side(self.size),
                random,
            )
            for each in (KNOWN, domain)
        )
        edit = random.choice(len(self.shares), p=self.shares)
        fine, coarse = (
            torch.from_numpy(random.standard_normal((1, 3, side, side), np.float32))
            for side in (new.shape[2], new.shape[2] // 4)
        )
        return Batch(
            known,
            augmented(new, self.augment, random),
            torch.tensor([domain]),
            torch.tensor([edit]),
            fine + resize(coarse, new.shape[2]),
        )
