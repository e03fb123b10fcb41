"""The edits that a base can make, and how often each is practised."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tenshot.networks.adapted import Adapted
from tenshot.networks.translator import Translator


def edit_labels(base: Translator) -> Tensor:
    """(edits, labels): each class; or each attribute on, then each off; or a base's only edit."""
    each = torch.eye(len(base.labels))
    if not base.labels:
        return torch.zeros(1, 0)
    return 2 * each - 1 if base.exclusive else torch.cat([each, -each])


@torch.no_grad()
def edit_shares(adapted: Adapted, known: Tensor) -> NDArray[np.float64]:
    """Little time goes to an edit that leaves the `known` pictures as they are.

    Such as "no-Smiling", if none of them smiles. Every attribute gets the same time in all.
    """
    plain, labels = adapted.neutral(known), edit_labels(adapted).to(known.device)
    edited = (adapted.edit(known, label.expand(len(known), -1)) for label in labels)
    change = np.array([float((each - plain).square().mean()) for each in edited]) + 1e-12
    if adapted.labels and not adapted.exclusive:
        both_ways = change.reshape(2, -1) ** 2
        shares = (both_ways / both_ways.sum(0)).ravel()
    else:
        shares = change**0.5
    return shares / shares.sum()
