"""DAI2I's Table 1, Figure 4 and Figure 2's failed attempt, on stylised CelebA; and both recipes."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

import tenshot
from benchmarks.common.measure import print_table
from benchmarks.papers.dai2i import Study
from benchmarks.papers.dai2i_celeba import Celeba
from benchmarks.quality.attributes import LABELS
from tenshot.evaluation.metrics import fid, kid
from tenshot.evaluation.scorer import Scorer
from tenshot.io.picture import Pixels, to_tensor
from tenshot.io.reading import read_picture

Translate = Callable[..., Pixels]  # takes a picture and `to`

REFERENCES = 600  # real stylised pictures, for FID
ABLATIONS = {
    "DAI2I": {},
    "without Eq. 3": {"adaptation": 0.0, "unedited": 0.0},
    "without Eq. 4": {"reconstruction": 0.0},
    "without Eq. 5": {"analogy": 0.0},
    "without Eq. 6": {"calibration": False},
    "without Eq. 8": {"style": 0},
    "without the critic": {"gan": 0.0},
    "alpha 1": {"alpha": 1.0},
    "alpha 2": {"alpha": 2.0},
    "alpha 3": {"alpha": 3.0},
}


@dataclass(frozen=True)
class Table:
    celeba: Celeba
    tuning: bool = False

    @cached_property
    def tests(self) -> tuple[list[Pixels], np.ndarray]:
        return self.celeba.tests(self.tuning)

    @cached_property
    def judges(self) -> Scorer:
        files = self.celeba.training(self.celeba.stylised)[:REFERENCES]
        return Scorer(self.celeba.study.hardware, (to_tensor(read_picture(f).rgb) for f in files))

    def adapted(self, name: str, **options) -> tenshot.Model:
        """One model for all styles and attributes, which sees no stylised picture with any."""
        celeba = self.celeba
        known, new = celeba.lacking(celeba.photos), celeba.by_style(celeba.lacking(celeba.stylised))
        return celeba.study.adapted(file_name(name), celeba.base, known=known, new=new, **options)

    def scores(self, name: str, translate: Translate, with_fid: Sequence[str] = LABELS) -> dict:
        """Each label is turned on in the test pictures that lack it."""
        study, name = self.celeba.study, file_name(name) + "-tuning" * self.tuning

        def compute() -> dict:
            pictures, present = self.tests
            found, shown = {}, [pictures[each] for each in np.flatnonzero(~present.any(1))[:8]]
            for column, label in enumerate(LABELS):
                lacking = np.flatnonzero(~present[:, column])
                outputs = [translate(pictures[each], to=label) for each in lacking]
                found[label] = {"acc": 100 * self.celeba.judge(outputs)[:, column].mean()}  # Eq. 9
                if label in with_fid:
                    both = self.judges.features(map(to_tensor, outputs)), self.judges.target
                    found[label] |= {"fid": fid(*both), "kid": kid(*both)}
            edited = {to: [translate(each, to=to) for each in shown] for to in LABELS}
            study.show(f"scores/{name}", {"Input": shown} | edited)
            return found

        return study.remembered(f"scores/{name}", compute)

    def cycle(self) -> Translate:
        """Figure 2: two cycle-consistent generators as the adapter and the reconstructor.

        The paper's are CycleGAN's. These are MT-GAN's, with no start.
        """
        celeba, size = self.celeba, self.celeba.study.size
        cycle = celeba.study.model(
            "cycle",
            tenshot.learn,
            celeba.lacking(celeba.stylised),
            celeba.lacking(celeba.photos),
            recipe="paper",
            size=size.pixels,
            config={"adversarial": "least-squares", "critic_halvings": 3, "history": 50}
            | {"max_pictures": 2000, **size.cycle},
            **size.short,
        )
        return lambda picture, to: cycle.translate(
            celeba.base.translate(cycle.translate(picture), to=to), reverse=True
        )


def file_name(name: str) -> str:
    return name.lower().replace(".", "").replace(" ", "-")


def print_attributes(rows: dict[str, dict]) -> None:
    def cells(scores: Sequence[dict]) -> str:
        return "{:.1f} / {:.1f}".format(*(fmean(s[key] for s in scores) for key in ("acc", "fid")))

    print_table(
        ["ACC, % / FID", *LABELS, "Mean", "Mean KID"],
        [
            [
                name,
                *(cells([row[label]]) for label in LABELS),
                cells(list(row.values())),
                f"{fmean(each['kid'] for each in row.values()):.1f}",
            ]
            for name, row in rows.items()
        ],
    )


def attributes(table: Table) -> None:
    model = table.adapted("main", **table.celeba.study.size.main)
    print_attributes(
        {
            "Unchanged input": table.scores("unchanged", lambda picture, to: picture),
            "Base alone": table.scores("base", table.celeba.base.translate),
            f"DAI2I, {model.card.training.steps} steps": table.scores("main", model.translate),
        }
    )
    pictures, present = table.tests
    right = table.celeba.judge(pictures) == present
    rates = [
        f"{100 * own[has].mean():.0f} / {100 * own[~has].mean():.0f}"
        for own, has in zip(right.T, present.T, strict=True)
    ]
    print()
    print_table(["The judge is right, %", *LABELS], [["With / without the attribute", *rates]])


def ablations(table: Table) -> None:
    short = table.celeba.study.size.short
    models = {"Base alone": table.scores("base", table.celeba.base.translate)}
    for name, config in ABLATIONS.items():
        default = table.adapted("DAI2I", **short)
        same = config.items() <= default.card.training.settings.items()
        name_kept = "DAI2I" if same else name
        model = table.adapted(name_kept, config=config, **short)
        models[name] = table.scores(name_kept, model.translate, ["Smiling"])
    models["MT-GAN's generators as both"] = table.scores("cycle", table.cycle(), ["Smiling"])
    print_table(
        ["", "Smiling: ACC, %", "FID", "KID", "Mean ACC of the four, %"],
        [
            [
                name,
                *(f"{row['Smiling'][key]:.1f}" for key in ("acc", "fid", "kid")),
                f"{fmean(each['acc'] for each in row.values()):.1f}",
            ]
            for name, row in models.items()
        ],
    )


def recipes(table: Table) -> None:
    study, rows = table.celeba.study, {}
    for name, recipe, seconds in (("fast-20-minutes", "fast", 1200), ("paper-hour", "paper", 3600)):
        if (recipe, {"time": seconds}) == (study.size.recipe, study.size.main):
            name = "main"
        model = table.adapted(name, recipe=recipe, time=seconds)
        title = f"`{recipe}`, {seconds // 60} min, {model.card.training.steps} steps"
        rows[title] = table.scores(name, model.translate)
    print_attributes(rows)


def main() -> None:
    parts = {part.__name__: part for part in (attributes, ablations, recipes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--tune", action="store_true", help="score on the other held-out half")
    study, given = Study.from_command_line(parser)
    table = Table(Celeba(study), given.tune)
    for name in given.only or parts:
        parts[name](table)
        print()


if __name__ == "__main__":
    main()
