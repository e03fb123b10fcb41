"""Finding the pictures in a folder."""

import logging
import os
import stat
from pathlib import Path

from tenshot.data.results import MANIFEST, Results
from tenshot.errors import TenshotError
from tenshot.io.formats import CAMERA_RAW, PICTURES_READ, VIDEOS_READ, camera_raw

log = logging.getLogger(__name__)

_SUFFIXES = (*PICTURES_READ, *VIDEOS_READ)
# Where archives, Windows, Linux, and Synology's and QNAP's servers keep thumbnails and old copies
_SYSTEM_FOLDERS = {
    *("__macosx", "$recycle.bin", "system volume information", "lost+found"),
    *("@eadir", "#recycle", "#snapshot", "@__thumb", "@recycle", "@recently-snapshot"),
}


def find_pictures(place: Path, *, skip: Path | None = None, quiet: bool = False) -> list[Path]:
    """`place` if it is a file; else the pictures and videos below it, sorted, less `skip`.

    Results that were written into a subfolder are passed over, unless there is nothing else.
    """
    if not is_folder(place):
        return [place]
    skipped = skip.resolve() if skip else None
    files: list[Path] = []
    manifests: dict[Path, Results] = {}
    for folder, children, names in os.walk(place, onerror=_refuse, followlinks=True):
        here = Path(folder).resolve()
        children[:] = [
            name
            for name in children
            if _is_the_users(name)
            and (below := (here / name).resolve()) != skipped
            and not here.is_relative_to(below)  # a link back up the tree
        ]
        files += [Path(folder, name) for name in names if not name.startswith(".")]
        if MANIFEST in names and Path(folder) != place:
            manifests[Path(folder)] = Results(Path(folder))
    pictures = [path for path in files if path.suffix.lower() in _SUFFIXES]
    if not pictures:
        if raw := next((path for path in files if path.suffix.lower() in CAMERA_RAW), None):
            raise camera_raw(raw)
        raise TenshotError(f"{place} holds no pictures; add {', '.join(PICTURES_READ)} files.")
    if not quiet and (others := sorted(set(files) - set(pictures))):
        log.info("Ignoring %d files that are not pictures, such as %s.", len(others), others[0])
    results = {
        path
        for folder, manifest in manifests.items()
        for path in pictures
        if path.is_relative_to(folder) and manifest.has(path)
    }
    if 0 < len(results) < len(pictures):
        pictures = [path for path in pictures if path not in results]
        if not quiet:
            log.info("Passing over %d earlier results, such as %s.", len(results), min(results))
    return sorted(pictures, key=lambda path: (path.parent, path.stem, path.suffix))


def subfolders(root: Path) -> dict[str, Path]:
    """By name, sorted."""
    if not is_folder(root):
        raise TenshotError(f"{root} is not a folder; check the path.")
    _, names, _ = next(os.walk(root, onerror=_refuse))
    return {name: root / name for name in sorted(names) if _is_the_users(name)}


def is_folder(place: Path) -> bool:
    """Of an input. `Path.is_dir` would say no also where it is missing or cannot be reached."""
    try:
        return stat.S_ISDIR(place.stat().st_mode)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise TenshotError(f"{place} does not exist; check the path.") from error
    except OSError as error:
        raise TenshotError(f"Cannot reach {place}: {error.strerror}; check the path.") from error


def _is_the_users(folder: str) -> bool:
    return not folder.startswith(".") and folder.lower() not in _SYSTEM_FOLDERS


def _refuse(error: OSError) -> None:
    raise TenshotError(f"Cannot list {error.filename}: {error.strerror}; check its permissions.")
