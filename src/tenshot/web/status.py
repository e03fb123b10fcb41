"""The lines above the tabs. Everything in them is escaped, since they hold names of files."""

from collections.abc import Iterable
from html import escape

from tenshot.web.job import Job


def said(lines: Iterable[str], *, wrong: bool = False) -> str:
    role = "alert" if wrong else "status"
    return "".join(f'<p role="{role}">{escape(line)}</p>' for line in lines)


def under_way(job: Job) -> str:
    if (progress := job.progress) is None:
        return "<progress></progress>" + said(["Studying the pictures."])
    minutes, seconds = divmod(round(progress.seconds_left), 60)
    line = "Stopping." if job.stopping else f"Step {progress.done}, {minutes}:{seconds:02} left."
    return f'<progress value="{progress.fraction:.3f}"></progress>' + said([line])
