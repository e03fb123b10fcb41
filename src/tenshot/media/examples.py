"""Loading a set of example pictures, in bounded memory and time."""

import logging
from collections.abc import Sequence
from time import monotonic

import numpy as np

from tenshot.media.picture import Pixels
from tenshot.media.values import PictureLike, as_picture

log = logging.getLogger(__name__)

_MAX_BYTES = 400 * 10**6
_ALWAYS = 10  # this many are read however long they take


def load_examples(
    pictures: Sequence[PictureLike], name: str, size: int, most: int, seconds: float, seed: int
) -> list[Pixels]:
    """The pictures at a short side of `size`, shuffled. Of too many, as many as fit the limits."""
    loaded: list[Pixels] = []
    held, deadline = 0, monotonic() + seconds
    for index in np.random.default_rng(seed).permutation(len(pictures))[:most]:
        loaded.append(as_picture(pictures[index], size).flattened())
        held += loaded[-1].nbytes
        if held > _MAX_BYTES or (len(loaded) >= _ALWAYS and monotonic() > deadline):
            break
    if len(loaded) < len(pictures):
        log.info("Using %d of the %d %s pictures, at random.", len(loaded), len(pictures), name)
    return loaded
