"""The output manifest, by which a rerun knows what it need not do again."""

import threading
from pathlib import Path

from tenshot.data.results import Results, entry


class Manifest(Results):
    """A hidden file in an output folder, with a line of two digests for each result.

    One is of the result's bytes, and the other also of the settings and the input's bytes. It holds
    no names. A line is written before its result appears, so a kill leaves no result without one.
    """

    def __init__(self, folder: Path, settings: str) -> None:
        """`settings` stands for the model and every option."""
        super().__init__(folder)
        self.settings, self.lock = settings, threading.Lock()

    def made(self, output: Path, source: Path) -> bool:
        return self.has(self.settings, output, source)

    def note(self, output: str, source: str) -> None:
        """Takes the files' digests."""
        with self.lock, self.path.open("ab") as file:
            file.write(b"\n" + entry(output) + b" " + entry(self.settings, output, source))
