"""Comparing outputs with the free baselines."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import torch
from torch import Tensor

from tenshot.evaluation.judges import Judges
from tenshot.evaluation.scores import Evaluation
from tenshot.hardware import Hardware
from tenshot.media.domain import Domain
from tenshot.media.picture import to_tensor
from tenshot.media.reading import read_picture
from tenshot.media.survey import survey
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.pretrained import DINOV2, INCEPTION
from tenshot.networks.resize import resize
from tenshot.progress import Progress, Watcher


@dataclass(frozen=True)
class File:
    """A picture, and the domain of its folder."""

    path: Path
    domain: Domain

    def read(self, short_side: int | None = None) -> Tensor:
        return to_tensor(self.domain.example(read_picture(self.path, short_side)))


def surveyed(paths: list[Path]) -> list[File]:
    domain = survey(paths)
    return [File(path, domain) for path in paths]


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
    judges = Judges(hardware, map(File.read, target))
    features: dict[str, list[Tensor]] = defaultdict(list)
    layouts: dict[str, list[float]] = defaultdict(list)
    errors: dict[str, list[float]] = defaultdict(list)
    began = monotonic()
    for done, case in enumerate(cases, start=1):
        versions = case.versions(colour_map)
        truth = case.truth.read() if case.truth else None
        seen = zip(
            judges.features(versions.values()), judges.layouts(versions.values()), strict=True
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
        name: judges.scores(torch.stack(features[name]), layouts[name], errors[name])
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
