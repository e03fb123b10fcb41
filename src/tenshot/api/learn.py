"""`learn`: finding out whether the examples are pairs, and handing them to the right method."""

import logging
import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, get_args

from tenshot.api.learn_paired import learn_paired
from tenshot.api.learn_repaint import REPAINT_RECIPES, learn_repaint
from tenshot.api.learn_unpaired import FAITHFUL_RECIPES, learn_unpaired
from tenshot.api.model import Model
from tenshot.api.run import Options, Run
from tenshot.api.start import SHIPPED, Init, Start, opened_init
from tenshot.data.examples import files_among, listed
from tenshot.data.pairs.finding import find_pairs
from tenshot.data.sides import Side, open_side
from tenshot.data.values import Location, Pictures
from tenshot.errors import TenshotError
from tenshot.methods.few_shot import RECIPES
from tenshot.methods.paired.ladder import Mode
from tenshot.methods.paired.recipe import PairedRecipe
from tenshot.progress import Watcher
from tenshot.training.config import Config, settings_in
from tenshot.translators.coarse_to_fine import CoarseToFine
from tenshot.translators.retoucher import Retoucher
from tenshot.translators.stored import SIZES

log = logging.getLogger(__name__)

_PAIRED_RECIPES = {"fast": PairedRecipe()}


def learn(
    source: Pictures | None = None,
    target: Pictures | None = None,
    output: Location | None = None,
    *,
    paired: bool | None = None,
    mode: Mode = "auto",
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
    model is saved there, beside a contact sheet, and the run can be resumed. With no `source`, the
    model paints any picture anew in the manner of `target`, of which one picture is enough.

    Before-and-after pairs are recognised, unless `paired` is False. If it is True, two lists are
    paired by position. From pairs, `model.card.training.verdict` says how well the model does.
    `mode` is what may change: "colour" alone; whatever corrects the picture, with "faithful"; or,
    with "free", also surfaces and objects. "auto" chooses from the examples, and if they differ
    only by chance, gives a model that changes nothing.

    `init` is a start, a learned model, or "none" for random weights. It, `size`, and `time` or
    `steps` are the recipe's unless given: for `fast`, the shipped start, 256 px and 120 seconds.
    Pairs and faults show their own scale, and may need less time. With "native" as its `size`, no
    picture is resized, in learning or in translating. `time` counts from `started`, a
    `time.monotonic()`, or else from now.
    Ctrl-C returns the model as it is then, with `model.card.training.finished` false.
    """
    options = Options.among(locals(), size=None if size == "native" else size)
    if mode not in get_args(Mode):
        raise TenshotError(f"Unknown mode {mode!r}; use auto, colour, faithful or free.")
    if target is None:
        raise TenshotError("learn needs target pictures; give them as target=, if they are alone.")
    start = opened_init(init)
    stored = start.network if isinstance(start, Init) else None
    if source is None or isinstance(stored, CoarseToFine):
        unusable = {
            "--paired": paired,
            f"--mode {mode}": mode in ("colour", "faithful"),
            "--both": both,
            f"--recipe {recipe}": recipe != "fast",
            "--size native": size == "native",
        }
        if option := next(filter(unusable.get, unusable), None):
            remedy = "give source pictures too" if source is None else "drop --init"
            raise TenshotError(f"Learning to repaint cannot use {option}; drop that, or {remedy}.")
        return _repaint(options, {"source": source, "target": target}, start, init)
    settings = settings_in(config)
    free, pairs, faithful = (
        _keys(settings, x) for x in (RECIPES, _PAIRED_RECIPES, FAITHFUL_RECIPES)
    )
    of_a_look = free - pairs
    # Options are checked before the pictures show which recipe runs, so by the likeliest.
    likeliest: Mapping[str, Any] = RECIPES
    if recipe == "fast" and not of_a_look:
        if paired or pairs - (faithful if mode == "faithful" else free):
            likeliest = _PAIRED_RECIPES
        elif mode == "faithful" or faithful - free:
            likeliest = FAITHFUL_RECIPES
    run: Run[Any] = Run("learn", likeliest, SIZES, options)
    retoucher = stored if isinstance(stored, Retoucher) else None
    # These options belong to learning without pairs, and so choose it.
    asked = {
        "--both": both,
        f"--recipe {recipe}": recipe != "fast",
        "this --init": stored and not retoucher,
        f"the setting {min(of_a_look, default='')!r}": of_a_look,
    }
    if reason := next(filter(asked.get, asked), None):
        if paired:
            raise TenshotError(f"Learning from pairs cannot use {reason}; drop that, or --paired.")
        if mode == "faithful":
            raise TenshotError(f"--mode faithful cannot use {reason}; drop one of the two.")
        paired = False

    sides = open_side(source, "source"), open_side(target, "target")
    run.check(
        files_among([*sides[0].examples, *sides[1].examples]),
        SHIPPED if init in (None, "none") else init,
    )
    if paired is None and not _can_be_pairs(sides):
        paired = False
    by_position = not any(_is_folder(each) for each in (source, target))
    examples, readers = [each.examples for each in sides], [each.read for each in sides]
    pairing = find_pairs(examples[0], examples[1], readers[0], readers[1], paired, by_position)
    if pairing.sentence:
        log.info("%s", pairing.sentence)
    if pairing.matches:
        run.choose(_PAIRED_RECIPES)
        return learn_paired(run, pairing, sides, mode, size, retoucher)

    if retoucher:
        raise TenshotError(
            f"{init} can be trained further only on before-and-after pairs; "
            "pass --paired if these are pairs, or drop --init."
        )
    # A look's options choose that mode, and so does any setting that would mean something else.
    if mode == "auto" and (reason or set(settings) - {"max_pictures"}):
        mode = "faithful" if likeliest is FAITHFUL_RECIPES else "free"
    given = {"source": listed(source, "source"), "target": listed(target, "target")}
    return learn_unpaired(run, given, mode, start, both=both, native=size == "native")


def _repaint(
    options: Options,
    sides: Mapping[str, Pictures | None],
    start: Init | Literal["none"] | None,
    init: object,
) -> Model:
    run = Run("learn", REPAINT_RECIPES, SIZES, options)
    given = {name: listed(side, name) for name, side in sides.items() if side is not None}
    run.check(files_among([each for side in given.values() for each in side]), init)
    return learn_repaint(run, given, start)


def _keys(settings: Mapping[str, Any], recipes: Mapping[str, Any]) -> set[str]:
    """Those of the settings that one of these recipes has."""
    return set(settings) & {each.name for recipe in recipes.values() for each in fields(recipe)}


def _can_be_pairs(sides: tuple[Side, Side]) -> bool:
    """Without pairs only the colours are read, so any mix of channels will do."""
    try:
        for side in sides:
            side.check_channels()
    except TenshotError as error:
        log.info("The pictures count as unpaired, since pairs could not be read. %s", error)
        return False
    return True


def _is_folder(pictures: Pictures) -> bool:
    return isinstance(pictures, str | os.PathLike) and Path(pictures).is_dir()
