"""What the commands that train do alike: their options, the loop and their files."""

import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import Any, Protocol

from tenshot.errors import TenshotError
from tenshot.hardware import Hardware
from tenshot.media.picture import Picture
from tenshot.media.values import Location
from tenshot.media.writing import to_pil, write_picture
from tenshot.networks.pretrained import Weights
from tenshot.outputs import skipped_if_blocked
from tenshot.progress import Progress, Watcher
from tenshot.storage.card import Training
from tenshot.training import loop
from tenshot.training.budget import Budget
from tenshot.training.checkpoint import Checkpoint, Position
from tenshot.training.config import Config, configured
from tenshot.training.destination import Destination, sheet_of
from tenshot.training.settings import Settings
from tenshot.training.team import ALONE, Team

log = logging.getLogger(__name__)


PREVIEW_SECONDS = 60.0


class _Saved(Protocol):
    def save(self, path: Location, *, overwrite: bool) -> None: ...


class Run[Recipe: Settings]:
    """Checks the options when it is made. Then call `check`, `prepare` and `train`."""

    def __init__(
        self,
        command: str,
        recipes: Mapping[str, Recipe],
        output: Location | None,
        *,
        sizes: range,
        size: int | None,
        recipe: str,
        time: float | None,
        steps: int | None,
        seed: int,
        config: Config,
        resume: bool,
        overwrite: bool,
        device: str,
        precision: str,
        started: float | None,
        team: Team = ALONE,
    ) -> None:
        started = monotonic() if started is None else started
        self.command, self.name, self.config, self.seed = command, recipe, config, seed
        self.resume, self.overwrite, self.team = resume, overwrite, team
        self.recipe = configured(recipes, recipe, config)
        self.hardware = Hardware.choose(team.device or device, precision)
        if time is None and steps is None:
            on_gpu = self.recipe.gpu_budgets if self.hardware.device.type == "cuda" else {}
            steps, time = (self.recipe.budgets | on_gpu)[command]
        self.budget = Budget(steps, time, started)
        self.size = self.recipe.size if size is None else size
        if self.size not in sizes:
            multiple = f", a multiple of {sizes.step}" if sizes.step > 1 else ""
            raise TenshotError(
                f"--size is {size}; give {sizes[0]} to {sizes[-1]} pixels{multiple}."
            )
        if not 0 <= seed < 2**63:
            raise TenshotError(f"--seed is {seed}; give a number from 0 to {2**63 - 1}.")
        if resume and output is None:
            raise TenshotError("There is nothing to resume without an output; name the model file.")
        self.destination = None if output is None else Destination(Path(output), command)
        self.checkpoint: Checkpoint | None = None

    def check(self, pictures: list[Path], *others: object) -> None:
        """Refuse unusable outputs. Any of `others` that is a path is an input too."""
        if not self.team.leads:
            return
        if self.destination:
            files = [
                Path(each) for each in (*others, self.config) if isinstance(each, str | PathLike)
            ]
            self.destination.check(
                resume=self.resume, overwrite=self.overwrite, inputs=pictures + files
            )

    def prepare(self, identity: Mapping[str, Any], downloads: Iterable[Weights], plan: str) -> None:
        """`identity` holds whatever a resumed run must not change, beside the shared options."""
        budget = self.budget
        shared = {
            "settings": asdict(self.recipe),
            "--size": self.size,
            "--seed": self.seed,
            "--steps": budget.steps,
            "--time": budget.seconds,
        }
        if self.destination:
            self.checkpoint = Checkpoint(
                self.destination.checkpoint,
                {**identity, **shared},
                resume=self.resume,
                team=self.team,
            )
        with budget.paused():
            for weights in downloads:
                weights.fetch()
        if self.team.leads:
            length = f"{budget.steps} steps" if budget.steps else f"{budget.seconds:g} s"
            processes = f", in {self.team.size} processes" if self.team.size > 1 else ""
            log.info("%s, for %s on %s%s.", plan, length, self.hardware, processes)

    def train[Result: _Saved](
        self,
        trainer: loop.Trainer,
        pictures: dict[str, int],
        watcher: Watcher | None,
        result: Callable[[Training], Result],
        sheet: Callable[[Result], Picture],
    ) -> Result:
        """Run the loop and write the files. `result` is what the trainer has made so far."""
        place = self.destination if self.team.leads else None
        due = monotonic() + PREVIEW_SECONDS

        def watch(progress: Progress) -> None:
            nonlocal due

            def so_far() -> Picture:
                position = Position(progress.done, progress.fraction, self.budget.elapsed())
                with self.hardware.exclusive():
                    return sheet(result(self._training(position, pictures)))

            # Never before a checkpoint, or a killed run would leave a sheet that blocks --resume.
            if place and monotonic() > due and progress.seconds_left > PREVIEW_SECONDS:
                if place.checkpoint.exists():
                    with skipped_if_blocked():
                        write_picture(so_far(), sheet_of(place.output(finished=False)))
                due = monotonic() + PREVIEW_SECONDS
            output = place.output(progress.fraction == 1) if place else None
            with self.hardware.released():
                if watcher:
                    watcher(replace(progress, sheet=lambda: to_pil(so_far().bands), output=output))

        with place.claimed() if place else nullcontext(), self.hardware.exclusive():
            leading = watch if self.team.leads else None
            position = loop.run(trainer, self.budget, self.checkpoint, leading, self.team)
            with loop.deferred_interrupt():
                made, finished = result(self._training(position, pictures)), position.fraction == 1
                if place:
                    output = place.output(finished)
                    if not finished:
                        place.require_unchanged(output, "move it, and pass --resume")
                    made.save(output, overwrite=True)
                    with skipped_if_blocked():
                        write_picture(sheet(made), sheet_of(output))
                    place.close(finished)
        return made

    def _training(self, position: Position, pictures: dict[str, int]) -> Training:
        return Training(
            command=self.command,
            recipe=self.name,
            settings=asdict(self.recipe),
            seed=self.seed,
            steps=position.step,
            seconds=round(position.seconds, 1),
            finished=position.fraction == 1,
            hardware=str(self.hardware),
            pictures=pictures,
        )
