"""The choices that make up a way of training. Every field is a key for `--config`."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from tenshot.losses.adversarial import Form
from tenshot.training.settings import (
    STRICT,
    Batch,
    Blocks,
    Count,
    Decay,
    FastUpdates,
    Rate,
    ResnetWidth,
    Schedule,
    Settings,
    Weight,
    Width,
    Widths,
)


@dataclass(frozen=True, config=STRICT)
class Recipe(Settings):
    """What both recipes have, at StarGAN's values."""

    batch: Annotated[Batch, Field(ge=2)] = 16
    crop: Literal["centre", "random"] = "centre"
    draws: Literal["uniform", "contrasting"] = "uniform"
    mirror: Literal["auto", "always", "never"] = "auto"
    critic_steps: Annotated[Count, Field(le=100)] = 5  # for each of the generator's

    adversarial: Form = "wasserstein"
    gradient_penalty: Weight = 10.0
    classification: Weight = 1.0
    cycle: Weight = 10.0
    change: Weight = 0.0

    critic_learning_rate: Rate = 1e-4
    schedule: Schedule = "hold-then-linear"


@dataclass(frozen=True, config=STRICT)
class PaperRecipe(Recipe):
    size: ClassVar = 128
    budgets: ClassVar = {"train": (40_000, None)}  # 200,000 of the discriminator's steps

    width: ResnetWidth = 64
    blocks: Blocks = 6
    critic_width: ResnetWidth = 64


@dataclass(frozen=True, config=STRICT)
class FastRecipe(FastUpdates, Recipe):
    size: ClassVar = 64
    budgets: ClassVar = {"train": (None, 600)}

    widths: Widths = (48, 96, 128, 128)
    critic_width: Width = 64

    batch: Annotated[Batch, Field(ge=2)] = 8
    crop: Literal["centre", "random"] = "random"
    draws: Literal["uniform", "contrasting"] = "contrasting"
    critic_steps: Annotated[Count, Field(le=100)] = 1

    adversarial: Form = "log"
    gradient_penalty: Weight = 0.0
    classification: Weight = 0.2
    cycle: Weight = 1.0
    change: Weight = 1.0

    learning_rate: Rate = 1e-3
    critic_learning_rate: Rate = 5e-4
    average: Decay = 0.995


RECIPES: dict[str, FastRecipe | PaperRecipe] = {"fast": FastRecipe(), "paper": PaperRecipe()}
