"""How often a model from `train` makes the edit that it is asked for, on CelebA's test pictures."""

import argparse
from pathlib import Path

import numpy as np

import tenshot
from benchmarks.common.attribute_judge import AttributeJudge
from benchmarks.common.episodes import data_folder
from benchmarks.common.measure import print_table
from tenshot.data.labels import read_labelled
from tenshot.hardware import Hardware
from tenshot.io.picture import Pixels
from tenshot.io.reading import read_picture
from tenshot.io.sheet import contact_sheet
from tenshot.io.writing import write_picture

LABELS = ("Smiling", "Mouth_Slightly_Open", "Mustache", "Narrow_Eyes")
MOST = 100  # pictures for each edit


def held_out(celeba: Path, tuning: bool) -> tuple[list[Pixels], np.ndarray]:
    """Every second picture outside the training partition; tuning has the others."""
    parts = dict(map(str.split, (celeba / "list_eval_partition.txt").read_text().splitlines()))
    _, header, *rows = map(str.split, (celeba / "list_attr_celeba.txt").read_text().splitlines())
    rows = [row for row in rows if parts[row[0]] != "0"][tuning::2]
    present = [[row[1 + header.index(label)] == "1" for label in LABELS] for row in rows]
    return [read_picture(celeba / "images" / row[0]).rgb for row in rows], np.array(present)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=f"with --labels {','.join(LABELS)}")
    parser.add_argument("--out", type=Path, default=Path("runs/attributes"))
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    celeba, hardware = data_folder() / "faces" / "celeba", Hardware.choose(arguments.device)
    judge = AttributeJudge(read_labelled(celeba, LABELS), hardware, arguments.out / "judge.pt")
    pictures, present = held_out(celeba, arguments.tune)

    # Each edit: its --to, the label's column, the wanted value, and pictures with the other value
    edits = [
        (
            "no-" * (not wanted) + label,
            column,
            wanted,
            [pictures[i] for i in np.flatnonzero(present[:, column] != wanted)[:MOST]],
        )
        for column, label in enumerate(LABELS)
        for wanted in (True, False)
    ]

    def row(name: str, outputs: list[list[Pixels]], change: str = "") -> list[str]:
        rates = [
            100 * (judge(each)[:, column] == wanted).mean()
            for each, (_, column, wanted, _) in zip(outputs, edits, strict=True)
        ]
        cells = [f"{on:.0f} / {off:.0f}" for on, off in zip(rates[::2], rates[1::2], strict=True)]
        return [name, *cells, f"{np.mean(rates):.0f}", change]

    inputs = [edit[3] for edit in edits]
    real = [inputs[index ^ 1] for index in range(len(edits))]
    rows = [row("Real pictures", real), row("Unchanged input", inputs, "0")]
    for path in arguments.models:
        translate = tenshot.load(path, device=arguments.device).translate
        outputs = [[translate(each, to=to) for each in given] for to, _, _, given in edits]
        pairs = [list(zip(*both, strict=True)) for both in zip(inputs, outputs, strict=True)]
        change = np.mean([np.abs(a.astype(int) - b).mean() for each in pairs for a, b in each])
        rows.append(row(path.stem, outputs, f"{change:.1f}"))
        shown = {
            edit[0]: [picture for pair in each[:5] for picture in pair]
            for edit, each in zip(edits, pairs, strict=True)
        }
        write_picture(contact_sheet(shown, cell=128), arguments.out / f"{path.stem}.png")
    print_table(["On / off, %", *LABELS, "Mean", "Change, of 255"], rows)


if __name__ == "__main__":
    main()
