"""Timing a whole `tenshot` command. Needs Linux or macOS."""

import io
import json
import os
import resource
import subprocess
import sys
import tarfile
from dataclasses import asdict, dataclass
from pathlib import Path
from time import monotonic

RELEASES = {"0.4.0": "e408590"}


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_gigabytes: float
    output: str


def tenshot(*arguments: object, release: str | None = None) -> Measured:
    """A `release` is taken from git, and runs with today's libraries."""
    # Through this file as a small go-between: a child's peak memory starts at its parent's.
    command = [sys.executable, __file__, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=environment_of(release))
    if result.returncode:
        sys.exit(result.stderr)
    return Measured(**json.loads(result.stdout))


def environment_of(release: str | None) -> dict[str, str]:
    return os.environ | ({"PYTHONPATH": str(source_of(release))} if release else {})


def source_of(release: str) -> Path:
    folder = Path("runs/releases", release).resolve()
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", RELEASES[release], "src"])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder)
    return folder / "src"


def measure_child(arguments: list[str]) -> Measured:
    began = monotonic()
    command = [sys.executable, "-m", "tenshot", *arguments]
    output = subprocess.check_output(command, text=True)
    peak = gigabytes(resource.getrusage(resource.RUSAGE_CHILDREN))
    return Measured(monotonic() - began, peak, output)


def gigabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")


if __name__ == "__main__":
    print(json.dumps(asdict(measure_child(sys.argv[1:]))))
