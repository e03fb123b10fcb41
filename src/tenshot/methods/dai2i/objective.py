"""What a step minimises: DAI2I's Eq. 1 and Eq. 7."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.losses.adversarial import Losses, adversarial_loss, norm_loss
from tenshot.losses.analogy import analogy_loss, matched_analogy_loss
from tenshot.losses.classification import adaptation_loss, classification_loss
from tenshot.losses.preservation import gamut_loss
from tenshot.losses.reconstruction import cycle_loss
from tenshot.methods.dai2i.batches import KNOWN, Batch
from tenshot.methods.dai2i.calibration import Calibration
from tenshot.methods.dai2i.recipe import Recipe
from tenshot.networks.discriminators.dai2i import DiscriminatorClassifier
from tenshot.translators.adapted import Adapted


@dataclass(frozen=True)
class Objective:
    adapted: Adapted
    heads: DiscriminatorClassifier
    features: Callable[[Tensor], list[Tensor]]  # Φ
    calibration: Calibration
    labels: Tensor  # (edits, labels)
    recipe: Recipe

    def __call__(
        self, batch: Batch, *, editing: bool, trains_classifier: bool
    ) -> tuple[Losses, Tensor]:
        """The losses, and the moments for `Calibration.update`.

        `editing` brings in Eq. 3 and 5. `trains_classifier` trains C beside D.
        """
        recipe, heads, adapted = self.recipe, self.heads, self.adapted
        style = adapted.bridge.style_of(batch.new)
        as_known = adapted.bridge.adapt(batch.new, style)  # Â
        plain = adapted.neutral(as_known)
        rebuilt = adapted.bridge.reconstruct(plain + recipe.noise * batch.noise, style)  # B̂
        of_new, of_adapted = self.features(batch.new), self.features(as_known)
        of_known = self.features(batch.known) if heads.reads_features else []

        form = recipe.adversarial
        cost = norm_loss if form == "norm" else partial(adversarial_loss, form=form)
        on_real = heads.scores(batch.known, of_known)
        on_fake = heads.scores(as_known, of_adapted)
        discriminators = cost(on_fake, real=False) + cost(on_real, real=True)  # Eq. 1
        if trains_classifier:
            discriminators = discriminators + self._classifier_loss(batch, of_known)

        terms = {
            "gan": cost(on_fake, real=True),  # Eq. 2
            "reconstruction": cycle_loss(rebuilt, batch.new),  # Eq. 4
        }
        needed = recipe.feature_reconstruction or recipe.analogy_from == "reconstruction"
        of_rebuilt = self.features(rebuilt) if needed else []
        if recipe.feature_reconstruction:
            terms["feature_reconstruction"] = F.l1_loss(of_rebuilt[0], of_new[0])

        if editing:
            edited = adapted.edit(as_known, self.labels[batch.edits])  # Â⁺
            hold = Tensor.detach if recipe.fixed_analogy else torch.positive
            result = adapted.result(batch.new, hold(style), hold(plain), hold(edited))  # B̂⁺
            of_edited = self.features(edited)
            logits = heads.edits(edited, of_edited)
            terms["adaptation"] = adaptation_loss(logits, batch.edits)  # Eq. 3
            if recipe.unedited:  # or the adapter could satisfy Eq. 3 by making the edit itself
                logits = heads.edits(as_known, of_adapted)
                terms["unedited"] = adaptation_loss(-logits, batch.edits)
            origin = of_new if recipe.analogy_from == "input" else of_rebuilt
            of_plain = of_adapted if plain is as_known else self.features(plain)
            terms["analogy"] = self._analogy(
                _change(origin, self.features(result)), _change(of_plain, of_edited), batch.domains
            )

        # Eq. 7. The reconstructor has no part in Eq. 2 and 3, so one sum gives each its own terms.
        generators = sum(
            (getattr(recipe, name) * term for name, term in terms.items()), gamut_loss(as_known)
        )
        moments = self.calibration.moments(of_new, batch.domains)
        moments += self.calibration.moments(of_adapted, torch.full_like(batch.domains, KNOWN))
        return Losses(generators, discriminators, terms), moments

    def _analogy(self, new: list[Tensor], known: list[Tensor], domains: Tensor) -> Tensor:
        if self.recipe.fixed_analogy:
            known = [each.detach() for each in known]
        if self.recipe.calibration:  # Eq. 6
            new = self.calibration(new, domains)
            known = self.calibration(known, torch.full_like(domains, KNOWN))
        loss = analogy_loss if self.recipe.analogy_form == "l1" else matched_analogy_loss
        return loss(new, known, self.recipe.alpha)  # Eq. 5

    def _classifier_loss(self, batch: Batch, of_known: list[Tensor]) -> Tensor:
        """C learns which edit the base was asked to make in a real picture, so needs no labels."""
        edited = self.adapted.edit(batch.known, self.labels[batch.edits])
        of_edited = self.features(edited) if self.heads.reads_features else []
        logits = torch.cat(
            [self.heads.edits(batch.known, of_known), self.heads.edits(edited, of_edited)]
        )
        asked = F.one_hot(batch.edits, len(self.labels)).to(logits.dtype)
        return classification_loss(logits, torch.cat([0 * asked, asked]), exclusive=False)


def _change(before: Sequence[Tensor], after: Sequence[Tensor]) -> list[Tensor]:
    return [b - a for a, b in zip(before, after, strict=True)]
