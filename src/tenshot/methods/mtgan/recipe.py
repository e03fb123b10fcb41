"""The choices that make up a way of learning. Every field is a key for `--config`."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from tenshot.training.settings import (
    STRICT,
    Batch,
    Blocks,
    Count,
    Rate,
    ResnetWidth,
    Settings,
    Share,
    Weight,
)

InnerSteps = Annotated[int, Field(ge=0, le=10_000, strict=True)]


@dataclass(frozen=True, config=STRICT)
class Recipe(Settings):
    """What both few-shot recipes have, at MT-GAN's values."""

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
    history: Annotated[int, Field(ge=0, le=1000, strict=True)] = 0  # past fakes that D sees

    batch: Batch = 32  # a support set up to this size is one batch
    crop: Annotated[int, Field(ge=32, le=1024, multiple_of=4, strict=True)] = 128

    learning_rate: Rate = 2e-4  # of Adam, at test time
    inner_learning_rate: Rate = 1e-4  # the paper's alpha, of SGD
