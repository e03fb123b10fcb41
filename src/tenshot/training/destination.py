"""The files that a training run leaves."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from tenshot.errors import TenshotError
from tenshot.media.sheet import SHEET_SUFFIX
from tenshot.outputs import check_outputs, explained_writing, remove_partials

log = logging.getLogger(__name__)


@dataclass
class Destination:
    """The model; its contact sheet; and, until the run is finished, its checkpoint."""

    model: Path
    _checked: list[int | None] = field(default_factory=list)

    @property
    def sheet(self) -> Path:
        return self.model.with_name(self.model.name.removesuffix(".safetensors") + SHEET_SUFFIX)

    @property
    def checkpoint(self) -> Path:
        return self.model.with_name(f"{self.model.name}.resume")

    @property
    def files(self) -> tuple[Path, ...]:
        return self.model, self.sheet, self.checkpoint

    def check(self, *, resume: bool, overwrite: bool, inputs: Iterable[Path]) -> None:
        if not self.model.name:
            raise TenshotError(f"{self.model} is a folder; give the output a file name.")
        with explained_writing(self.model):
            unfinished = self.checkpoint.exists()
        if unfinished and not (resume or overwrite):
            with self._locked():  # which says so, if that run is still going
                raise TenshotError(
                    f"{self.checkpoint} holds an unfinished run; "
                    "pass --resume to continue it, or --overwrite to start again."
                )
        # A resumed run replaces the model that it saved when it was stopped.
        check_outputs(self.files, overwrite=overwrite or unfinished, inputs=inputs)
        if resume and not unfinished:
            log.info("There is no %s to resume from, so this run starts afresh.", self.checkpoint)
        self._checked = self._versions()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps other runs away from the files, which are still as `check` found them."""
        with self._locked():
            if self._versions() != self._checked:
                raise TenshotError(
                    f"{self.model} was written meanwhile by something else, and is kept; "
                    "choose another output."
                )
            remove_partials(self.files)
            yield

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The system frees the lock of a process that is killed."""
        path = self.model.with_name(f".{self.model.name}.lock")
        with explained_writing(self.model):
            try:
                acquired = FileLock(path, blocking=False).acquire()
            except Timeout as error:
                raise TenshotError(
                    f"Another run is writing {self.model}; wait for it, or choose another output."
                ) from error
        with acquired:
            try:
                yield
            finally:
                with suppress(OSError):  # on Windows, the lock removes its own file
                    path.unlink()

    def close(self, finished: bool) -> None:
        """Call this once the model and the sheet are written."""
        log.info("Saved %s and its contact sheet %s.", self.model, self.sheet)
        if finished:
            self.checkpoint.unlink(missing_ok=True)
        else:
            log.info("Stopped early. To continue, repeat the command with --resume.")

    def _versions(self) -> list[int | None]:
        return [path.stat().st_mtime_ns if path.exists() else None for path in self.files]
