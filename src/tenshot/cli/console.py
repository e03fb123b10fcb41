"""Progress, notices and errors, all on standard error."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn

import tenshot

# File names are printed as they are: no markup, and no breaks that would spoil a copy.
console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)

LEADS = os.environ.get("RANK", "0") == "0"  # of the processes that a launcher starts, one speaks

_LOG_SECONDS = 10


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.print(record.getMessage())


def show_notices() -> None:
    logger = logging.getLogger("tenshot")
    logger.setLevel(logging.INFO if LEADS else logging.ERROR)
    logger.handlers = [_Notices()]


def show_error(message: str) -> None:
    console.print(f"Error: {message}", style="red")


@dataclass
class _Watcher:
    """Shows each report, and keeps the latest."""

    bar: Progress
    task: TaskID
    title: str
    unit: str
    latest: tenshot.Progress | None = None
    logged: float = field(default_factory=monotonic)

    def __call__(self, progress: tenshot.Progress) -> None:
        self.latest = progress
        minutes, seconds = divmod(round(progress.seconds_left), 60)
        status = f"{progress.done} {self.unit}, {minutes}:{seconds:02} left"
        self.bar.update(self.task, completed=progress.fraction, description=status)
        if not console.is_terminal and monotonic() - self.logged > _LOG_SECONDS:
            console.print(f"{self.title}: {progress.fraction:.0%}, {status}")
            self.logged = monotonic()


@contextmanager
def progress_bar(title: str, unit: str) -> Iterator[_Watcher]:
    """A bar on a terminal. In a log or a pipe, a line now and then."""
    columns = TextColumn(title), BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
    with Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not (console.is_terminal and LEADS),
    ) as bar:
        yield _Watcher(bar, bar.add_task("preparing", total=1), title, unit)
