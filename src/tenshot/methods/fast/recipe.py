"""The choices that make up the `fast` recipe. Every field is a key for `--config`."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from tenshot.methods.mtgan.recipe import InnerSteps, Recipe
from tenshot.training.settings import (
    STRICT,
    Batch,
    Count,
    Crop,
    Decay,
    FastUpdates,
    Rate,
    Share,
    Weight,
    Width,
    Widths,
)
from tenshot.translators.painter import MAX_REGIONS


@dataclass(frozen=True, config=STRICT)
class FastRecipe(FastUpdates, Recipe):
    size: ClassVar = 256
    budgets: ClassVar = {"learn": (None, 120), "meta-train": (None, 1800)}

    # What is learned
    scope: Literal["auto", "whole", "objects"] = "auto"
    regions: Annotated[Count, Field(le=MAX_REGIONS)] = 8
    widths: Widths = (32, 48, 96, 96)
    critic_width: Width = 64

    # What a step sees
    batch: Batch = 2
    crop: Crop = 96
    reuse: Count = 4

    # Loss weights, where the adversarial term has 1. `whole` and `objects` are the two scopes.
    content_whole: Weight = 0.15
    content_objects: Weight = 0.3
    tone_whole: Weight = 1.0
    tone_objects: Weight = 0.5
    structure_whole: Weight = 1.3
    structure_objects: Weight = 0.1
    leash: Rate = 0.5  # the content term beyond which `content_whole` grows steeply
    spill: Weight = 5.0
    cycle: Weight = 1.0
    identity: Weight = 0.25

    # Optimisers
    learning_rate: Rate = 5e-4
    critic_learning_rate: Rate = 1e-3
    average: Decay = 0.99
    keep: Literal["best", "last"] = "best"

    # Meta-training. Second order would have to differentiate through Muon and Adam.
    meta_gradient: Literal["first-order", "reptile"] = "reptile"
    meta_batch: Batch = 1
    looks: Share = 0.5
    inner_steps: InnerSteps = 150
    reptile_rate: Annotated[Rate, Field(le=1)] = 1.0
    meta_learning_rate: Rate = 1e-3
