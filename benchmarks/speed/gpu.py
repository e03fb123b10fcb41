"""Checks a machine with a GPU: runs the CUDA tests, and times `learn`, `adapt` and `translate`.

It needs no data. Without a GPU the tests are skipped, and the CPU is timed on less work.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common.measure import print_table
from benchmarks.speed.cases import STEPS, cases
from benchmarks.speed.features import COLUMNS, by_api
from tenshot.hardware import Hardware

TIMED = (
    "learn a look, 256 px",
    "learn from pairs, 256 px",
    "adapt, 256 px",
    "translate, 200 files",
    "translate at native scale, 20 MP",
    "repaint, 24 MP",
)
_GPU_STEPS = 1000


def main() -> None:
    tests = subprocess.run([sys.executable, "-m", "pytest", "-q", "-n4", "tests/test_cuda.py"])
    hardware, rows = Hardware.choose(), []
    with tempfile.TemporaryDirectory() as root:
        every = cases(Path(root), STEPS if hardware.device.type == "cpu" else _GPU_STEPS, None)
        for name in TIMED:
            figures = by_api(every[name], None, {})
            rows.append(
                [name, *(f"{figures[x]:.3g}" if x in figures else "" for x in COLUMNS["api"])]
            )
    print_table([f"On {hardware}", *COLUMNS["api"].values()], rows)
    sys.exit(tests.returncode)


if __name__ == "__main__":
    main()
