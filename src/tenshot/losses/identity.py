"""The identity term."""

from torch import Tensor
from torch.nn import functional as F


def identity_loss(translated: Tensor, pictures: Tensor) -> Tensor:
    """One half of MT-GAN Eq. 6: ‖G₁(y) - y‖₁, for pictures already of G₁'s target domain."""
    return F.l1_loss(translated, pictures)
