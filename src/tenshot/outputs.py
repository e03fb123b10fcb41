"""Writing files without losing any."""

import hashlib
import os
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from tenshot.errors import TenshotError


def check_outputs(paths: Iterable[Path], *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, outputs that must not or cannot be written."""
    protected = {_identity(path) for path in inputs if path.exists()}
    folders: dict[Path, Path] = {}
    for path in paths:
        with explained_writing(path):
            if path.is_dir():
                raise TenshotError(f"{path} is a folder; give the output a file name.")
            if path.exists():
                if _identity(path) in protected:
                    raise TenshotError(f"{path} is also an input; choose another output.")
                if not overwrite:
                    raise TenshotError(f"{path} exists; choose another output or pass --overwrite.")
            folders[next(parent for parent in path.absolute().parents if parent.exists())] = path
    for folder, path in folders.items():
        with explained_writing(path), tempfile.TemporaryFile(dir=folder):
            pass


@contextmanager
def replacing(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Gives a hidden file to write, which then becomes `path`. So that is never half written."""
    partial = path.with_name(f".{_tag(path)}.{os.getpid()}.{uuid.uuid4().hex}.partial")
    with explained_writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            if not overwrite and path.exists():
                raise TenshotError(f"{path} was made meanwhile by something else, and is kept.")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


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
        raise TenshotError(
            f"Cannot write {path}: {error.strerror or error}; "
            "choose a place that is writable and has room."
        ) from error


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
