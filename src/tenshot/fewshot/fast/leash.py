"""Holding a look near its input, however long it is trained."""

import torch
from torch import Tensor, nn

_MEMORY = 20  # steps
_STIFFNESS = 15  # the weight grows e-fold for each fifteenth of the length that is exceeded
_MOST = 30
# Of `Referee.evidence`. Two sets of one domain give about 1.3; photos and paintings 4.5 or more.
_CHANCE, _CERTAIN = 1.3, 4.5
_SHORTEST = 0.05


class Leash(nn.Module):
    """Multiplies the content term's weight: by 1 while that term is short, and then steeply more.

    With a fixed weight, short runs are timid and long ones drift away from the picture.
    """

    recent: Tensor

    def __init__(self, length: float, evidence: float) -> None:
        """Sides that hardly differ get less of `length`, since most of that gap is chance."""
        super().__init__()
        self.length = length * min(1, max(_SHORTEST, (evidence - _CHANCE) / (_CERTAIN - _CHANCE)))
        self.register_buffer("recent", torch.zeros(()))

    def pull(self) -> Tensor:
        return (1 + torch.exp(_STIFFNESS * (self.recent / self.length - 1))).clamp(max=_MOST)

    def note(self, content: Tensor) -> None:
        self.recent.lerp_(content.detach(), 1 / _MEMORY)
