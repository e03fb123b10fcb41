"""The choices that make up a way of learning. Every field is a key for `--config`."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from tenshot.networks.painter import MAX_REGIONS
from tenshot.training.settings import (
    STRICT,
    Batch,
    Blocks,
    Count,
    Decay,
    Rate,
    ResnetWidth,
    Settings,
    Weight,
    Width,
)

Share = Annotated[Weight, Field(le=1)]
InnerSteps = Annotated[int, Field(ge=0, le=10_000, strict=True)]


@dataclass(frozen=True, config=STRICT)
class Recipe(Settings):
    """What both recipes have, at MT-GAN's values."""

    max_pictures: Count = 256
    cycle: Weight = 10.0
    identity: Weight = 5.0

    # Meta-training
    meta_gradient: Literal["second-order", "first-order", "reptile"] = "second-order"
    meta_batch: Batch = 2  # J
    query: Count = 10  # L
    looks: Share = 0.0  # of the episodes, whose task is a procedural look
    inner_steps: InnerSteps = 100  # I
    meta_learning_rate: Rate = 2e-4  # β, of Adam
    reptile_rate: Annotated[Rate, Field(le=1)] = 0.5  # the share of the way that Reptile goes


@dataclass(frozen=True, config=STRICT)
class PaperRecipe(Recipe):
    """As the paper has it; and as its authors' code has it, where the paper is silent."""

    size: ClassVar = 128
    budgets: ClassVar = {"learn": (1000, None), "meta-train": (2000, None)}

    width: ResnetWidth = 64
    blocks: Blocks = 6
    critic_width: ResnetWidth = 64
    critic_halvings: Annotated[Count, Field(ge=3, le=5)] = 5
    adversarial: Literal["log", "least-squares"] = "log"
    history: Annotated[int, Field(ge=0, le=1000, strict=True)] = 0  # past fakes that a critic sees

    batch: Batch = 32  # a support set up to this size is one batch
    crop: Annotated[int, Field(ge=32, le=1024, multiple_of=4, strict=True)] = 128

    learning_rate: Rate = 2e-4  # of Adam, at test time
    inner_learning_rate: Rate = 1e-4  # the paper's alpha, of SGD


@dataclass(frozen=True, config=STRICT)
class FastRecipe(Recipe):
    size: ClassVar = 256
    budgets: ClassVar = {"learn": (None, 120), "meta-train": (None, 1800)}

    # What is learned
    scope: Literal["auto", "whole", "objects"] = "auto"
    regions: Annotated[Count, Field(le=MAX_REGIONS)] = 8
    widths: tuple[Width, Width, Width, Width] = (32, 48, 96, 96)
    critic_width: Width = 64

    # What a step sees
    batch: Batch = 2
    crop: Annotated[int, Field(ge=32, le=1024, multiple_of=16, strict=True)] = 96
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
    kernel_learning_rate: Rate = 2e-3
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


RECIPES: dict[str, Recipe] = {"fast": FastRecipe(), "paper": PaperRecipe()}
