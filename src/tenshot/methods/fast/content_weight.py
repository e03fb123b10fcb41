"""The adaptive content weight, which holds a look near its input however long it is trained."""

import torch
from torch import Tensor, nn

_MEMORY = 20  # steps
_STIFFNESS = 15  # the weight grows e-fold for each fifteenth of the limit that is exceeded
_MOST = 30
# Of `Evidence.strength`. Two sets of one domain give about 1.3; photos and paintings 4.5 or more.
_CHANCE, _CERTAIN = 1.3, 4.5
_LEAST_CERTAINTY = 0.05
# Of `content_gap`. Photos and paintings give about 0.03, and photos and facade labels up to 0.13.
_USUAL_GAP = 0.15


class AdaptiveContentWeight(nn.Module):
    """Multiplies the content term's weight: by 1 up to a limit of that term, and then steeply more.

    With a fixed weight, short runs are timid and long ones drift away from the picture.
    """

    recent: Tensor

    def __init__(self, limit: float, evidence: float, gap: float) -> None:
        """Sides that hardly differ get less of `limit`, since most of their difference is chance.

        Sides with an unusually wide `gap` get more in proportion, or the target is out of reach.
        """
        super().__init__()
        certainty = min(1, max(_LEAST_CERTAINTY, (evidence - _CHANCE) / (_CERTAIN - _CHANCE)))
        self.limit = limit * certainty * max(1, gap / _USUAL_GAP)
        self.register_buffer("recent", torch.zeros(()))

    def multiplier(self) -> Tensor:
        return (1 + torch.exp(_STIFFNESS * (self.recent / self.limit - 1))).clamp(max=_MOST)

    def note(self, content: Tensor) -> None:
        self.recent.lerp_(content.detach(), 1 / _MEMORY)
