"""The files that a training run leaves."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tenshot.errors import TenshotError
from tenshot.outputs import check_outputs

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    """The model; its contact sheet; and, until the run is finished, its checkpoint."""

    model: Path

    @property
    def sheet(self) -> Path:
        return self.model.with_name(f"{self.model.name.removesuffix('.safetensors')}.sheet.jpg")

    @property
    def checkpoint(self) -> Path:
        return self.model.with_name(f"{self.model.name}.resume")

    def check(self, *, resume: bool, overwrite: bool, inputs: Iterable[Path]) -> None:
        if not self.model.name:
            raise TenshotError(f"{self.model} is a folder; give the output a file name.")
        unfinished = self.checkpoint.exists()
        if unfinished and not (resume or overwrite):
            raise TenshotError(
                f"{self.checkpoint} holds an unfinished run; "
                "pass --resume to continue it, or --overwrite to start again."
            )
        # A resumed run replaces the model that it saved when it was stopped.
        paths = self.model, self.sheet, self.checkpoint
        check_outputs(paths, overwrite=overwrite or unfinished, inputs=inputs)
        if resume and not unfinished:
            log.info("There is no %s to resume from, so this run starts afresh.", self.checkpoint)

    def close(self, finished: bool) -> None:
        """Call this once the model and the sheet are written."""
        log.info("Saved %s and its contact sheet %s.", self.model, self.sheet)
        if finished:
            self.checkpoint.unlink(missing_ok=True)
        else:
            log.info("Stopped early. To continue, repeat the command with --resume.")
