"""The record by which tenshot knows its own results."""

import hashlib
import threading
from contextlib import suppress
from pathlib import Path

from tenshot.errors import TenshotError

NAME = ".tenshot-made"


class Manifest:
    """A hidden file in an output folder, with a line of two digests for each result.

    One is of the result's bytes, and the other also of the settings and the input's bytes. It holds
    no names. A line is written before its result appears, so a kill leaves no result without one.
    """

    def __init__(self, folder: Path, settings: str = "") -> None:
        """`settings` stands for the model and every option."""
        self.path, self.settings, self.lock = folder / NAME, settings, threading.Lock()
        self.known: set[bytes] = set()
        with suppress(OSError):  # then nothing is known, and so nothing is skipped or replaced
            self.known = set(self.path.read_bytes().split())

    def made(self, output: Path, source: Path | None = None) -> bool:
        """Whether `output` is an unchanged result; with `source`, of that and these settings."""
        if not self.known:
            return False
        try:
            parts = (
                [digest(output)]
                if source is None
                else [self.settings, digest(output), digest(source)]
            )
        except TenshotError:
            return False
        return _entry(*parts) in self.known

    def note(self, output: str, source: str) -> None:
        """Takes the files' digests."""
        with self.lock, self.path.open("ab") as file:
            file.write(b"\n" + _entry(output) + b" " + _entry(self.settings, output, source))


def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise TenshotError(f"Cannot read {path}: {error.strerror}; check the file.") from error


def _entry(*parts: str) -> bytes:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:32].encode()
