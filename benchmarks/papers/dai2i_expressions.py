"""DAI2I's Figure 5 and Tables 2 and 3, with CelebA for RaFD; and a smile from ten faces a side."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

import tenshot
from benchmarks.papers.dai2i import Study
from benchmarks.papers.dai2i_celeba import Celeba
from benchmarks.papers.dai2i_transfer import Transfer, held_out, training_folders
from benchmarks.quality.attributes import LABELS
from tenshot.data.labels import read_labelled
from tenshot.data.values import as_picture
from tenshot.io.picture import to_tensor
from tenshot.translators.adapted import Adapted

DOMAINS = ("sketches", "paintings", "cats")
EXPRESSIONS = ("Smiling", "Mouth_Slightly_Open", "Narrow_Eyes")


def posed(pictures: Sequence, present: np.ndarray) -> dict[str, list]:
    """Classes that exclude each other, as RaFD's do. A smile shows teeth, like its "happy"."""
    smiling, opened, narrow = (present[:, LABELS.index(each)] for each in EXPRESSIONS)
    members = (
        ~(smiling | opened | narrow),
        smiling & opened,
        opened & ~smiling & ~narrow,
        narrow & ~smiling & ~opened,
    )
    return {
        name: [pictures[index] for index in np.flatnonzero(each)]
        for name, each in zip(("Neutral", *EXPRESSIONS), members, strict=True)
    }


def classes_in(folder: Path) -> dict[str, list[Path]]:
    data = read_labelled(folder, LABELS)
    return posed(data.pictures, data.present)


def base_of(study: Study, photos: dict[str, list[Path]]) -> tenshot.Model:
    size = study.size
    return study.base("expressions-base", photos, size.class_steps, config=size.class_config)


def plot_style_codes(study: Study, adapted: Adapted) -> None:
    """The test pictures' codes, along their two principal directions."""
    codes = {}
    for domain in DOMAINS:
        pictures = (to_tensor(as_picture(each, adapted.size).rgb) for each in held_out(domain))
        codes[domain] = study.hardware.run(
            lambda batch: adapted.bridge.style_of(adapted.seen(batch, adapted.context(batch))),
            pictures,
        )
    every = torch.cat(list(codes.values()))
    directions = torch.linalg.svd(every - every.mean(0), full_matrices=False).Vh[:2]
    axes = Figure(figsize=(5, 4), layout="constrained").add_subplot(title="Style codes")
    for domain, each in codes.items():
        axes.scatter(*directions @ (each - every.mean(0)).T, s=12, label=domain)
    axes.legend()
    axes.figure.savefig(study.out / "scores" / "style-codes.png", dpi=120)

    kinds = torch.cat([torch.full([len(each)], n) for n, each in enumerate(codes.values())])
    nearest = torch.cdist(every, every).fill_diagonal_(torch.inf).argmin(1)
    print(f"\n{(kinds[nearest] == kinds).float().mean():.0%} of codes are nearest their own kind.")


def expressions(study: Study, photos: dict[str, list[Path]], transfer: Transfer) -> None:
    base, new = base_of(study, photos), training_folders(DOMAINS)
    model = study.adapted("expressions", base, known=photos["Neutral"], new=new, **study.size.main)
    transfer.compare("expressions", base, model, DOMAINS, EXPRESSIONS)
    plot_style_codes(study, model.translator())


def typical(files: Sequence[Path], count: int) -> list[Path]:
    """Of the first 200, those nearest to their mean picture, which look straight ahead."""
    pictures = np.array([as_picture(file, 32).rgb for file in files[:200]], float)
    distances = np.square(pictures - pictures.mean(0)).sum((1, 2, 3))
    return [files[index] for index in distances.argsort()[:count]]


def ten_shot(study: Study, photos: dict[str, list[Path]], transfer: Transfer) -> None:
    """By `train`, since `learn` changes surfaces and not shapes."""
    size, few = study.size, {name: typical(photos[name], 10) for name in ("Neutral", "Smiling")}
    base = study.model("ten-shot-base", tenshot.train, few, size=size.pixels, steps=600)
    new = training_folders(["sketches"])
    model = study.adapted("ten-shot", base, known=photos["Neutral"], new=new, **size.short)
    transfer.compare("ten-shot", base, model, ["sketches"], ["Smiling"])


def main() -> None:
    parts = {part.__name__: part for part in (expressions, ten_shot)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    study, given = Study.from_command_line(parser)
    celeba = Celeba(study)
    photos, stylised = classes_in(celeba.photos), classes_in(celeba.stylised)
    both = {name: photos[name] + stylised[name] for name in photos}
    transfer = Transfer(study, "expressions", both, photos["Neutral"])
    for name in given.only or parts:
        parts[name](study, photos, transfer)
        print()
    accuracy = transfer.judge_accuracy(posed(*celeba.tests(tuning=False)))
    print(f"The judge is right on {accuracy:.0f}% of held-out stylised faces.")


if __name__ == "__main__":
    main()
