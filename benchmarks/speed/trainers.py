"""Time and memory of the trainers, and of their models."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common.measure import print_table, tenshot
from benchmarks.speed.translation import folder_of, photo, seconds
from tenshot import info, load

SMALL, MANY, LARGE = (20, 256, 256), (5000, 256, 256), (20, 6000, 4000)
TIME = 40
RUNS = [
    ("train", "fast", SMALL),
    ("train", "fast", MANY),
    ("train", "fast", LARGE),
    ("train", "paper", SMALL),
    ("meta-train", "fast", SMALL),
    ("meta-train", "fast", MANY),
    ("learn", "fast", (1, 256, 256)),
    ("learn", "fast", MANY),
    ("learn", "fast", LARGE),
    ("learn", "paper", (10, 256, 256)),
    ("adapt", "fast", SMALL),
    ("adapt", "fast", MANY),
    ("adapt", "fast", LARGE),
]


def two_domains(root: Path, pictures: tuple[int, int, int]) -> Path:
    folder = root / "-".join(map(str, pictures))
    if not folder.exists():
        folder.mkdir()
        for name in "ab":
            (folder / name).symlink_to(folder_of(root, *pictures))
    return folder


def trainers(root: Path, runs: list[tuple]) -> None:
    rows = []
    for command, recipe, pictures in runs:
        folder, model = two_domains(root, pictures), root / f"{command}-{recipe}"
        inputs = {
            "learn": (folder / "a", folder / "b"),
            "adapt": (root / "train-fast", "--known", folder / "a", "--new", folder / "b"),
        }.get(command, (folder,))
        options = "--recipe", recipe, "--time", TIME, "--overwrite"
        measured = tenshot(command, *inputs, "-o", model, *options)
        rows.append(
            [
                f"`{command} --recipe {recipe}`",
                "{:,} of {}x{}".format(*pictures),
                info(model)["training"]["steps"],
                f"{measured.seconds:.1f}",
                f"{measured.peak_gigabytes:.1f}",
            ]
        )
    print_table([f"With `--time {TIME}`", "Pictures a folder", "Steps", "Seconds", "Peak GB"], rows)


def translators(root: Path) -> None:
    rows, picture = [], np.asarray(photo(256, 256))
    for name, to in (
        ("train-fast", "a"),
        ("train-paper", "a"),
        ("learn-paper", None),
        ("adapt-fast", "a"),
    ):
        if not (root / name).exists():
            continue
        command = "translate", root / name, "-o", root / "out", "--overwrite"
        measured = [
            tenshot(*command, folder_of(root, 1, *size), *(["--to", to] if to else []))
            for size in ((256, 256), (6000, 4000))
        ]
        call = seconds(partial(load(root / name).translate, picture, to=to), 9)
        cells = (f"{each.seconds:.1f}" for each in measured)
        rows.append(["`{} --recipe {}`".format(*name.split("-")), f"{call:.3f}", *cells])
    print_table(["Seconds, for a model from", "API, 256 px", "Command, 256 px", "24 MP"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices={run[0] for run in RUNS})
    only = parser.parse_args().only
    # The first run makes the base that `adapt` needs.
    runs = [RUNS[0], *(run for run in RUNS[1:] if only in (None, run[0]))]
    with tempfile.TemporaryDirectory() as root:
        trainers(Path(root), runs)
        print()
        translators(Path(root))


if __name__ == "__main__":
    main()
