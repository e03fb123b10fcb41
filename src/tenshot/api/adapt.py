"""`adapt`: a frozen translator, for pictures unlike those that it was trained on."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from tenshot.api.base import Base, as_base, check_module
from tenshot.api.model import Model
from tenshot.api.run import Options, Run
from tenshot.data.examples import cached_reader, files_among, listed, names_digest
from tenshot.data.find_range import find_range
from tenshot.data.value_range import ValueRange
from tenshot.data.values import Example, Location, Pictures
from tenshot.errors import TenshotError
from tenshot.io.picture import Picture
from tenshot.methods.dai2i.batches import Domains
from tenshot.methods.dai2i.networks import downloads_of
from tenshot.methods.dai2i.preview import stages_sheet
from tenshot.methods.dai2i.recipe import RECIPES
from tenshot.methods.dai2i.trainer import AdaptationTrainer
from tenshot.progress import Watcher
from tenshot.storage.importers import StarGanOptions
from tenshot.training.config import Config
from tenshot.training.process_group import ProcessGroup
from tenshot.training.seeding import seeded
from tenshot.translators.adapted import ADAPTED_SIZES, square_side
from tenshot.translators.stored import weights_digest

_MAX_ALPHA = 10


def adapt(
    base: Base,
    output: Location | None = None,
    *,
    known: Pictures,
    new: Pictures | Sequence[Pictures],
    alpha: float | None = None,
    labels: str | Sequence[str] | None = None,
    classes: str | Sequence[str] | None = None,
    discriminator: Location | None = None,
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
    """Make `base` work on `new` pictures, with no example of the result.

    `base` is a model, a file that `load` opens, or a differentiable `nn.Module` that maps
    (N, 3, H, W) from -1 to 1 to the same; it is left as it is. `known` holds unedited pictures of
    the base's own kind. `new` is one set of pictures, or a list of sets, one for each kind. `alpha`
    scales the edit. `size` is the base's unless given. `labels`, `classes` and `discriminator` are
    as in `load`; a module with `labels` is also given (N, labels), of 1 for on, -1 for off and 0.
    The other arguments are as in `learn`.
    """
    frozen = as_base(base, StarGanOptions(labels, classes, discriminator))
    if size is None and frozen.size is not None and frozen.size not in ADAPTED_SIZES:
        raise TenshotError(
            f"The base works at {frozen.size} px, over the {ADAPTED_SIZES[-1]} that can be "
            "adapted; give a smaller --size."
        )
    options = Options.among(locals(), size=frozen.size if size is None else size)
    run = Run("adapt", RECIPES, ADAPTED_SIZES, options, ProcessGroup.join(device))
    if alpha is not None:
        if not 0 < alpha <= _MAX_ALPHA:
            raise TenshotError(f"--alpha is {alpha:g}; give more than 0, and {_MAX_ALPHA} at most.")
        run.recipe = replace(run.recipe, alpha=float(alpha))
    if frozen.is_foreign:
        check_module(frozen, square_side(run.size), run.hardware)

    sets = [listed(known, "known"), *(listed(each, "new") for each in _kinds(new))]
    files, counts = files_among([*chain(*sets)]), list(map(len, sets))
    run.check(files, base, discriminator)
    run.prepare(
        {
            "BASE": weights_digest(frozen),
            "--classes": frozen.exclusive,
            "pictures": [names_digest(files), *counts],
        },
        downloads_of(run.recipe),
        f"Adapting from {counts[0]} known to {' and '.join(map(str, counts[1:]))} new pictures "
        f"at {run.size} px",
    )

    own, others = find_range(sets[0]), find_range(*sets[1:])

    def find(key: tuple[int, int]) -> tuple[Example, ValueRange]:
        return sets[key[0]][key[1]], others if key[0] else own

    reader = cache(partial(cached_reader, find))  # one for each size
    domains = Domains(counts, lambda domain, index, size: reader(size)((domain, index)))
    with seeded(seed), run.hardware.exclusive():
        trainer = AdaptationTrainer(
            frozen, domains, run.recipe, run.hardware, run.group, run.size, seed
        )

    def sheet(_: Model) -> Picture:
        return stages_sheet(trainer.translators()[0], trainer.batches, run.hardware)

    pictures = {"known": counts[0]} | {f"new {n}": count for n, count in enumerate(counts[1:], 1)}
    return run.train(
        trainer, pictures, partial(run.model, trainer.translators, [others] * 2), sheet
    )


def _kinds(new: Any) -> list[Pictures]:
    """A sequence that holds a folder or a list is several sets. Any other value is one."""
    several = isinstance(new, list | tuple) and any(
        isinstance(each, list | tuple)
        or (isinstance(each, str | os.PathLike) and Path(each).is_dir())
        for each in new
    )
    return list(new) if several else [new]
