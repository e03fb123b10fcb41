"""Whether pictures may be mirrored in training: that turns "left" into "right"."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from tenshot.data.resize import resize
from tenshot.io.picture import Pixels, to_tensor

_PICTURES, _SIDE = 256, 16


def survives_mirroring(present: NDArray[np.bool_], read: Callable[[int], Pixels]) -> bool:
    """False if mirroring reverses what some label does to the mean picture, more than it keeps it.

    A label too faint to show may also give false, which costs only some variety.
    """
    rows = np.random.default_rng(0).permutation(len(present))[:_PICTURES]
    pictures = torch.cat([resize(to_tensor(read(int(row))), _SIDE) for row in rows])
    labels = torch.from_numpy(present[rows]).float()
    effects = torch.einsum("nl,nchw->lchw", labels - labels.mean(0), pictures)
    return bool(((effects * effects.flip(3)).sum((1, 2, 3)) >= 0).all())
