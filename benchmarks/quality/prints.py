"""Is it a painting when you look closely? Print KID and layout of large photos, and their time.

Arguments that this script does not know go to `tenshot learn`, such as `--mode free`.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

import torch
from PIL import Image

from benchmarks.common.episodes import data_folder, read_tensor
from benchmarks.common.keeping import remembered
from benchmarks.common.measure import print_table, tenshot
from tenshot import info
from tenshot.data.resize import resize
from tenshot.evaluation.metrics import kid, layout
from tenshot.extractors.dino import DinoTokens
from tenshot.extractors.features import InceptionFeatures
from tenshot.hardware import Hardware

SIZES = {"vangogh": (512, 1024), "anime": (512,)}
CROP = 256


def crops(files: Sequence[Path], size: int) -> Iterator[torch.Tensor]:
    for picture in (read_tensor(each, size) for each in files):
        for down, across in product((0.15, 0.85), (0.1, 0.5, 0.9)):
            top, left = (
                round(x * (y - CROP))
                for x, y in zip((down, across), picture.shape[2:], strict=True)
            )
            yield picture[:, :, top : top + CROP, left : left + CROP]


def scores(name: str, results: Path) -> dict:
    large, hardware = data_folder() / "large", Hardware.choose(precision="float32")
    inception, dino = InceptionFeatures(), DinoTokens()
    for network in (inception, dino):
        hardware.place(network)
    ours, photos, real = (
        sorted(x for x in folder.iterdir() if not x.name.startswith("."))
        for folder in (results, large / "photos" / "test", large / name / "test")
    )
    kids = {"ours": [], "photos": []}
    for size in SIZES[name]:
        *others, wanted = (hardware.run(inception, crops(x, size)) for x in (ours, photos, real))
        for each, features in zip(kids.values(), others, strict=True):
            each.append(kid(features, wanted))
    tokens = (hardware.run(dino, (resize(read_tensor(x), 224) for x in y)) for y in (ours, photos))
    return kids | {"layout": float(layout(*tokens).mean())}


def run(name: str, folder: Path, options: list[str]) -> dict:
    large, model = data_folder() / "large", folder / "model.safetensors"
    sides = large / "photos" / "train", large / name / "train"
    folder.mkdir(parents=True, exist_ok=True)
    learned = tenshot("learn", *sides, "-o", model, "--overwrite", *options)
    results = "-o", folder / "results", "--format", "png", "--overwrite"
    tenshot("translate", model, large / "photos" / "test", *results)
    first = min((large / "photos" / "test").iterdir())
    Image.open(first).resize((6000, 4000)).save(folder / "24mp.jpg", quality=92)
    timed = tenshot(
        "translate", model, folder / "24mp.jpg", "-o", folder / "24mp-out.jpg", "--overwrite"
    )
    facts = info(model)
    return scores(name, folder / "results") | {
        "architecture": facts["architecture"]["name"],
        "steps": facts["training"]["steps"],
        "costs": [f"{x.seconds:.0f} s, {x.peak_gigabytes:.1f} GB" for x in (learned, timed)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=Path("runs/prints"))
    parser.add_argument("--styles", nargs="+", choices=SIZES, default=list(SIZES))
    arguments, options = parser.parse_known_args()
    rows = []
    for name in arguments.styles:
        folder = arguments.out / name
        made = remembered(folder / "result.json", lambda: run(name, folder, options))  # noqa: B023
        kids = (
            f"{fmean(made[x]):.0f} ({', '.join(f'{y:.0f}' for y in made[x])})"
            for x in ("photos", "ours")
        )
        layout_score = f"{made['layout']:.2f}"
        rows.append(
            [name, made["architecture"], made["steps"], *kids, layout_score, *made["costs"]]
        )
    print_table(["Style", "Model", "Steps", "Photos", "tenshot", "Layout", "learn", "24 MP"], rows)


if __name__ == "__main__":
    main()
