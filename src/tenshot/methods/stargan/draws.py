"""Choosing a batch's pictures, and the labels that they are to be given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_FURTHER = 0.5  # the further attributes that a pair names, on average


@dataclass(frozen=True)
class Draw:
    """Each picture is to take its partner's labels, as far as they are named."""

    pictures: NDArray[np.intp]  # (N,)
    partners: NDArray[np.intp]  # (N,)
    named: NDArray[np.bool_]  # (N, labels)


class UniformDraws:
    """As StarGAN has it: any pictures, each with all the labels of another in the batch."""

    def __init__(self, present: NDArray[np.bool_]) -> None:
        self.present = present

    def __call__(self, count: int, random: np.random.Generator) -> Draw:
        total, labels = self.present.shape
        pictures = random.choice(np.arange(total), count, replace=count > total)
        return Draw(pictures, random.permutation(pictures), np.ones((count, labels), bool))


class ContrastingDraws:
    """Pairs that differ in a label, and swap it.

    Every picture then has something to change, rare labels are seen as often as common ones, and
    real and fake pictures carry the same labels, so that D cannot win by counting them.
    """

    def __init__(self, present: NDArray[np.bool_], exclusive: bool) -> None:
        self.having = [np.flatnonzero(column) for column in present.T]
        self.lacking = [np.flatnonzero(~column) for column in present.T]
        self.exclusive = exclusive

    def __call__(self, count: int, random: np.random.Generator) -> Draw:
        labels, pairs, names = len(self.having), [], []
        for _ in range((count + 1) // 2):
            label = random.integers(labels)
            if self.exclusive:
                others = self.having[(label + random.integers(1, labels)) % labels]
                names.append(np.ones(labels, bool))
            else:
                others = self.lacking[label]
                names.append(
                    (random.random(labels) < _FURTHER / labels) | (np.arange(labels) == label)
                )
            pairs.append(
                random.permutation([random.choice(self.having[label]), random.choice(others)])
            )
        both = np.array(pairs)
        return Draw(
            both.ravel()[:count], both[:, ::-1].ravel()[:count], np.repeat(names, 2, 0)[:count]
        )
