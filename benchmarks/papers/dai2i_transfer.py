"""Judging an edit on real sketches, paintings and cats, beside the base alone.

Automatic judges stand in for the user studies of DAI2I's Tables 2 and 3.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

import tenshot
from benchmarks.common.attribute_judge import AttributeJudge
from benchmarks.common.episodes import data_folder
from benchmarks.common.measure import print_table
from benchmarks.papers.dai2i import Study
from tenshot.data.folders import find_pictures
from tenshot.data.labels import read_labelled
from tenshot.data.values import as_picture
from tenshot.evaluation.scorer import Scorer
from tenshot.io.picture import Pixels, to_tensor
from tenshot.io.reading import read_picture

JUDGE_STEPS = 200
REFERENCES = 100  # of the photos, and of a domain's own training pictures


def training_folders(domains: Sequence[str]) -> list[Path]:
    return [data_folder() / "faces" / domain / "train" for domain in domains]


def held_out(domain: str) -> list[Pixels]:
    files = find_pictures(data_folder() / "faces" / domain / "test")
    return [read_picture(file).rgb for file in files]


@dataclass(frozen=True)
class Transfer:
    """The judge is fitted on `classes`, of which the first is the unedited one."""

    study: Study
    name: str
    classes: Mapping[str, Sequence[Path]]
    photos: Sequence[Path]
    mirror: bool = True

    @cached_property
    def judge(self) -> AttributeJudge:
        data, kept = read_labelled(self.classes, None), self.study.out / f"{self.name}-judge.pt"
        return AttributeJudge(data, self.study.hardware, kept, JUDGE_STEPS, mirror=self.mirror)

    @cached_property
    def judges(self) -> Scorer:
        return Scorer(self.study.hardware, _tensors(self.photos[:REFERENCES]))

    def judge_accuracy(self, classes: Mapping[str, Sequence]) -> float:
        """In %, as a mean over the classes, on pictures that it was not fitted on."""
        seen = [
            self.judge.logits(as_picture(each).rgb for each in members).argmax(1)
            for members in classes.values()
        ]
        return 100 * fmean((each == index).mean() for index, each in enumerate(seen))

    def compare(
        self,
        name: str,
        base: tenshot.Model,
        adapted: tenshot.Model,
        domains: Sequence[str],
        edits: Sequence[str],
    ) -> None:
        rows = []
        for domain in domains:
            found = self.study.remembered(
                f"scores/{name}-{domain}",
                lambda domain=domain: self._scores(name, base, adapted, domain, edits),
            )
            for method, scores in found.items():
                success = [f"{seen:.0f} / {known:.0f}" for seen, known in scores["success"]]
                closeness = f"{scores['layout']:.2f}", f"{scores['own']:.0f}"
                rows.append([domain, method, *success, *closeness, f"{scores['change']:.1f}"])
        closeness = "Layout", "Nearer its own kind, %", "Change, of 255"
        print_table(["", "Seen / recognised, %", *edits, *closeness], rows)

    def _scores(
        self,
        name: str,
        base: tenshot.Model,
        adapted: tenshot.Model,
        domain: str,
        edits: Sequence[str],
    ) -> dict:
        inputs, judges, names = held_out(domain), self.judges, list(self.classes)
        own = judges.features(_tensors(find_pictures(training_folders([domain])[0])[:REFERENCES]))
        before, found, shown = self.judge.logits(inputs), {}, {"Input": inputs[:10]}
        for method, model in (("Base alone", base), ("DAI2I", adapted)):
            outputs = [[model.translate(each, to=edit) for each in inputs] for edit in edits]
            success = []
            for edit, pictures in zip(edits, outputs, strict=True):
                shown[f"{method}: {edit}"] = pictures[:10]
                after, wanted = self.judge.logits(pictures), names.index(edit)
                # Seen: the judge's class is the one asked for. Recognised: of all edits, the judge
                # moves furthest towards that one, so its bias on a strange domain cancels.
                moved = 1 + (after - before)[:, 1:].argmax(1)
                success.append([100 * (each == wanted).mean() for each in (after.argmax(1), moved)])
            versions = list(zip(inputs, *outputs, strict=True))
            features = judges.features(to_tensor(each) for edit in outputs for each in edit)
            nearest = [torch.cdist(features, each).amin(1) for each in (own, judges.target)]
            found[method] = {
                "success": success,
                "layout": fmean(fmean(judges.layouts(map(to_tensor, v))[1:]) for v in versions),
                "own": 100 * float((nearest[0] < nearest[1]).float().mean()),
                "change": fmean(np.abs(np.array(v[1:], float) - v[0]).mean() for v in versions),
            }
        self.study.show(f"scores/{name}-{domain}", shown)
        return found


def _tensors(files: Sequence[Path]):
    return (to_tensor(read_picture(file).rgb) for file in files)
