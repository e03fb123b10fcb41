"""Progress, notices and errors, all on standard error."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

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


@contextmanager
def progress_bar(title: str, unit: str) -> Iterator[Callable[[tenshot.Progress], None]]:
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
        task, logged = bar.add_task("preparing", total=1), monotonic()

        def show(progress: tenshot.Progress) -> None:
            nonlocal logged
            minutes, seconds = divmod(round(progress.seconds_left), 60)
            status = f"{progress.done} {unit}, {minutes}:{seconds:02} left"
            bar.update(task, completed=progress.fraction, description=status)
            if not console.is_terminal and monotonic() - logged > _LOG_SECONDS:
                console.print(f"{title}: {progress.fraction:.0%}, {status}")
                logged = monotonic()

        yield show
