"""Setting up the `fast` recipe for one task."""

import logging
from functools import cached_property

from tenshot.extractors.dino import TokenCache
from tenshot.extractors.downloads import DINOV2, MOBILENET, RESNET18
from tenshot.hardware import Hardware
from tenshot.methods.fast.analysis import analyse
from tenshot.methods.fast.initialisation import initialised
from tenshot.methods.fast.recipe import FastRecipe
from tenshot.methods.fast.regions import Extractors
from tenshot.methods.fast.trainer import Direction, FastTrainer
from tenshot.methods.mtgan.learner import Sides
from tenshot.translators.starts import Gan, PainterGan

log = logging.getLogger(__name__)


class FastMethod:
    def __init__(self, recipe: FastRecipe, hardware: Hardware, size: int | None) -> None:
        self.recipe, self.hardware, self.size, self.reading_size = recipe, hardware, size, size
        self.downloads = [RESNET18, MOBILENET, *([DINOV2] if size else [])]
        self.tokens = TokenCache(hardware)

    @cached_property
    def extractors(self) -> Extractors:
        return Extractors(self.tokens)

    def blank(self) -> PainterGan:
        return PainterGan(self.recipe.widths, self.recipe.regions, self.recipe.critic_width)

    def learner(
        self, support: Sides, start: Gan | None, seed: int, *, both: bool, inner: bool
    ) -> FastTrainer:
        recipe, extractors = self.recipe, self.extractors
        analyses = analyse(support, recipe, extractors, self.size, seed, both=both)
        if analyses[0].scope.objects and not inner:
            log.info(
                'Only objects will change. For a whole-picture look, configure scope = "whole".'
            )
        # Reptile subtracts weights, so its inner loop must not rescale them.
        gans, rate_multiplier = initialised(self.blank, start, len(analyses), rescale=not inner)
        directions = [
            Direction(*pair, recipe, extractors, self.size, (seed, index))
            for index, pair in enumerate(zip(analyses, gans, strict=True))
        ]
        selecting = recipe.keep == "best" and not inner
        return FastTrainer(directions, recipe, extractors, rate_multiplier, selecting=selecting)
