"""The choices that make up a way of adapting. Every field is a key for `--config`."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from tenshot.networks.limits import MAX_WIDTH
from tenshot.training.settings import (
    STRICT,
    Batch,
    Blocks,
    Decay,
    FastUpdates,
    Rate,
    Settings,
    Share,
    Weight,
    Width,
    Widths,
)

StyleWidth = Annotated[int, Field(ge=0, le=MAX_WIDTH, strict=True)]
Adversarial = Literal["norm", "least-squares", "log"]
Switch = Annotated[bool, Field(strict=True)]


@dataclass(frozen=True, config=STRICT)
class Recipe(Settings):
    """What both recipes have, at the paper's values, or its code's where the paper is silent."""

    size: ClassVar = 128  # for a base that records none

    # What is learned
    style: StyleWidth = 256  # numbers in the code of Eq. 8; 0 leaves the style network out
    styled_adapter: Switch = False
    critic_width: Width = 64
    classifier: Literal["pretrained", "alongside"] = "pretrained"
    warm_up: Decay = 0.05  # the share of the run in which Eq. 3 and 5 wait for the classifier

    # How the result is made
    framing: Switch = False  # cut new pictures as the known ones are cut, if those are aligned
    through_base: Switch = False  # reconstruct from the base's output for the neutral label
    difference: Switch = False  # add what the edit changes in the reconstruction to the input

    # What a step sees
    batch: Batch = 24
    augment: Share = 1.0

    # Eq. 7
    adversarial: Adversarial = "norm"
    gan: Weight = 0.1
    adaptation: Weight = 1.0
    reconstruction: Weight = 1.0
    analogy: Weight = 1.0

    # Eq. 5 and 6
    alpha: Weight = 1.0
    calibration: Switch = True
    analogy_form: Literal["l1", "matched"] = "l1"
    analogy_from: Literal["input", "reconstruction"] = "input"
    fixed_analogy: Switch = False  # Eq. 5 trains the reconstructor alone

    # Terms that the paper lacks
    feature_reconstruction: Weight = 0.0
    unedited: Weight = 0.0
    noise: Weight = 0.0  # added before Eq. 4's reconstruction

    critic_learning_rate: Rate = 1e-4

    def batch_at(self, size: int) -> int:
        return self.batch


@dataclass(frozen=True, config=STRICT)
class PaperRecipe(Recipe):
    budgets: ClassVar = {"adapt": (None, 3600)}
    gpu_budgets: ClassVar = {"adapt": (60_000, None)}

    width: Annotated[Width, Field(ge=2)] = 128
    blocks: Blocks = 4
    extractor: Literal["vgg19", "vgg16"] = "vgg19"


@dataclass(frozen=True, config=STRICT)
class FastRecipe(FastUpdates, Recipe):
    budgets: ClassVar = {"adapt": (None, 1200)}
    gpu_budgets: ClassVar = {"adapt": (None, 300)}

    widths: Widths = (32, 48, 96, 96)
    style: StyleWidth = 16
    styled_adapter: Switch = True
    warm_up: Decay = 0.25

    framing: Switch = True
    through_base: Switch = True
    difference: Switch = True

    batch: Batch = 4
    augment: Share = 0.5

    adversarial: Adversarial = "log"
    gan: Weight = 1.0
    adaptation: Weight = 0.15
    reconstruction: Weight = 3.0
    analogy: Weight = 3.0

    alpha: Weight = 1.5
    analogy_form: Literal["l1", "matched"] = "matched"
    fixed_analogy: Switch = True
    unedited: Weight = 0.15
    noise: Weight = 0.04

    learning_rate: Rate = 1e-3
    critic_learning_rate: Rate = 2e-3
    average: Decay = 0.99

    def batch_at(self, size: int) -> int:
        """`batch` is for 64 px. Larger pictures hold more patches, so fewer of them do as much."""
        return max(1, min(self.batch, self.batch * 64 // size))


RECIPES: dict[str, FastRecipe | PaperRecipe] = {"fast": FastRecipe(), "paper": PaperRecipe()}
