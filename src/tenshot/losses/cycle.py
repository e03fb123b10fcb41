"""The cycle-consistency term."""

from torch import Tensor
from torch.nn import functional as F


def cycle_loss(there_and_back: Tensor, pictures: Tensor) -> Tensor:
    """One half of MT-GAN Eq. 5: ‖G₂(G₁(x)) - x‖₁, as a mean over pixels."""
    return F.l1_loss(there_and_back, pictures)
