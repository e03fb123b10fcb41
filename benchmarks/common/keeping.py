"""What makes an experiment resumable."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import tenshot
from tenshot.outputs import write_atomically


def remembered(path: Path, compute: Callable[[], object]):
    if not path.exists():
        write_atomically(path, json.dumps(compute()).encode())
    return json.loads(path.read_text())


def require_finished(result: tenshot.Model | tenshot.Start) -> None:
    if not result.card.training.finished:
        sys.exit("Stopped. Repeat the command to continue.")
