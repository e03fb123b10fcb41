"""Writing files without losing any."""

import errno
import hashlib
import logging
import os
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep

import psutil

from tenshot.errors import TenshotError

log = logging.getLogger(__name__)

_RENAME_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)  # seconds


class _BlockedError(TenshotError):
    """A file was written, but could not be given its name."""


def check_outputs(paths: Iterable[Path], *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, outputs that must not or cannot be written."""
    protected = {_identity(path) for path in inputs if path.exists()}
    folders: dict[Path, Path] = {}
    for path in paths:
        if is_taken(path):
            if path.is_dir():
                raise TenshotError(f"{path} is a folder; give the output a file name.")
            if path.exists() and _identity(path) in protected:
                raise TenshotError(f"{path} is also an input; choose another output.")
            if not overwrite:
                raise TenshotError(f"{path} exists; choose another output or pass --overwrite.")
        folders[_nearest_folder(path)] = path
    for folder, path in folders.items():
        # Not `TemporaryFile`, which on Windows tries name after name in a forbidden folder.
        with explained_writing(path):
            (probe := folder / _partial_name(path)).touch(exist_ok=False)
        with suppress(OSError):  # an antivirus may hold it
            probe.unlink()


def is_taken(path: Path) -> bool:
    """Whether anything has this name. `Path.exists` also says no to one that cannot be used."""
    with explained_writing(path), suppress(FileNotFoundError):
        path.lstat()
        return True
    return False


@contextmanager
def replacing(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Gives a hidden file to write, which then becomes `path`. So that is never half written."""
    partial = path.with_name(_partial_name(path))
    with explained_writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            if not overwrite and is_taken(path):
                raise TenshotError(f"{path} was made meanwhile by something else, and is kept.")
            _rename(partial, path)
        finally:
            with suppress(OSError):  # which would hide why the writing failed
                partial.unlink()


@contextmanager
def skipped_if_blocked() -> Iterator[None]:
    """For a file that a long job can do without. A full disk still ends the job."""
    try:
        yield
    except _BlockedError as error:
        log.warning("%s Going on without it.", error)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def remove_partials(paths: Iterable[Path]) -> None:
    """Remove what killed runs left of these outputs, and of no others."""
    tags = defaultdict(set)
    for path in paths:
        tags[path.parent].add(_tag(path))
    for folder, wanted in tags.items():
        for partial in folder.glob(".*.partial"):
            _, tag, process, *_ = partial.name.split(".")
            if tag in wanted and not _is_running(process):
                with explained_writing(partial):
                    partial.unlink(missing_ok=True)


@contextmanager
def explained_writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        long = error.errno == errno.ENAMETOOLONG
        remedy = "a shorter name" if long else "a place that is writable and has room"
        raise TenshotError(
            f"Cannot write {path}: {error.strerror or error}; choose {remedy}."
        ) from error


def _nearest_folder(path: Path) -> Path:
    """The deepest that exists above `path`. The names below it must be ones that it can hold."""
    whole = path.absolute()
    folder = next(filter(is_taken, whole.parents), Path(whole.anchor))
    for name in whole.relative_to(folder).parts:  # the system judges no name in an absent folder
        with explained_writing(path), suppress(FileNotFoundError):
            (folder / name).lstat()
    return folder


def _rename(partial: Path, path: Path) -> None:
    """On Windows, it fails while an antivirus, an indexer or a viewer has either file open."""
    for pause in (*_RENAME_PAUSES, None):
        try:
            partial.replace(path)
            return
        except PermissionError as error:
            if pause is None:
                raise _BlockedError(
                    f"Cannot write {path}: {error.strerror}; "
                    "close any program that has it open, or check its permissions."
                ) from error
            sleep(pause)


def _partial_name(path: Path) -> str:
    return f".{_tag(path)}.{os.getpid()}.{uuid.uuid4().hex}.partial"


def _is_running(process: str) -> bool:
    """In a container, the run that was killed may have had this one's number."""
    return process.isdecimal() and int(process) != os.getpid() and psutil.pid_exists(int(process))


def _tag(path: Path) -> str:
    """Stands for the name, which may already be as long as names can be."""
    return hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name of one file: links, and other cases where case is ignored."""
    status = path.stat()
    return status.st_dev, status.st_ino
