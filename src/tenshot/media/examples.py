"""Listing and loading a set of example pictures, in bounded memory and time."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from time import monotonic

import numpy as np

from tenshot.errors import TenshotError
from tenshot.media.domain import Domain
from tenshot.media.folders import find_pictures
from tenshot.media.picture import Pixels
from tenshot.media.reading import read_header
from tenshot.media.sheet import SHEET_SUFFIX
from tenshot.media.values import Example, FilePage, Pictures, as_picture

log = logging.getLogger(__name__)

_MAX_BYTES = 400 * 10**6
_ALWAYS = 10  # this many are read however long they take
_PAGES = 256  # shared among a set's files, so that one long video does not outweigh ten photos
CACHED_PIXELS = 300 * 10**6  # counted as squares


def listed(pictures: Pictures, name: str) -> list[Example]:
    """The members of a folder or a sequence. Every file's header is checked.

    A file of several pages or frames gives some of them, evenly spaced.
    """
    if isinstance(pictures, str | os.PathLike):
        # A run whose output lies among its examples must not learn from its own sheet.
        found = find_pictures(Path(pictures))
        pictures = [path for path in found if not path.name.endswith(SHEET_SUFFIX)]
    if len(pictures) == 0:
        raise TenshotError(f"{name} holds no pictures; give at least one.")
    most = max(_ALWAYS, _PAGES // len(pictures))
    return [
        example
        for item in pictures
        for example in (_pages(Path(item), most) if isinstance(item, str | os.PathLike) else [item])
    ]


def _pages(path: Path, most: int) -> Iterator[Example]:
    if (pages := read_header(path).pages) == 1:
        yield path
        return
    count = min(pages, most)
    yield from (FilePage(path, index * pages // count) for index in range(count))


def files_among(pictures: Sequence[Example]) -> list[Path]:
    paths = (item.path if isinstance(item, FilePage) else item for item in pictures)
    return [path for path in paths if isinstance(path, Path)]


def load_examples(
    pictures: Sequence[Example],
    domain: Domain,
    name: str,
    size: int | None,
    most: int,
    seconds: float,
    seed: int,
) -> list[Pixels]:
    """The pictures at a short side of `size`, shuffled. Of too many, as many as fit the limits."""
    loaded: list[Pixels] = []
    held, deadline = 0, monotonic() + seconds
    for index in np.random.default_rng(seed).permutation(len(pictures))[:most].tolist():
        loaded.append(domain.example(as_picture(pictures[index], size)))
        held += loaded[-1].nbytes
        if held > _MAX_BYTES or (len(loaded) >= _ALWAYS and monotonic() > deadline):
            break
    if len(loaded) < len(pictures):
        log.info("Using %d of the %d %s pictures, at random.", len(loaded), len(pictures), name)
    return loaded


def cached_reader[Key](
    find: Callable[[Key], tuple[Example, Domain]], size: int
) -> Callable[[Key], Pixels]:
    """For sets too large to load first: each picture is read when it is wanted, at that size."""

    @lru_cache(maxsize=CACHED_PIXELS // size**2)
    def read(key: Key) -> Pixels:
        picture, domain = find(key)
        return domain.example(as_picture(picture, size))

    return read


def names_digest(files: Sequence[Path]) -> str:
    """Tells one set of files from another, wherever the set is kept."""
    names = (os.fsencode(Path(*file.parts[-2:])) for file in files)
    return hashlib.sha256(b"\0".join(names)).hexdigest()
