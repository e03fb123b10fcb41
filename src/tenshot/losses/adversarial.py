"""The adversarial term (MT-GAN Eq. 4), in its non-saturating form.

Each function takes one logit map per critic head. Weights say how much each position counts.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F


def adversarial_loss(logits: Sequence[Tensor], weights: Sequence[Tensor], *, real: bool) -> Tensor:
    """The cost of calling these pictures real, -log D, or fake, -log(1 - D); a mean over heads."""
    costs = [
        (F.softplus(-logit if real else logit) * weight).mean()
        for logit, weight in zip(logits, weights, strict=True)
    ]
    return torch.stack(costs).mean()
