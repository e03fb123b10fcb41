"""Writing files without losing any."""

import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tenshot.errors import TenshotError


def check_outputs(paths: Iterable[Path], *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, outputs that must not or cannot be written."""
    protected = {_identity(path) for path in inputs}
    folders: dict[Path, Path] = {}
    for path in paths:
        with _explained(path):
            if path.is_dir():
                raise TenshotError(f"{path} is a folder; give the output a file name.")
            if path.exists():
                if _identity(path) in protected:
                    raise TenshotError(f"{path} is also an input; choose another output.")
                if not overwrite:
                    raise TenshotError(f"{path} exists; choose another output or pass --overwrite.")
            folders[next(parent for parent in path.absolute().parents if parent.exists())] = path
    for folder, path in folders.items():
        with _explained(path), tempfile.TemporaryFile(dir=folder):
            pass


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash, `path` holds either what it held before or all of `content`."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name of one file: links, and other cases where case is ignored."""
    status = path.stat()
    return status.st_dev, status.st_ino


@contextmanager
def _explained(path: os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TenshotError(
            f"Cannot write {path}: {error.strerror}; choose a place that is writable and has room."
        ) from error
