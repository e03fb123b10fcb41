"""Telling tenshot's own results from other pictures, by the manifest in their output folder."""

import hashlib
from contextlib import suppress
from pathlib import Path

from tenshot.errors import TenshotError

MANIFEST = ".tenshot-made"


class Results:
    def __init__(self, folder: Path) -> None:
        self.path, self.entries = folder / MANIFEST, set[bytes]()
        with suppress(OSError):  # then nothing is known, and so nothing is skipped or replaced
            self.entries = set(self.path.read_bytes().split())

    def has(self, *parts: Path | str) -> bool:
        """Whether there is an entry for these. A result alone has one while it is unchanged."""
        with suppress(TenshotError):
            texts = (digest(each) if isinstance(each, Path) else each for each in parts)
            return bool(self.entries) and entry(*texts) in self.entries
        return False


def entry(*parts: str) -> bytes:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:32].encode()


def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise TenshotError(f"Cannot read {path}: {error.strerror}; check the file.") from error
