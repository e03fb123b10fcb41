"""The edits that a base can make: where they act, and how often each is practised."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tenshot.translators.contract import Translator

_RIM = 16  # the rim is this fraction of a side
_LOCAL = 0.25  # a local edit's most on the rim, in squares, beside its most changed tenth


def edit_labels(base: Translator) -> Tensor:
    """(edits, labels): each class; or each attribute on, then each off; or a base's only edit."""
    each = torch.eye(len(base.labels))
    if not base.labels:
        return torch.zeros(1, 0)
    return 2 * each - 1 if base.exclusive else torch.cat([each, -each])


def edit_names(base: Translator) -> list[str]:
    """As `--to` has them."""
    return [*base.labels, *(f"no-{name}" for name in base.labels if not base.exclusive)]


@torch.no_grad()
def edit_changes(base: Translator, known: Tensor) -> Tensor:
    """(edits, H, W): the mean square of what each edit does to the `known` pictures."""
    if not base.labels:
        plain, edited = known, iter([base.whole(known)])
    else:
        plain = known if base.needs_every_label else base.whole(known)
        edited = (base.whole(known, label[None]) for label in edit_labels(base).to(known.device))
    return torch.stack([(each - plain).square().mean((0, 1)) for each in edited]).cpu()


def edit_shares(base: Translator, changes: Tensor) -> NDArray[np.float64]:
    """Little time goes to an edit that leaves the known pictures as they are.

    Such as "no-Smiling", if none of them smiles. Every attribute gets the same time in all.
    """
    change = changes.double().mean((1, 2)).numpy() + 1e-12
    if base.labels and not base.exclusive:
        both_ways = change.reshape(2, -1) ** 2
        shares = (both_ways / both_ways.sum(0)).ravel()
    else:
        shares = change**0.5
    return shares / shares.sum()


def are_local(changes: Tensor) -> bool:
    """Whether the edits fade before the edge. If not, a frame around one would show."""
    change, rim = changes.mean(0), len(changes[0]) // _RIM
    edges = torch.cat([change[:rim], change[-rim:], change.T[:rim], change.T[-rim:]])
    most = change.flatten().topk(change.numel() // 10).values
    return bool(edges.mean() < _LOCAL * most.mean())
