"""Finding the pictures in a folder."""

import logging
import os
from pathlib import Path

from tenshot.errors import TenshotError
from tenshot.media.formats import PICTURES_READ, VIDEOS_READ

log = logging.getLogger(__name__)

_SUFFIXES = (*PICTURES_READ, *VIDEOS_READ)


def find_pictures(place: Path, *, skip: Path | None = None, quiet: bool = False) -> list[Path]:
    """`place` if it is a file; else the pictures and videos below it, sorted, less `skip`."""
    if place.is_file():
        return [place]
    if not place.is_dir():
        raise TenshotError(f"{place} does not exist; check the path.")
    skipped = skip.resolve() if skip else None
    files: list[Path] = []
    for folder, children, names in os.walk(place, onerror=_refuse, followlinks=True):
        here = Path(folder).resolve()
        children[:] = [
            name
            for name in children
            if not name.startswith((".", "__MACOSX"))
            and (below := (here / name).resolve()) != skipped
            and not here.is_relative_to(below)  # a link back up the tree
        ]
        files += [Path(folder, name) for name in names if not name.startswith(".")]
    pictures = [path for path in files if path.suffix.lower() in _SUFFIXES]
    if not pictures:
        raise TenshotError(f"{place} holds no pictures; add {', '.join(PICTURES_READ)} files.")
    if not quiet and (others := sorted(set(files) - set(pictures))):
        log.info("Ignoring %d files that are not pictures, such as %s.", len(others), others[0])
    return sorted(pictures, key=lambda path: (path.parent, path.stem, path.suffix))


def subfolders(root: Path) -> dict[str, Path]:
    """By name, sorted. Hidden ones and those that macOS puts in archives are passed over."""
    if not root.is_dir():
        raise TenshotError(f"{root} is not a folder; check the path.")
    _, names, _ = next(os.walk(root, onerror=_refuse))
    return {name: root / name for name in sorted(names) if not name.startswith((".", "__MACOSX"))}


def _refuse(error: OSError) -> None:
    raise TenshotError(f"Cannot list {error.filename}: {error.strerror}; check its permissions.")
