"""`learn`: a translation from two sets of unpaired pictures."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from time import monotonic

import torch
from torch import Tensor

from tenshot.api.model import Model
from tenshot.errors import TenshotError
from tenshot.fewshot.learner import Learner
from tenshot.fewshot.recipe import RECIPES, Recipe
from tenshot.fewshot.task import DOWNLOADS, Extractors, study
from tenshot.hardware import Hardware
from tenshot.inference.preview import centres, translated_centres
from tenshot.media.examples import load_examples
from tenshot.media.files import check_header, write_picture
from tenshot.media.picture import Picture, Pixels
from tenshot.media.sheet import contact_sheet
from tenshot.media.values import Location, Pictures, files_among, listed
from tenshot.networks.painter import SIZES, Painter
from tenshot.progress import Watcher
from tenshot.storage.card import Training
from tenshot.storage.model_file import describe, read_model
from tenshot.training.budget import Budget
from tenshot.training.checkpoint import Checkpoint
from tenshot.training.config import Config, configured
from tenshot.training.destination import Destination
from tenshot.training.loop import run

log = logging.getLogger(__name__)

_DEFAULT_SECONDS = 120
_LOADING_SHARE = 0.05  # of the time, for reading each side


def learn(
    source: Pictures,
    target: Pictures,
    output: Location | None = None,
    *,
    both: bool = False,
    init: Location | None = None,
    size: int = 256,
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

    Each side is a folder, or a sequence of paths, PIL images, arrays or tensors. With `output`, the
    model is saved there, beside a contact sheet, and the run can be resumed. `time` is 120 seconds
    unless `steps` is given, and counts from `started`, a `time.monotonic()`, or else from now.
    Ctrl-C returns the model as it is then, with `model.card.training.finished` false.
    """
    time = _DEFAULT_SECONDS if time is None and steps is None else time
    budget = Budget(steps, time, monotonic() if started is None else started)
    settings = configured(RECIPES, recipe, config)
    hardware = Hardware.choose(device, precision)
    if size not in SIZES:
        raise TenshotError(f"--size is {size}; give {SIZES[0]} to {SIZES[-1]} pixels.")
    if not 0 <= seed < 2**63:
        raise TenshotError(f"--seed is {seed}; give a number from 0 to {2**63 - 1}.")
    init_file = None if init in (None, "none") else Path(str(init))
    start = _start(init_file, settings) if init_file else None

    given = {"source": listed(source, "source"), "target": listed(target, "target")}
    files = files_among([*given["source"], *given["target"]])
    destination = None if output is None else Destination(Path(output))
    if destination:
        others = [Path(each) for each in (init_file, config) if isinstance(each, str | PathLike)]
        destination.check(resume=resume, overwrite=overwrite, inputs=files + others)
    elif resume:
        raise TenshotError("There is nothing to resume without an output; name the model file.")
    for path in files:
        check_header(path)
    loading = _LOADING_SHARE * budget.seconds_left()
    sources, targets = (
        load_examples(pictures, name, size, settings.max_pictures, loading, seed)
        for name, pictures in given.items()
    )
    identity = {
        "pictures": [_digest(sources), _digest(targets), *map(len, given.values())],
        "settings": asdict(settings),
        "--both": both,
        "--size": size,
        "--seed": seed,
        "--steps": steps,
        "--time": time,
    }
    checkpoint = (
        Checkpoint(destination.checkpoint, identity, resume=resume) if destination else None
    )
    with budget.paused():
        for weights in DOWNLOADS:
            weights.fetch()

    log.info("Learning from %d and %d pictures, on %s.", len(sources), len(targets), hardware)
    with torch.random.fork_rng(devices=[]):  # the caller's random numbers are left as they were
        extractors = Extractors(hardware)
        task = study(sources, targets, settings, extractors, seed)
        learner = Learner(task, settings, extractors, size=size, both=both, seed=seed, start=start)
    if task.scope.objects:
        log.info('Only objects will change. For a whole-picture look, configure scope = "whole".')
    position = run(learner, budget, checkpoint, on_progress)

    forward, *reverse = learner.painters()
    training = Training(
        command="learn",
        recipe=recipe,
        settings=asdict(settings),
        seed=seed,
        steps=position.step,
        seconds=round(position.seconds, 1),
        finished=position.fraction == 1,
        hardware=str(hardware),
        pictures={"source": len(sources), "target": len(targets)},
    )
    back = reverse[0] if reverse else None
    model = Model(describe(forward, back, training), forward, back, hardware)
    if destination:
        model.save(destination.model, overwrite=True)
        write_picture(_sheet(model, sources, targets), destination.sheet)
        destination.close(training.finished)
    return model


def _start(path: Path, recipe: Recipe) -> dict[str, Tensor]:
    _, painter, _ = read_model(path)
    wanted = {"widths": list(recipe.widths), "regions": recipe.regions}
    if not isinstance(painter, Painter) or not wanted.items() <= painter.settings().items():
        raise TenshotError(
            f"{path} was made for other networks ({painter.settings()}, not {wanted}); "
            "use its settings, or --init none."
        )
    return painter.generator.state_dict()


def _digest(pictures: Sequence[Pixels]) -> str:
    """Of the first ten, which are read however slow the machine is."""
    digest = hashlib.sha256()
    for picture in pictures[:10]:
        digest.update(picture.tobytes())
    return digest.hexdigest()


def _sheet(model: Model, sources: Sequence[Pixels], targets: Sequence[Pixels]) -> Picture:
    rows = {
        "Source": centres(sources),
        "Source, translated": translated_centres(model.translator(), sources, model.hardware),
        "Target": centres(targets),
    }
    if model.card.reversible:
        back = model.translator(reverse=True)
        rows["Target, translated back"] = translated_centres(back, targets, model.hardware)
    return contact_sheet(rows)
