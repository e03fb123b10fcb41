"""What libraries print as Python shuts down shows only in a process of its own."""

import subprocess
import sys

from pictures import TINY

# Tenshot's own notices and progress go to standard output here, so what is left is foreign.
COMMAND = """
from tenshot.cli.console import console
from tenshot.cli.main import main

console.stderr = False
main()
"""


def test_a_command_that_trains_prints_nothing_foreign(sides, tmp_path):
    (tmp_path / "tiny.toml").write_text("\n".join(f"{key} = {TINY[key]}" for key in TINY))
    options = "-o", "m", "--steps", "1", "--size", "64", "--config", "tiny.toml", "--device", "cpu"
    command = [sys.executable, "-c", COMMAND, "learn", *sides, *options]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "m").exists()
