"""The files that a training run leaves."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from tenshot.errors import TenshotError
from tenshot.io.sheet import SHEET_SUFFIX
from tenshot.outputs import (
    check_outputs,
    explained_writing,
    is_taken,
    remove_partials,
    write_atomically,
)
from tenshot.storage.model_file import read_networks

log = logging.getLogger(__name__)

_SUFFIX = ".safetensors"


class _Replacement(BaseModel):
    """What a run that is to replace a file leaves for the one that resumes it."""

    digest: str  # of the file that --overwrite gave up
    number: int  # in the name of the stopped model


@dataclass
class Destination:
    """The model; its contact sheet; and, until the run is finished, its checkpoint.

    Only a finished run replaces a finished model. Until then, it writes beside that model.
    """

    model: Path
    command: str
    _replacement: _Replacement | None = None
    _checked: dict[Path, int | None] = field(default_factory=dict)

    @property
    def checkpoint(self) -> Path:
        return self.model.with_name(f"{self.model.name}.resume")

    def output(self, finished: bool) -> Path:
        """Where the model goes."""
        if finished or self._replacement is None:
            return self.model
        return self._stopped(self._replacement.number)

    def check(self, *, resume: bool, overwrite: bool, inputs: Iterable[Path]) -> None:
        if not self.model.name:
            raise TenshotError(f"{self.model} is a folder; give the output a file name.")
        inputs, unfinished = list(inputs), is_taken(self.checkpoint)
        if resume:
            self.refuse_if_finished(overwrite)
        elif unfinished and not overwrite and self._may_replace():
            with self._locked():  # which says so, if that run is still going
                raise TenshotError(
                    f"{self.checkpoint} holds an unfinished run; "
                    "pass --resume to continue it, or --overwrite to start again."
                )
        overwrite = overwrite or (unfinished and self._may_replace())
        files = [self.model, sheet_of(self.model), self.checkpoint]
        check_outputs(files, overwrite=overwrite, inputs=inputs)
        if self._must_be_kept():
            self._replacement = _Replacement(digest=self._digest(), number=self._number(inputs))
            beside = [stopped := self.output(finished=False), sheet_of(stopped), self._note]
            check_outputs(beside, overwrite=True)
            files += beside
        if resume and not unfinished:
            log.info("There is no %s to resume from, so this run starts afresh.", self.checkpoint)
        self._checked = {path: _version(path) for path in files}

    def refuse_if_finished(self, overwrite: bool) -> None:
        """For --resume. A checkpoint beside a finished model may be left over from any run."""
        resumable = is_taken(self.checkpoint) and (overwrite or self._may_replace())
        if resumable or not _is_finished(self.model):
            return
        longer = "for a longer run from the beginning, give another output and more --time"
        advice = {
            "learn": f"to train it further, pass --init {self.model} and another output",
            "demo": longer,
        }.get(self.command, f"it cannot be trained further, so {longer} or --steps")
        raise TenshotError(f"{self.model} is already finished; {advice}.")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps other runs away from the files, which are still as `check` found them."""
        with self._locked():
            for path in self._checked:
                self.require_unchanged(path, "choose another output")
            remove_partials(self._checked)
            if self._replacement:
                write_atomically(self._note, self._replacement.model_dump_json().encode())
            try:
                yield
            finally:
                if self._noted() and not self.checkpoint.exists():
                    _remove(self._note)

    def require_unchanged(self, path: Path, remedy: str) -> None:
        if _version(path) != self._checked[path]:
            raise TenshotError(
                f"{path} was written meanwhile by something else, and is kept; {remedy}."
            )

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
        output, stopped = self.output(finished), self.output(finished=False)
        if finished:
            _remove(self.checkpoint)
            if stopped != output and _version(stopped) == self._checked[stopped]:
                _remove(stopped)
                _remove(sheet_of(stopped))
        sheet = sheet_of(output)
        drawn = _version(sheet) != self._checked[sheet]
        log.info("Saved %s%s.", output, f" and its contact sheet {sheet}" if drawn else "")
        if not finished:
            kept = f", so {self.model} is kept" if output != self.model else ""
            log.info("Stopped early%s. To continue, repeat the command with --resume.", kept)

    @property
    def _note(self) -> Path:
        return self.model.with_name(f".{self.model.name}.replace")

    def _noted(self) -> _Replacement | None:
        with suppress(OSError, ValidationError):
            return _Replacement.model_validate_json(self._note.read_bytes())
        return None

    def _must_be_kept(self) -> bool:
        """Whether the output holds anything but a stopped model."""
        return self.model.is_file() and _is_finished(self.model) is not False

    def _may_replace(self) -> bool:
        """Whether the run that left the checkpoint may replace what the output holds now."""
        noted = self._noted()
        return not self._must_be_kept() or (noted is not None and noted.digest == self._digest())

    def _digest(self) -> str:
        with explained_writing(self.model), self.model.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _stopped(self, number: int) -> Path:
        stem = self.model.name.removesuffix(_SUFFIX)
        mark = "stopped" if number == 1 else f"stopped-{number}"
        return self.model.with_name(f"{stem}.{mark}{self.model.name.removeprefix(stem)}")

    def _number(self, inputs: list[Path]) -> int:
        """That of the last run's own stopped model, or else of the first free name."""
        if noted := self._noted():
            stopped = self._stopped(noted.number)
            if not is_taken(stopped) or (
                _is_finished(stopped) is False
                and not any(path.exists() and path.samefile(stopped) for path in inputs)
            ):
                return noted.number
        return next(
            number
            for number in count(1)
            if not is_taken(path := self._stopped(number)) and not is_taken(sheet_of(path))
        )


def sheet_of(model: Path) -> Path:
    return model.with_name(model.name.removesuffix(_SUFFIX) + SHEET_SUFFIX)


def _is_finished(path: Path) -> bool | None:
    """None for anything but a model or a start that tenshot trained."""
    with suppress(TenshotError, OSError):
        if training := read_networks(path)[0].training:
            return training.finished
    return None


def _version(path: Path) -> int | None:
    return path.lstat().st_mtime_ns if is_taken(path) else None


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        log.warning("Cannot remove %s: %s. It is no longer needed.", path, error.strerror)
