"""Loading a set of example pictures, in bounded memory and time."""

import hashlib
import logging
import os
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import TypeVar

import numpy as np

from tenshot.media.picture import Pixels
from tenshot.media.values import PictureLike, as_picture

log = logging.getLogger(__name__)

_MAX_BYTES = 400 * 10**6
_ALWAYS = 10  # this many are read however long they take
CACHED_PIXELS = 300 * 10**6  # counted as squares

Key = TypeVar("Key", bound=Hashable)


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


def cached_reader(find: Callable[[Key], PictureLike], size: int) -> Callable[[Key], Pixels]:
    """For sets too large to load first: each picture is read when it is wanted, at that size."""

    @lru_cache(maxsize=CACHED_PIXELS // size**2)
    def read(key: Key) -> Pixels:
        return as_picture(find(key), size).flattened()

    return read


def names_digest(files: Sequence[Path]) -> str:
    """Tells one set of files from another, wherever the set is kept."""
    names = (os.fsencode(Path(*file.parts[-2:])) for file in files)
    return hashlib.sha256(b"\0".join(names)).hexdigest()
