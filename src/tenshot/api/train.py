"""`train`: one translator for many labels, from many labelled pictures."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from tenshot.api.model import Model
from tenshot.api.run import Options, Run
from tenshot.data.examples import cached_reader, files_among, names_digest
from tenshot.data.find_range import find_range
from tenshot.data.labels import LabelledPictures, read_labelled
from tenshot.data.values import Location, Pictures
from tenshot.errors import TenshotError
from tenshot.inference.labels import label_for
from tenshot.inference.preview import centres, translated_centres
from tenshot.io.picture import Picture, Pixels
from tenshot.io.sheet import contact_sheet
from tenshot.methods.stargan.networks import downloads_of
from tenshot.methods.stargan.recipe import RECIPES
from tenshot.methods.stargan.trainer import StarTrainer
from tenshot.names import separated
from tenshot.progress import Watcher
from tenshot.training.config import Config
from tenshot.training.process_group import ProcessGroup
from tenshot.training.seeding import seeded
from tenshot.translators.labelled import LABELLED_SIZES, MAX_LABELS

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
        "train", RECIPES, LABELLED_SIZES[::16], Options.among(locals()), ProcessGroup.join(device)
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
        downloads_of(run.recipe),
        f"Training {len(data.labels)} labels on {len(data.pictures)} pictures",
    )

    levels = find_range(data.pictures)
    read: Callable[[int], Pixels] = cached_reader(
        lambda index: (data.pictures[index], levels), run.size
    )
    with seeded(seed), run.hardware.exclusive():
        trainer = StarTrainer(data, read, run.recipe, run.hardware, run.group, run.size, seed)

    result = partial(run.model, trainer.translators, [levels] * 2)
    counts = {"all": len(data.pictures)}
    return run.train(trainer, counts, result, partial(_sheet, data, read))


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
            rows[f"--to {to}"] = list(
                chain(*zip(centres(pictures, translator), after, strict=True))
            )
    return contact_sheet(rows, cell=min(256, 2 * (translator.size or 256)))
