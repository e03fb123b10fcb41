"""The record by which a rerun knows its own outputs."""

import hashlib
import threading
from pathlib import Path

from tenshot.errors import TenshotError
from tenshot.outputs import explained_writing

NAME = ".tenshot-made"


class Ledger:
    """A hidden file in the output folder, with a line of two digests for each output.

    One is of the settings and the output's bytes, and the other also of the input's. It holds no
    names. A line is written before its output appears, so a kill leaves no output without one.
    """

    def __init__(self, folder: Path, settings: str) -> None:
        """`settings` stands for the model and every option."""
        self.path, self.settings, self.lock = folder / NAME, settings, threading.Lock()
        with explained_writing(self.path):
            self.known = set(self.path.read_bytes().split() if self.path.is_file() else ())

    def made(self, output: Path, source: Path | None = None) -> bool:
        """Whether these settings made `output` as it is now, from `source` if that is given."""
        if not (self.known and output.is_file()):
            return False
        try:
            files = [output] if source is None else [output, source]
            return self._entry(*map(digest, files)) in self.known
        except TenshotError:
            return False

    def note(self, output: str, source: str) -> None:
        """Takes the files' digests."""
        with self.lock, self.path.open("ab") as file:
            file.write(b"\n" + self._entry(output) + b" " + self._entry(output, source))

    def _entry(self, *digests: str) -> bytes:
        return (
            hashlib.sha256(" ".join([self.settings, *digests]).encode()).hexdigest()[:32].encode()
        )


def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise TenshotError(f"Cannot read {path}: {error.strerror}; check the file.") from error
