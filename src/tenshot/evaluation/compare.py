"""Comparing outputs with the free baselines."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import torch
from torch import Tensor

from tenshot.data.find_range import find_range
from tenshot.data.resize import resize
from tenshot.data.value_range import ValueRange
from tenshot.evaluation.scorer import Scorer
from tenshot.evaluation.scores import Evaluation
from tenshot.extractors.downloads import DINOV2, INCEPTION
from tenshot.hardware import Hardware
from tenshot.io.picture import to_tensor
from tenshot.io.reading import read_picture
from tenshot.networks.colour_map import ColourMap
from tenshot.progress import Progress, Watcher


@dataclass(frozen=True)
class File:
    """A picture, and the range of its folder."""

    path: Path
    levels: ValueRange

    def read(self, short_side: int | None = None) -> Tensor:
        return to_tensor(self.levels.example(read_picture(self.path, short_side)))


def with_range(paths: list[Path]) -> list[File]:
    levels = find_range(paths)
    return [File(path, levels) for path in paths]


@dataclass(frozen=True)
class Case:
    """An input, its translation, and its true counterpart if one is known."""

    name: str
    source: File
    output: File
    truth: File | None

    def versions(self, colour_map: ColourMap | None) -> dict[str, Tensor]:
        source = self.source.read()
        versions = {"unchanged": source, "outputs": self.output.read()}
        return versions | ({"colour_map": colour_map(source)} if colour_map else {})


def compare(
    cases: list[Case],
    target: list[File],
    colour_map: ColourMap | None,
    hardware: Hardware,
    watcher: Watcher | None,
) -> Evaluation:
    scorer = Scorer(hardware, map(File.read, target))
    features: dict[str, list[Tensor]] = defaultdict(list)
    layouts: dict[str, list[float]] = defaultdict(list)
    errors: dict[str, list[float]] = defaultdict(list)
    began = monotonic()
    for done, case in enumerate(cases, start=1):
        versions = case.versions(colour_map)
        truth = case.truth.read() if case.truth else None
        seen = zip(
            scorer.features(versions.values()), scorer.layouts(versions.values()), strict=True
        )
        for (name, picture), (feature, kept) in zip(versions.items(), seen, strict=True):
            features[name].append(feature)
            layouts[name].append(kept)
            if truth is not None:
                error = resize(picture, (truth.shape[2], truth.shape[3])) - truth
                errors[name].append(127.5 * float(error.abs().mean()))
        if watcher:
            left = (monotonic() - began) / done * (len(cases) - done)
            watcher(Progress(done, done / len(cases), left))
    scores = {
        name: scorer.scores(torch.stack(features[name]), layouts[name], errors[name])
        for name in features
    }
    return Evaluation(
        outputs=scores["outputs"],
        unchanged=scores["unchanged"],
        colour_map=scores.get("colour_map"),
        target_count=len(target),
        extractor=INCEPTION.name,
        layout_extractor=DINOV2.name,
    )
