"""The Makefile picks a Python, and keeps `.venv` in step with it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PYTHON = Path(sys.executable).resolve()

# Like pyenv's, it fails beside a .python-version that names a Python which is not installed.
SHIM = f'#!/bin/sh\ngrep -qs 3.99 .python-version && exit 127\nexec "{PYTHON}" "$@"\n'

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


@pytest.fixture
def clone(tmp_path):
    """A clone that asks for a Python which is absent, with a `.venv` that another one made."""
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".python-version").write_text("3.99\n")
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/pyvenv.cfg").write_text("executable = /usr/bin/python3.11\n")
    (tmp_path / ".venv/installed").touch()
    (tmp_path / "bin").mkdir()
    for tool in ("make", "cat", "grep", "rm"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    (tmp_path / "bin/python3").write_text(SHIM)
    (tmp_path / "bin/python3").chmod(0o755)
    return tmp_path


def make(clone, goal):
    environment = {"PATH": str(clone / "bin")}
    return subprocess.run(
        ["make", goal], cwd=clone, env=environment, capture_output=True, text=True
    )


def test_another_pythons_venv_is_rebuilt_once(clone):
    assert make(clone, ".venv/pyvenv.cfg").returncode == 0
    assert (clone / ".venv/bin/python").resolve() == PYTHON
    assert not (clone / ".venv/installed").exists()
    (clone / ".venv/installed").touch()
    again = make(clone, ".venv/installed")
    assert (again.returncode, again.stdout, again.stderr) == (0, "", "")


def test_a_missing_python_is_named_before_the_venv_is_touched(clone):
    assert "The tests need Python 3.99" in make(clone, "test").stderr
    (clone / "bin/python3").unlink()
    assert "Found no Python 3.14 or later" in make(clone, "demo").stderr
    assert (clone / ".venv/installed").exists()
