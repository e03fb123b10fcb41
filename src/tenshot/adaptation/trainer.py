"""Adapting a base: the networks, their optimisers and the step."""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from tenshot.adaptation.batches import KNOWN, Batch, Batches, Domains
from tenshot.adaptation.calibration import Calibration
from tenshot.adaptation.edits import are_local, edit_changes, edit_labels, edit_shares
from tenshot.adaptation.framing import find_framing, framed
from tenshot.adaptation.objective import Objective
from tenshot.adaptation.recipe import FastRecipe, PaperRecipe, Recipe
from tenshot.hardware import Hardware
from tenshot.networks.adapted import Adapted, square_side
from tenshot.networks.assessors import Assessors, FeatureAssessors, PixelAssessors
from tenshot.networks.extractors import VggFeatures
from tenshot.networks.pretrained import DINOV2, MOBILENET, VGG16, VGG19, Weights
from tenshot.networks.stargan import StarGan
from tenshot.networks.stored import as_saved
from tenshot.networks.translator import Translator
from tenshot.training.average import update_average
from tenshot.training.checkpoint import State
from tenshot.training.optimisers import (
    assign,
    descend,
    fast_adam,
    fast_schedule,
    muon_and_adam,
    published_adam,
)
from tenshot.training.squares import random_square
from tenshot.training.team import Team

_PAPER_LAYERS = ("relu3_1", "relu4_1", "relu5_1")
_PROBES = 8  # known pictures on which each edit is tried


def extractor_of(recipe: Recipe) -> Weights:
    return VGG19 if isinstance(recipe, PaperRecipe) and recipe.extractor == "vgg19" else VGG16


def downloads_of(recipe: Recipe) -> list[Weights]:
    return [extractor_of(recipe), *([DINOV2, MOBILENET] if recipe.framing else [])]


class AdaptationTrainer:
    """A trainer for `tenshot.training.loop`. No optimiser holds the base, which stays frozen."""

    assessors: Assessors

    def __init__(
        self,
        base: Translator,
        domains: Domains,
        recipe: Recipe,
        hardware: Hardware,
        team: Team,
        size: int,
        seed: int,
    ) -> None:
        self.recipe, self.hardware, self.team = recipe, hardware, team
        changes = _try_edits(base, domains, size, hardware)
        wanted = recipe.framing and are_local(changes)
        self.framing = find_framing(domains, size, hardware) if wanted else None
        domains = domains if self.framing is None else framed(domains, self.framing, hardware)
        labels = edit_labels(base).to(hardware.device)
        if isinstance(recipe, FastRecipe):
            self._set_up_fast(recipe, base, size, len(labels))
        else:
            assert isinstance(recipe, PaperRecipe)
            self._set_up_paper(recipe, base, size, len(labels))
        self.bridge = self.latest.bridge
        self.average = copy.deepcopy(self.bridge).requires_grad_(False)
        self.calibration = Calibration(len(domains.counts), self.vgg.channels).to(hardware.device)
        self.objective = Objective(
            self.latest, self.assessors, self.vgg, self.calibration, labels, recipe
        )

        shares = edit_shares(base, changes)
        self.batches = Batches(domains, shares, recipe.batch_at(size), size, recipe.augment, seed)
        self.rows = team.share(self.batches.count, "batch")
        self.state: State = {
            "bridge": self.bridge,
            "assessors": self.assessors,
            "average": self.average,
            "calibration": self.calibration,
            "assessors_adam": self.assessors_adam,
            **self.optimisers,
        }

    def _set_up_paper(self, recipe: PaperRecipe, base: Translator, size: int, edits: int) -> None:
        self.vgg = VggFeatures(self.hardware.dtype, extractor_of(recipe), _PAPER_LAYERS)
        reader = base if isinstance(base, StarGan) and base.critic is not None else None
        pretrained = reader if recipe.classifier == "pretrained" else None
        self.assessors = PixelAssessors(edits, recipe.critic_width, pretrained)
        self._wrap(base, size, "resnet", [recipe.width] * recipe.blocks)
        bridge = self.latest.bridge
        self.optimisers = {"adam": published_adam(bridge.parameters(), recipe.learning_rate)}
        self.assessors_adam = published_adam(
            self.assessors.parameters(), recipe.critic_learning_rate
        )

    def _set_up_fast(self, recipe: FastRecipe, base: Translator, size: int, edits: int) -> None:
        self.vgg = VggFeatures(self.hardware.dtype)
        self.assessors = FeatureAssessors(edits, recipe.critic_width)
        self._wrap(base, size, "unet", list(recipe.widths))
        rates = recipe.kernel_learning_rate, recipe.learning_rate
        self.optimisers = muon_and_adam(self.latest.bridge, *rates, self.hardware.dtype)
        self.assessors_adam = fast_adam(self.assessors.parameters(), recipe.critic_learning_rate)

    def _wrap(self, base: Translator, size: int, network: str, widths: list[int]) -> None:
        recipe = self.recipe
        self.latest = Adapted(
            base,
            size,
            network,
            widths,
            recipe.style,
            recipe.styled_adapter,
            recipe.through_base,
            recipe.difference,
            self.framing.size if self.framing else None,
        )
        self.latest.framer = self.framing.framer if self.framing else None
        for each in (self.latest, self.assessors, self.vgg):
            self.hardware.place(each)

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        recipe, fast = self.recipe, isinstance(self.recipe, FastRecipe)
        classifier = list(self.assessors.classifier.parameters())
        editing = fraction >= recipe.warm_up or not classifier
        teaching = bool(classifier) and (not editing or recipe.classifier == "alongside")
        bridge = list(self.bridge.parameters())
        assessors = list(self.assessors.critic.parameters()) + classifier * teaching

        batch = Batch(*map(self.hardware.send, self.batches(index, self.rows)))
        with self.hardware.autocast(), parametrize.cached():
            losses, moments = self.objective(batch, editing=editing, teaching=teaching)
        (*gradients, moments), report = self.team.total(
            ([*losses.gradients(bridge, assessors), moments], losses.report()),
            len(self.rows) / self.batches.count,
        )
        assign(bridge + assessors, gradients)
        if fast:
            nn.utils.clip_grad_norm_(bridge, 1.0)
        scale = fast_schedule(index, fraction) if fast else 1
        descend([self.assessors_adam, *self.optimisers.values()], scale)
        self.calibration.update(moments)
        update_average(self.average, self.bridge, index, recipe.average)
        return report

    def translator(self) -> Adapted:
        """With the averaged weights, as a model file holds them. The base's are not rounded."""
        translator = copy.deepcopy(self.latest)
        translator.bridge = as_saved(self.average)
        return translator.eval()


def _try_edits(base: Translator, domains: Domains, size: int, hardware: Hardware) -> Tensor:
    random = np.random.default_rng(0)
    known = [
        random_square(domains.read(KNOWN, int(each), size), square_side(size), random)
        for each in random.permutation(domains.counts[KNOWN])[:_PROBES]
    ]
    hardware.place(base.eval())
    with hardware.autocast():
        return edit_changes(base, hardware.send(torch.cat(known)))
