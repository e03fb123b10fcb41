"""Which is the better Van Gogh? Ours beside each peer's, whole and at 100%, in shuffled order.

`0.4.0`, `gatys` and `tenshot` each paint the pictures; further arguments go to `tenshot learn`.
`sheets` lays out the pairs. Give that folder to a judge who has seen nothing else, and pass the
verdicts to `score`, in the order of the sheets: L where the left is better, and otherwise R.
"""

import argparse
import json
import random
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.common.episodes import data_folder, read_tensor
from benchmarks.common.gatys import stylised
from benchmarks.common.measure import print_table, tenshot
from tenshot.data.demo_pictures import photo
from tenshot.io.picture import to_pixels
from tenshot.io.reading import read_picture

ROOT = Path("runs/blind")
PEERS = "0.4.0", "gatys"
PORTRAITS = "astronaut", "camera"
SIDE, CELL = 1024, (640, 480)
OUR_CORE_SECONDS = 2 * 120 + 8 * 8  # to learn, and to paint the eight pictures


def inputs() -> list[Path]:
    """Every second test photo, and the portraits."""
    (ROOT / "inputs").mkdir(parents=True, exist_ok=True)
    files = sorted((data_folder() / "large/photos/test").iterdir())[::2]
    pictures = [read_picture(each).rgb for each in files] + [photo(each) for each in PORTRAITS]
    paths = [ROOT / "inputs" / f"{index}.png" for index in range(len(pictures))]
    for pixels, path in zip(pictures, paths, strict=True):
        if not path.exists():
            ImageOps.cover(Image.fromarray(pixels), (SIDE, SIDE)).save(path)
    return paths


def paint_by_learning(name: str, options: list[str]) -> None:
    sides = (data_folder() / "large" / each / "train" for each in ("photos", "vangogh"))
    model, release = ROOT / f"{name}.safetensors", name if name in PEERS else None
    if not model.exists():
        tenshot("learn", *sides, "-o", model, *options, release=release)
    tenshot("translate", model, *inputs(), "-o", ROOT / name, "--overwrite", release=release)


def paint_by_optimising() -> None:
    """Each picture gets the painting whose mean colour is nearest to its own."""
    paintings = [read_tensor(x) for x in sorted((data_folder() / "large/vangogh/train").iterdir())]
    (ROOT / "gatys").mkdir(parents=True, exist_ok=True)
    for path in (paths := inputs()):
        if not (result := ROOT / "gatys" / path.name).exists():
            picture = read_tensor(path)
            gaps = [float((x.mean((2, 3)) - picture.mean((2, 3))).norm()) for x in paintings]
            made = stylised(picture, paintings[np.argmin(gaps)], 10 * OUR_CORE_SECONDS / len(paths))
            Image.fromarray(to_pixels(made, np.dtype(np.uint8))).save(result)


def lay_out() -> None:
    """The photo, and then the two paintings. Under each is its middle, at 100%."""
    pairs, key = list(product(PEERS, inputs())), []
    random.shuffle(pairs)
    (ROOT / "sheets").mkdir(exist_ok=True)
    width, height = CELL
    for number, (peer, path) in enumerate(pairs, 1):
        key.append(random.sample(["tenshot", peer], 2))
        sheet = Image.new("RGB", (3 * (width + 8), 2 * height + 8), "white")
        for column, name in enumerate(["inputs", *key[-1]]):
            whole = Image.open(ROOT / name / path.name)
            left, top = (whole.width - width) // 2, (whole.height - height) // 4
            crop = whole.crop((left, top, left + width, top + height))
            sheet.paste(ImageOps.contain(whole, CELL), (column * (width + 8), 0))
            sheet.paste(crop, (column * (width + 8), height + 8))
        sheet.save(ROOT / "sheets" / f"{number:02}.png")
    (ROOT / "key.json").write_text(json.dumps(key))


def score(verdicts: str) -> None:
    key = json.loads((ROOT / "key.json").read_text())
    lost = Counter(pair["LR".index(x)] for pair, x in zip(key, verdicts, strict=True))
    count = len(key) // len(PEERS)
    print_table(
        ["Against", "Ours preferred"], [[x, f"{count - lost[x]} of {count}"] for x in PEERS]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("step", choices=[*PEERS, "tenshot", "sheets", "score"])
    arguments, rest = parser.parse_known_args()
    match arguments.step:
        case "gatys":
            paint_by_optimising()
        case "sheets":
            lay_out()
        case "score":
            score("".join(rest))
        case name:
            paint_by_learning(name, rest)


if __name__ == "__main__":
    main()
