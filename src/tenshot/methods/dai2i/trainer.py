"""Adapting a base: the networks, their optimisers and the step."""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from tenshot.hardware import Hardware
from tenshot.methods.dai2i.alignment import aligned, find_alignment
from tenshot.methods.dai2i.batches import KNOWN, Batch, Batches, Domains
from tenshot.methods.dai2i.calibration import Calibration
from tenshot.methods.dai2i.edits import are_local, edit_changes, edit_labels, edit_shares
from tenshot.methods.dai2i.networks import networks_for
from tenshot.methods.dai2i.objective import Objective
from tenshot.methods.dai2i.recipe import FastRecipe, PaperRecipe
from tenshot.training.checkpoint import State
from tenshot.training.process_group import ProcessGroup
from tenshot.training.squares import random_square
from tenshot.training.update import Updater
from tenshot.translators.adapted import Adapted, square_side
from tenshot.translators.contract import Translator
from tenshot.translators.stored import as_saved

_PROBES = 8  # known pictures on which each edit is tried


class AdaptationTrainer:
    """A trainer for `tenshot.training.loop`. No optimiser holds the base, which stays frozen."""

    def __init__(
        self,
        base: Translator,
        domains: Domains,
        recipe: FastRecipe | PaperRecipe,
        hardware: Hardware,
        group: ProcessGroup,
        size: int,
        seed: int,
    ) -> None:
        self.recipe, self.hardware, self.group = recipe, hardware, group
        changes = _try_edits(base, domains, size, hardware)
        wanted = recipe.framing and are_local(changes)
        alignment = find_alignment(domains, size, hardware) if wanted else None
        domains = domains if alignment is None else aligned(domains, alignment, hardware)
        labels = edit_labels(base).to(hardware.device)
        networks = networks_for(recipe, base, size, len(labels), alignment, hardware.dtype)
        for each in networks:
            hardware.place(each)
        self.latest, self.heads, vgg = networks
        self.calibration = Calibration(len(domains.counts), vgg.channels).to(hardware.device)
        self.objective = Objective(*networks, self.calibration, labels, recipe)
        self.update = Updater.of(self.latest.bridge, self.heads, recipe, hardware.dtype)

        shares = edit_shares(base, changes)
        self.batches = Batches(domains, shares, recipe.batch_at(size), size, recipe.augment, seed)
        self.rows = group.share(self.batches.count, "batch")
        trained = nn.ModuleList([self.latest.bridge, self.heads, self.calibration])
        self.state: State = {"networks": trained, **self.update.state}

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        recipe, classifier = self.recipe, list(self.heads.classifier.parameters())
        editing = fraction >= recipe.warm_up or not classifier
        trains_classifier = bool(classifier) and (not editing or recipe.classifier == "alongside")
        generators = list(self.latest.bridge.parameters())
        heads = list(self.heads.discriminator.parameters()) + classifier * trains_classifier

        batch = Batch(*map(self.hardware.send, self.batches(index, self.rows)))
        with self.hardware.autocast(), parametrize.cached():
            losses, moments = self.objective(
                batch, editing=editing, trains_classifier=trains_classifier
            )
        (*gradients, moments), report = self.group.total(
            ([*losses.gradients(generators, heads), moments], losses.report()),
            len(self.rows) / self.batches.count,
        )
        self.update(generators + heads, gradients, index, fraction)
        self.calibration.update(moments)
        return report

    def translators(self) -> list[Adapted]:
        """With the averaged weights, as a model file holds them. The base's are not rounded."""
        translator = copy.deepcopy(self.latest)
        translator.bridge = as_saved(self.update.average)
        return [translator.eval()]


def _try_edits(base: Translator, domains: Domains, size: int, hardware: Hardware) -> Tensor:
    random = np.random.default_rng(0)
    pictures = domains.sample(KNOWN, _PROBES, size, random)
    known = [random_square(each, square_side(size), random) for each in pictures]
    hardware.place(base.eval())
    with hardware.autocast():
        return edit_changes(base, hardware.send(torch.cat(known)))
