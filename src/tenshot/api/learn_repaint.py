"""`learn` where the target pictures show how to paint a picture anew."""

import logging
import math
from collections.abc import Mapping, Sequence
from itertools import islice
from statistics import median
from typing import Any, Literal

from tenshot.api.model import Model
from tenshot.api.run import Run
from tenshot.api.start import Init
from tenshot.api.unpaired import Unpaired
from tenshot.data.demo_pictures import PHOTOS
from tenshot.data.examples import contents
from tenshot.data.find_range import find_range
from tenshot.data.values import Example
from tenshot.errors import TenshotError
from tenshot.extractors.downloads import RESNET18
from tenshot.io.reading import read_picture
from tenshot.methods.repaint.analysis import manner_of, palette_of
from tenshot.methods.repaint.recipe import RepaintRecipe
from tenshot.methods.repaint.trainer import RepaintTrainer
from tenshot.training.seeding import seeded
from tenshot.translators.coarse_to_fine import CoarseToFine
from tenshot.translators.repainter import SWATCHES, Repainter

log = logging.getLogger(__name__)

REPAINT_RECIPES = {"fast": RepaintRecipe()}

LEAST_SIZE, _MOST_SIZE = 512, 2048
_MEASURED = 3  # pictures, which are read at full size
_PHOTOS = 10  # of the source, beside the shipped ones
_FEWEST_SWATCHES = 6
_SHEET_SECONDS = 3.0


def own_size(targets: Sequence[Example], seed: int) -> int:
    """The power of two that is nearest to the pictures' short side."""
    pictures = islice(contents(targets, find_range(targets), None, seed), _MEASURED)
    side = median([min(each.shape[:2]) for each in pictures] or [1])
    return min(_MOST_SIZE, 2 ** round(math.log2(side)))


def learn_repaint(
    run: Run[Any], given: Mapping[str, Sequence[Example]], init: Init | Literal["none"] | None
) -> Model:
    """`given` may lack a source."""
    run.choose(REPAINT_RECIPES)
    seed, earlier = run.options.seed, init.network if isinstance(init, Init) else None
    size = run.options.size or (earlier.size if earlier else None)
    size = size or max(LEAST_SIZE, own_size(given["target"], seed))
    if isinstance(init, Init):
        fits = isinstance(earlier, CoarseToFine) and earlier.size == size
        if not fits or tuple(init.network.settings()["widths"]) != run.recipe.widths:
            raise TenshotError(
                f"{init.name} does not repaint at {size} px with these networks; drop --init."
            )
        if not isinstance(earlier, Repainter):
            log.info("%s paints in an earlier way, so none of its weights are used.", init.name)
    examples = Unpaired(run, given, size)
    paintings = examples.targets
    plural = "s" * (len(paintings) > 1)
    run.prepare(
        examples.identity | {"--mode": "repaint", "--size": size},
        [RESNET18],
        f"Learning to repaint at {size} px from {len(paintings)} picture{plural}",
    )
    run.budget.reserved = _SHEET_SECONDS if run.destination else 0
    swatches = min(SWATCHES[-1], max(_FEWEST_SWATCHES, 2 * len(paintings)))
    log.info("The model will hold %d small pieces of their brushwork.", swatches)
    photos = [read_picture(each).rgb for each in PHOTOS]
    photos += examples.sources[:_PHOTOS] if examples.has_source else []
    with seeded(seed), run.hardware.exclusive():
        repainter = Repainter(size, run.recipe.widths, swatches, *manner_of(paintings))
        repainter.colour_map = palette_of(paintings)
        if isinstance(earlier, Repainter):
            repainter.generator.load_state_dict(earlier.generator.state_dict())
        trainer = RepaintTrainer(repainter, paintings, photos, run.recipe, run.hardware, seed)
    return examples.train(trainer, trainer.translators)
