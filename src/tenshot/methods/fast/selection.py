"""Checkpoint selection: which of a run's averaged weights are kept."""

import copy

import torch
from torch import Tensor, nn

from tenshot.methods.fast.evidence import Evidence
from tenshot.networks.unet import Generator
from tenshot.translators.painter import Painter


class CheckpointSelection(nn.Module):
    """Keeps the generator whose results lie nearest the target, by the measure of `Evidence`.

    The first candidate changes nothing, so the result never scores worse than the colour map.
    Coming nearer than chance earns nothing, for that only imitates what the examples depict.
    """

    best_score: Tensor

    def __init__(self, painter: Painter, evidence: Evidence) -> None:
        super().__init__()
        self.evidence, self.paint = evidence, painter.paint
        self.noise = painter.noise((0, 0), *evidence.pictures[0].shape[2:])
        self.best = copy.deepcopy(painter.generator).requires_grad_(False)
        self.best.zero_output()
        self.register_buffer("best_score", torch.ones(()))

    @torch.no_grad()
    def score(self, generator: Generator) -> float:
        """1 for the colour map alone, and lower for better."""
        evidence, chance = self.evidence, self.evidence.chance
        with evidence.extractors.hardware.autocast():
            inputs = zip(evidence.pictures, evidence.regions, strict=True)
            results = [self.paint(*each, self.noise, generator).clamp(-1, 1) for each in inputs]
        gaps = evidence.gaps_of(results)
        return float((gaps.maximum(chance) / evidence.gaps.maximum(chance)).mean())

    def consider(self, generator: Generator, steps: int) -> None:
        """At 128 steps and each doubling, which costs little."""
        if steps < 128 or steps.bit_count() > 1:
            return
        if (score := self.score(generator)) < self.best_score:
            self.best.load_state_dict(generator.state_dict())
            self.best_score.fill_(score)

    def selected(self, last: Generator) -> Generator:
        return last if self.score(last) < self.best_score else self.best
