"""Terms that ask for a picture back: MT-GAN's Eq. 5 and 6."""

from torch import Tensor
from torch.nn import functional as F


def cycle_loss(cycled: Tensor, pictures: Tensor) -> Tensor:
    """One half of MT-GAN Eq. 5: ‖G₂(G₁(x)) - x‖₁, as a mean over pixels."""
    return F.l1_loss(cycled, pictures)


def identity_loss(translated: Tensor, pictures: Tensor) -> Tensor:
    """One half of MT-GAN Eq. 6: ‖G₁(y) - y‖₁, for pictures already of G₁'s target domain."""
    return F.l1_loss(translated, pictures)
