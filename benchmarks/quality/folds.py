"""Meta-trains the starts that scores come from: as the shipped one, but each without one fold."""

import sys
from pathlib import Path

from benchmarks.common.episodes import TASKS, data_folder
from benchmarks.common.measure import tenshot
from tenshot.api.start import SHIPPED

META_BATCHES = 120
SETTINGS = SHIPPED.with_suffix(".toml")
ROOT = Path("runs/folds")
PAINTERS = tuple(task for task in TASKS if task.endswith("2photo"))  # they share their photos
FOLDS = {"painters": PAINTERS, "others": tuple(task for task in TASKS if task not in PAINTERS)}


def unseen_start(task: str) -> Path:
    (fold,) = (name for name, tasks in FOLDS.items() if task in tasks)
    path = ROOT / f"{fold}.safetensors"
    if not _finished(path):
        sys.exit(f"{path} is missing or unfinished; run python -m benchmarks.quality.folds first.")
    return path


def _finished(path: Path) -> bool:
    return path.exists() and not path.with_name(f"{path.name}.resume").exists()


def main() -> None:
    for fold in sys.argv[1:] or FOLDS:
        if not _finished(path := ROOT / f"{fold}.safetensors"):
            held_out = (f"--hold-out={task}" for task in FOLDS[fold])
            options = "-o", path, "--steps", META_BATCHES, "--config", SETTINGS, "--resume"
            tenshot("meta-train", data_folder() / "tasks", *options, *held_out)
        print(path)


if __name__ == "__main__":
    main()
