"""The distribution of tasks, P(T), and the support and query sets drawn from it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tenshot.data.procedural import with_look
from tenshot.data.task_folders import Family
from tenshot.data.values import Example
from tenshot.errors import TenshotError
from tenshot.io.picture import Pixels
from tenshot.methods.mtgan.learner import Sides


@dataclass(frozen=True)
class Episode:
    support: Sides
    query: Sides
    seed: int


class Episodes:
    def __init__(
        self,
        families: list[Family],
        shots: int,
        query: int,
        read: Callable[[Example], Pixels],
        looks: float = 0,
    ) -> None:
        """`looks` is the share of episodes whose task is made by a procedural look."""
        self.looks = looks
        self.families, self.shots, self.query, self.read = families, shots, query, read
        for family in families:
            for folder, files in family.items():
                if len(files) < shots + query:
                    raise TenshotError(
                        f"{folder} holds {len(files)} pictures, and an episode takes {shots} "
                        f"shots and {query} others as its query; add pictures, hold it out, "
                        "lower --shots, or lower query with --config."
                    )

    def draw(self, *seed: int) -> Episode:
        """Any two domains of one family, or one domain with and without a look, in either order.

        On each side, support and query share no file.
        """
        random = np.random.default_rng(seed)
        domains = list(self.families[random.integers(len(self.families))].values())
        first, second = (domains[i] for i in random.choice(len(domains), 2, replace=False))
        procedural = self.looks > 0 and random.random() < self.looks
        source, target = (
            [self.read(files[i]) for i in random.choice(len(files), self.shots + self.query, False)]
            for files in (first, first if procedural else second)
        )
        if procedural:
            look = int(random.integers(2**63))
            target = [with_look(picture, look, random) for picture in target]
            if random.random() < 0.5:
                source, target = target, source
        return Episode(
            support=(source[: self.shots], target[: self.shots]),
            query=(source[self.shots :], target[self.shots :]),
            seed=int(random.integers(2**63)),
        )
