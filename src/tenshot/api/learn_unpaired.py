"""`learn` without pairs: choosing a mode from the examples, and running each."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tenshot.api.learn_repaint import LEAST_SIZE, learn_repaint, own_size
from tenshot.api.model import Model
from tenshot.api.run import Run
from tenshot.api.start import Init, starting_from
from tenshot.api.unpaired import Unpaired
from tenshot.data.examples import contents
from tenshot.data.values import Example
from tenshot.extractors.downloads import DINOV2
from tenshot.methods.chance import FEWEST
from tenshot.methods.faithful.method import ColoursOnly, Faithful
from tenshot.methods.faithful.recipe import FaithfulRecipe
from tenshot.methods.faithful.samples import Sample, sampled
from tenshot.methods.fast.method import FastMethod
from tenshot.methods.few_shot import RECIPES, method_for
from tenshot.methods.modes import Gap, find_gap
from tenshot.methods.mtgan.learner import Method
from tenshot.methods.paired.ladder import Mode
from tenshot.methods.repaint.analysis import is_cartoon
from tenshot.names import joined
from tenshot.training.seeding import seeded
from tenshot.translators.starts import Gan

log = logging.getLogger(__name__)

FAITHFUL_RECIPES = {"fast": FaithfulRecipe()}

_FINISH_SECONDS = 2.0  # for judging the network


def learn_unpaired(
    run: Run[Any],
    given: Mapping[str, Sequence[Example]],
    mode: Mode,
    init: Init | Literal["none"] | None,
    *,
    both: bool,
    native: bool,
) -> Model:
    size = None if native else run.size
    if mode in ("colour", "faithful"):
        examples = Unpaired(run, given, size)
        return (
            _colour(examples, both=both)
            if mode == "colour"
            else _faithful(examples, _weighed(examples))
        )
    run.choose(RECIPES)
    method = method_for(run.recipe, run.hardware, size)
    with seeded(run.options.seed):
        start = starting_from(init, method.blank())
    examples = Unpaired(run, given, method.reading_size)
    if mode == "auto":
        with run.budget.paused():
            DINOV2.fetch()
        assert isinstance(method, FastMethod)  # any other recipe has chosen `free`
        gap = find_gap(examples.sources, examples.targets, method.tokens)
        if faithful := _careful(examples, gap):
            return _faithful(examples, faithful)
        if _shows_brushwork(examples, gap) and not native:
            log.info(
                "The second set is painted, so learning to paint pictures anew in its manner; "
                "--mode free would keep their own detail under the look."
            )
            return learn_repaint(run, given, init)
        log.info(
            "The second set shows other things, or another medium, so learning a look that may "
            "repaint; --mode faithful would invent nothing."
        )
    return _free(examples, method, start, both=both, native=native)


def _shows_brushwork(examples: Unpaired, gap: Gap) -> bool:
    """At a small size there is no more of it than a look can learn."""
    options = examples.run.options
    painted = gap.is_photos_to_art or (gap.is_photos_to_drawings and is_cartoon(examples.targets))
    if not painted or (options.size or LEAST_SIZE) < LEAST_SIZE:
        return False
    return own_size(examples.given["target"], options.seed) >= LEAST_SIZE


def _careful(examples: Unpaired, gap: Gap) -> Faithful | None:
    """None if the examples call for `free`. A slight gap that a fault explains does not."""
    if gap.is_plain:
        return None
    faithful = _weighed(examples)
    slight = gap.is_slight(other_signs=bool(faithful.differences) or faithful.other_texture)
    return faithful if faithful.needs_network or not slight else None


def _free(
    examples: Unpaired, method: Method, start: Gan | None, *, both: bool, native: bool
) -> Model:
    run, sides = examples.run, (examples.sources, examples.targets)
    run.prepare(
        examples.identity | {"--mode": "free", "--both": both, "--size native": native},
        method.downloads,
        f"Learning from {len(sides[0])} and {len(sides[1])} pictures",
    )
    with seeded(run.options.seed), run.hardware.exclusive():
        learner = method.learner(sides, start, run.options.seed, both=both, inner=False)
    model = examples.train(learner, learner.translators)
    with run.hardware.exclusive():
        in_vain = model.translator().only_maps_colours()
    if in_vain:
        log.info(
            "Training did not beat matching the colours, so the model does no more than that. "
            'Give more time or more pictures, or configure keep = "last".'
        )
    return model


def _colour(examples: Unpaired, *, both: bool) -> Model:
    examples.run.prepare({"--mode": "colour"}, [], None)
    sides = (list(map(Sample.of, side)) for side in (examples.sources, examples.targets))
    colours = ColoursOnly(*sides, both=both)
    if differences := colours.colours[0].differences:
        log.info(
            "Beside the second set, the first has %s. The model undoes that.", joined(differences)
        )
    else:
        log.info("The colours differ only as by chance, so the model changes nothing.")
    return examples.train(colours, colours.translators)


def _weighed(examples: Unpaired) -> Faithful:
    """At the pictures' own scale, unless a size was given."""
    options, most = examples.run.options, examples.run.recipe.max_pictures
    sides = zip(examples.given.values(), examples.ranges, strict=True)
    sources, targets = (sampled(contents(*x, options.size, options.seed), most) for x in sides)
    return Faithful(sources, targets, options.size)


def _faithful(examples: Unpaired, faithful: Faithful) -> Model:
    run, seed, size = examples.run, examples.run.options.seed, examples.run.options.size
    run.choose(FAITHFUL_RECIPES)
    log.info("%s", _finding(examples, faithful))
    scale = f"at {size} px" if size else "at the pictures' own scale"
    plan = f"Training a network {scale}" if faithful.needs_network else None
    run.prepare(examples.identity | {"--mode": "faithful", "--size native": not size}, [], plan)
    if not faithful.needs_network:
        return examples.train(faithful, faithful.translators)
    run.budget.reserved = _FINISH_SECONDS
    with seeded(seed), run.hardware.exclusive():
        faithful.prepare(run.recipe, run.hardware, seed)
    model = examples.train(faithful, faithful.translators, faithful.middles)
    assert faithful.trainer
    if (outcome := faithful.trainer.outcome()).is_selective:
        log.info(
            "The network changes pictures like the first set by %.1f levels of 255, and clean ones "
            "by %.1f. Pairs would teach it more exactly.",
            127.5 * outcome.source_change,
            127.5 * outcome.clean_change,
        )
    else:
        log.info(
            "The network could not tell the fault from the pictures' own detail, so it is left "
            "out. Give more time, more pictures, or before-and-after pairs."
        )
    return model


def _finding(examples: Unpaired, faithful: Faithful) -> str:
    if faithful.differences:
        return (
            f"Beside the second set, the first has {joined(faithful.differences)}. The model is to "
            "undo that and invent nothing; --mode free would learn a look instead."
        )
    few = len(examples.sources) + len(examples.targets) < FEWEST
    cause = (
        "There are too few pictures to tell a difference from"
        if few
        else "The two sets differ only as by"
    )
    return (
        f"{cause} chance, so the model changes nothing. Give more pictures; or pass --mode colour "
        "or --mode free to learn from these regardless."
    )
