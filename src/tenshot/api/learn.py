"""`learn`: a translation from two sets of unpaired pictures."""

import hashlib
import logging
from collections.abc import Sequence
from functools import partial
from typing import Literal

from tenshot.api.model import Model
from tenshot.api.run import Options, Run
from tenshot.api.start import SHIPPED, Start, starting_from
from tenshot.data.examples import files_among, listed, load_examples
from tenshot.data.find_range import find_range
from tenshot.data.values import Location, Pictures
from tenshot.inference.preview import centres, translated_centres
from tenshot.io.picture import Picture, Pixels
from tenshot.io.sheet import contact_sheet
from tenshot.methods.few_shot import RECIPES, method_for
from tenshot.progress import Watcher
from tenshot.training.config import Config
from tenshot.training.seeding import seeded
from tenshot.translators.stored import SIZES

log = logging.getLogger(__name__)

_LOADING_SHARE = 0.05  # of the time, for reading each side


def learn(
    source: Pictures,
    target: Pictures,
    output: Location | None = None,
    *,
    both: bool = False,
    init: Start | Location | None = None,
    size: int | Literal["native"] | None = None,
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
    """Learn to make `source` pictures look like `target` pictures.

    Each side is a folder, or one or several paths, PIL images, arrays or tensors. With `output`, a
    model is saved there, beside a contact sheet, and the run can be resumed. `init` is a start, a
    learned model, or "none" for random weights. It, `size`, and `time` or `steps` are the recipe's
    unless given: for `fast`, the shipped start, 256 px and 120 seconds. With "native" as its
    `size`, no picture is resized, in learning or in translating. `time` counts from `started`, a
    `time.monotonic()`, or else from now.
    Ctrl-C returns the model as it is then, with `model.card.training.finished` false.
    """
    run = Run(
        "learn", RECIPES, SIZES, Options.among(locals(), size=None if size == "native" else size)
    )
    method = method_for(run.recipe, run.hardware, None if size == "native" else run.size)
    with seeded(seed):
        start = starting_from(init, method.blank())

    given = {"source": listed(source, "source"), "target": listed(target, "target")}
    run.check(
        files_among([*given["source"], *given["target"]]),
        SHIPPED if init in (None, "none") else init,
    )
    loading = _LOADING_SHARE * run.budget.seconds_left()
    ranges = [find_range(pictures) for pictures in given.values()]
    limits = method.reading_size, run.recipe.max_pictures, loading, seed
    sources, targets = (
        load_examples(pictures, levels, name, *limits)
        for (name, pictures), levels in zip(given.items(), ranges, strict=True)
    )
    run.prepare(
        {
            "pictures": [_digest(sources), _digest(targets), *map(len, given.values())],
            "--both": both,
            "--size native": size == "native",
        },
        method.downloads,
        f"Learning from {len(sources)} and {len(targets)} pictures",
    )

    with seeded(seed), run.hardware.exclusive():
        learner = method.learner((sources, targets), start, seed, both=both, inner=False)

    result = partial(run.model, learner.translators, ranges)
    counts = {"source": len(sources), "target": len(targets)}
    model = run.train(learner, counts, result, partial(_sheet, sources, targets))
    with run.hardware.exclusive():
        in_vain = model.translator().only_maps_colours()
    if in_vain:
        log.info(
            "Training did not beat matching the colours, so the model does no more than that. "
            'Give more time or more pictures, or configure keep = "last".'
        )
    return model


def _digest(pictures: Sequence[Pixels]) -> str:
    """Of the first ten, which are read however slow the machine is."""
    digest = hashlib.sha256()
    for picture in pictures[:10]:
        digest.update(picture.tobytes())
    return digest.hexdigest()


def _sheet(sources: Sequence[Pixels], targets: Sequence[Pixels], model: Model) -> Picture:
    translator = model.translator()
    rows = {
        "Source": centres(sources, translator),
        "Source, translated": translated_centres(translator, sources, model.hardware),
        "Target": centres(targets, translator),
    }
    if model.card.reversible:
        back = model.translator(reverse=True)
        rows["Target, translated back"] = translated_centres(back, targets, model.hardware)
    return contact_sheet(rows)
