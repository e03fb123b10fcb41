"""Timing a whole `tenshot` command. Needs Linux or macOS."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from time import monotonic


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_gigabytes: float
    output: str


def tenshot(*arguments: object) -> Measured:
    command = [sys.executable, "-m", "tenshot", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = monotonic()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = monotonic() - began
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Measured(seconds, usage.ru_maxrss * unit / 1e9, output.read())


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
