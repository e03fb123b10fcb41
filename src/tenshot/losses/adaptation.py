"""The adaptation term (DAI2I Eq. 3)."""

from torch import Tensor
from torch.nn import functional as F


def adaptation_loss(logits: Tensor, edits: Tensor) -> Tensor:
    """-log C, for the edit that each picture was given. `logits` is (N, edits), `edits` (N,)."""
    return F.softplus(-logits.gather(1, edits[:, None])).mean()
