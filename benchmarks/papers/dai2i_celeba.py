"""CelebA as DAI2I uses it: photos, the same in four styles, a base, and a judge of attributes."""

import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

import tenshot
from benchmarks.common.attribute_judge import AttributeJudge
from benchmarks.common.episodes import data_folder
from benchmarks.papers.dai2i import Study
from benchmarks.quality.attributes import LABELS, held_out
from tenshot.data.labels import read_labelled
from tenshot.io.picture import Pixels
from tenshot.io.reading import read_picture
from tenshot.io.writing import write_picture

STYLES = ("candy", "mosaic", "udnie", "rain-princess-cropped")
TABLES = ("list_attr_celeba.txt", "list_eval_partition.txt")


@dataclass(frozen=True)
class Celeba:
    """Each photo has one of the styles, in turn."""

    study: Study

    @cached_property
    def photos(self) -> Path:
        left, top, right, bottom = self.study.size.face
        original = data_folder() / "faces" / "celeba"
        return self._derived("photos", original, lambda _, rgb: rgb[top:bottom, left:right])

    @cached_property
    def stylised(self) -> Path:
        examples = sorted((self.photos / "images").iterdir())[:20]
        painters = [
            self.study.model(
                style,
                tenshot.learn,
                examples,
                [data_folder() / "styles" / f"{style}.jpg"],
                size=128,
                steps=300,
                config={"scope": "whole", "content_whole": 2.0},
            )
            for style in STYLES
        ]
        training = len(self.training(self.photos))

        def stylise(index: int, rgb: Pixels) -> Pixels:
            # The held-out pictures come last, and are split alternately. Each half gets all styles.
            turn = index if index < training else index // 2
            return painters[turn % len(STYLES)].translate(rgb)

        return self._derived("stylised", self.photos, stylise)

    @cached_property
    def base(self) -> tenshot.Model:
        size = self.study.size
        return self.study.base(
            "celeba", self.photos, size.base_steps, labels=LABELS, config=size.base_config
        )

    @cached_property
    def judge(self) -> AttributeJudge:
        """Fitted on stylised pictures, with and without each attribute."""
        kept = self.study.out / "stylised-judge.pt"
        return AttributeJudge(read_labelled(self.stylised, LABELS), self.study.hardware, kept)

    def training(self, folder: Path) -> list[Path]:
        return list(read_labelled(folder, LABELS).pictures)

    def lacking(self, folder: Path) -> list[Path]:
        """The training pictures that have none of the four attributes."""
        data = read_labelled(folder, LABELS)
        return [data.pictures[index] for index in np.flatnonzero(~data.present.any(1))]

    def by_style(self, files: list[Path]) -> list[list[Path]]:
        order = {file: n for n, file in enumerate(sorted((self.stylised / "images").iterdir()))}
        styles = range(len(STYLES))
        return [[file for file in files if order[file] % len(STYLES) == n] for n in styles]

    def tests(self, tuning: bool) -> tuple[list[Pixels], np.ndarray]:
        return held_out(self.stylised, tuning)

    def _derived(self, name: str, source: Path, change) -> Path:
        folder = self.study.out / name
        if not (folder / TABLES[-1]).exists():
            for index, file in enumerate(sorted((source / "images").iterdir())):
                if not (path := folder / "images" / file.name).exists():
                    picture = read_picture(file)
                    write_picture(replace(picture, bands=change(index, picture.rgb)), path)
            for table in TABLES:
                shutil.copyfile(source / table, folder / table)
        return folder
