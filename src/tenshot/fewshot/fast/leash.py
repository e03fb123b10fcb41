"""Holding a look near its input, however long it is trained."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tenshot.fewshot.fast.task import Extractors

_MEMORY = 20  # steps
_STIFFNESS = 15  # the weight grows e-fold for each fifteenth of the length that is exceeded
_MOST = 30
# Of `Referee.evidence`. Two sets of one domain give about 1.3; photos and paintings 4.5 or more.
_CHANCE, _CERTAIN = 1.3, 4.5
_SHORTEST = 0.05
# Of `content_gap`. Photos and paintings give about 0.03, and photos and facade labels up to 0.13.
_USUAL_GAP = 0.15


class Leash(nn.Module):
    """Multiplies the content term's weight: by 1 while that term is short, and then steeply more.

    With a fixed weight, short runs are timid and long ones drift away from the picture.
    """

    recent: Tensor

    def __init__(self, length: float, evidence: float, gap: float) -> None:
        """Sides that hardly differ get less of `length`, since most of their difference is chance.

        Sides with an unusually wide `gap` get more in proportion, or the target is out of reach.
        """
        super().__init__()
        certainty = min(1, max(_SHORTEST, (evidence - _CHANCE) / (_CERTAIN - _CHANCE)))
        self.length = length * certainty * max(1, gap / _USUAL_GAP)
        self.register_buffer("recent", torch.zeros(()))

    def pull(self) -> Tensor:
        return (1 + torch.exp(_STIFFNESS * (self.recent / self.length - 1))).clamp(max=_MOST)

    def note(self, content: Tensor) -> None:
        self.recent.lerp_(content.detach(), 1 / _MEMORY)


def content_gap(
    source: Sequence[Tensor], target: Sequence[Tensor], extractors: Extractors
) -> float:
    """The least content term with which results can have the target's mean features.

    What chance alone would give is subtracted. One picture cannot say how much that is.
    """
    if min(len(source), len(target)) < 2:
        return 0.0

    def means(batch: Tensor) -> Tensor:
        return extractors.resnet(batch)[-1].float().mean((2, 3))

    a, b = (extractors.hardware.run(means, side) for side in (source, target))  # (N, D)
    chance = a.var(0) / len(a) + b.var(0) / len(b)
    return float(((a.mean(0) - b.mean(0)).square() - chance).mean())
