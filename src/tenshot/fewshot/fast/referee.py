"""Choosing which weights to keep, with a network that no loss and no benchmark uses."""

import copy
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor, nn

from tenshot.fewshot.fast.leash import content_gap
from tenshot.fewshot.fast.task import Domain, Extractors, Task
from tenshot.media.picture import to_tensor
from tenshot.networks.generator import Generator
from tenshot.networks.painter import Painter
from tenshot.networks.region_head import regions_at

_PICTURES = 10  # a side
_SIDE = 256
_ENOUGH = 4  # fewer pictures cannot say what chance is


class Referee(nn.Module):
    """Keeps the generator whose results lie nearest the target in MobileNetV3's mean features.

    The first contestant changes nothing, so the result is never judged worse than the colour map.
    Coming nearer than chance earns nothing, for that only imitates what the examples depict.
    """

    best_score: Tensor

    def __init__(self, painter: Painter, task: Task, extractors: Extractors) -> None:
        super().__init__()
        self.extractors, self.paint = extractors, painter.paint
        send = extractors.hardware.send
        # At native scale, pictures may be small, and what pads them must not be judged.
        judged = (each.pictures[:_PICTURES] for each in (task.source, task.target))
        shortest = min(min(picture.shape[:2]) for picture in chain(*judged))
        side = min(_SIDE, painter.size or max(32, shortest)) // painter.stride * painter.stride
        pictures, regions = (list(map(send, each)) for each in _centres(task.source, side))
        self.inputs = [
            (picture, each, painter.noise((0, 0), *picture.shape[2:]))
            for picture, each in zip(pictures, regions, strict=True)
        ]
        sides = list(map(painter.colour_map, pictures)), _centres(task.target, side)[0]
        self.gap = content_gap(*sides, extractors)  # for the leash; it has no part in a score
        mapped, self.target = map(self._features, sides)
        told = min(len(mapped[0]), len(self.target[0])) >= _ENOUGH
        self.chance = (
            torch.stack(list(map(_chance, mapped, self.target, strict=True))) * told + 1e-9
        )
        distances = self._distances(mapped)
        self.evidence = float((distances / self.chance).mean())  # the gap that colours leave
        self.unit = distances.maximum(self.chance)

        self.best = copy.deepcopy(painter.generator).requires_grad_(False)
        self.best.silence()
        self.register_buffer("best_score", torch.ones(()))

    @torch.no_grad()
    def score(self, generator: Generator) -> float:
        """1 for the colour map alone, and lower for better."""
        with self.extractors.hardware.autocast():
            results = [self.paint(*each, generator).clamp(-1, 1) for each in self.inputs]
        distances = self._distances(self._features(results))
        return float((distances.maximum(self.chance) / self.unit).mean())

    def consider(self, generator: Generator) -> None:
        if (score := self.score(generator)) < self.best_score:
            self.best.load_state_dict(generator.state_dict())
            self.best_score.fill_(score)

    def winner(self, last: Generator) -> Generator:
        return last if self.score(last) < self.best_score else self.best

    def _features(self, pictures: Sequence[Tensor]) -> list[Tensor]:
        """(N, D) at each of three depths."""
        backbone = self.extractors.backbone

        def means(batch: Tensor) -> Tensor:
            return torch.cat([each.float().mean((2, 3)) for each in backbone(batch)], dim=1)

        return list(self.extractors.hardware.run(means, pictures).split(list(backbone.widths), 1))

    def _distances(self, features: Sequence[Tensor]) -> Tensor:
        pairs = zip(features, self.target, strict=True)
        return torch.stack([(a.mean(0) - b.mean(0)).square().sum() for a, b in pairs])


def is_round(steps: int) -> bool:
    """Whether to consider the weights now: at 128 steps and each doubling, which costs little."""
    return steps >= 128 and steps.bit_count() == 1


def _chance(a: Tensor, b: Tensor) -> Tensor:
    """The squared distance that two such sets' means have only because their subjects differ.

    Each picture is compared with its nearest, so the same scenes on both sides give almost 0.
    """
    squares = torch.cdist(a - a.mean(0), b - b.mean(0)).square()
    return (squares.amin(0).mean() + squares.amin(1).mean()) / max(1, len(a) + len(b) - 2)


def _centres(domain: Domain, side: int) -> tuple[list[Tensor], list[Tensor]]:
    """The middles of the first pictures, at the working scale, and their regions."""
    pictures, regions = [], []
    for picture, maps in zip(domain.pictures[:_PICTURES], domain.maps.split(1), strict=False):
        rows, columns = (
            (torch.arange(side) + (whole - side) // 2).clamp(0, whole - 1)
            for whole in picture.shape[:2]
        )
        pictures.append(to_tensor(picture[rows.numpy()][:, columns.numpy()]))
        height, width = picture.shape[:2]
        regions.append(regions_at(maps, (rows[::2] + 1) / height, (columns[::2] + 1) / width))
    return pictures, regions
