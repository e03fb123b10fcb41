"""Terms that a classifier gives: StarGAN's Eq. 2 and 3, and DAI2I's Eq. 3."""

from torch import Tensor
from torch.nn import functional as F


def classification_loss(logits: Tensor, present: Tensor, *, exclusive: bool) -> Tensor:
    """-log D_cls(c | x), a mean over pictures. `present` is (N, labels), of 0 and 1."""
    if exclusive:
        return F.cross_entropy(logits, present)
    return F.binary_cross_entropy_with_logits(logits, present, reduction="none").sum(1).mean()


def adaptation_loss(logits: Tensor, edits: Tensor) -> Tensor:
    """-log C, for the edit that each picture was given. `logits` is (N, edits), `edits` (N,)."""
    return F.softplus(-logits.gather(1, edits[:, None])).mean()
