"""`train`: one translator for many labels, from many labelled pictures."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from tenshot.api.model import Model
from tenshot.api.run import Run
from tenshot.attributes.recipe import RECIPES, FastRecipe
from tenshot.attributes.trainer import StarTrainer
from tenshot.errors import TenshotError
from tenshot.inference.labels import label_for
from tenshot.inference.preview import centres, translated_centres
from tenshot.media.examples import cached_reader, files_among, names_digest
from tenshot.media.labels import LabelledPictures, read_labelled
from tenshot.media.picture import Picture, Pixels
from tenshot.media.sheet import contact_sheet
from tenshot.media.survey import survey
from tenshot.media.values import Location, Pictures
from tenshot.names import separated
from tenshot.networks.labelled import LABELLED_SIZES, MAX_LABELS
from tenshot.networks.pretrained import VGG16
from tenshot.progress import Watcher
from tenshot.storage.card import Training
from tenshot.storage.model_file import describe
from tenshot.training.config import Config
from tenshot.training.seeding import seeded
from tenshot.training.team import Team

_SHEET_ROWS, _PAIRS = 12, 4


def train(
    labelled: Location | Mapping[str, Pictures],
    output: Location | None = None,
    *,
    labels: str | Sequence[str] | None = None,
    size: int | None = None,
    recipe: str = "fast",
    time: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    config: Config = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    precision: str = "auto",
    on_progress: Watcher | None = None,
    started: float | None = None,
) -> Model:
    """Train a StarGAN, whose `translate` takes the label to go `to`.

    `labelled` is a folder of class folders, a mapping from class names to pictures, or CelebA's
    attribute file or its folder. `labels` picks some of the classes or attributes. The other
    arguments are as in `learn`.
    """
    run = Run(
        "train",
        RECIPES,
        output,
        sizes=LABELLED_SIZES[::16],
        size=size,
        recipe=recipe,
        time=time,
        steps=steps,
        seed=seed,
        config=config,
        resume=resume,
        overwrite=overwrite,
        device=device,
        precision=precision,
        started=started,
        team=Team.join(device),
    )
    data = read_labelled(labelled, None if labels is None else separated(labels))
    if len(data.labels) > MAX_LABELS:
        raise TenshotError(f"{len(data.labels)} labels are over {MAX_LABELS}; pick with --labels.")
    files = files_among(data.pictures)
    run.check(files, *data.tables)
    run.prepare(
        {
            "pictures": names_digest(files),
            "labels": [*data.labels, hashlib.sha256(data.present.tobytes()).hexdigest()],
        },
        [VGG16] if isinstance(run.recipe, FastRecipe) else [],
        f"Training {len(data.labels)} labels on {len(data.pictures)} pictures",
    )

    domain = survey(data.pictures)
    read: Callable[[int], Pixels] = cached_reader(
        lambda index: (data.pictures[index], domain), run.size
    )
    with seeded(seed), run.hardware.exclusive():
        trainer = StarTrainer(data, read, run.recipe, run.hardware, run.team, run.size, seed)

    def result(training: Training) -> Model:
        translator = trainer.translator()
        card = describe(translator, None, training, [domain] * 2)
        return Model(card, translator, None, run.hardware)

    counts = {"all": len(data.pictures)}
    return run.train(trainer, counts, on_progress, result, partial(_sheet, data, read))


def _sheet(data: LabelledPictures, read: Callable[[int], Pixels], model: Model) -> Picture:
    """For each `--to`, pictures that it has something to change in, before and after."""
    translator, random = model.translator(), np.random.default_rng(0)
    rows: dict[str, list[Pixels]] = {}
    for name, present in zip(data.labels, data.present.T, strict=True):
        ways = {name: ~present} | ({} if data.exclusive else {f"no-{name}": present})
        for to, lacking in list(ways.items())[: _SHEET_ROWS - len(rows)]:
            pictures = [read(int(i)) for i in random.permutation(np.flatnonzero(lacking))[:_PAIRS]]
            after = translated_centres(
                translator, pictures, model.hardware, label_for(translator, to)
            )
            rows[f"--to {to}"] = list(chain(*zip(centres(pictures), after, strict=True)))
    return contact_sheet(rows, cell=min(256, 2 * (translator.size or 256)))
