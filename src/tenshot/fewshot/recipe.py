"""The choices that make up a way of learning. Every field is a key for `--config`."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from tenshot.networks.painter import MAX_REGIONS, MAX_WIDTH

Weight = Annotated[float, Field(ge=0, strict=True)]
Rate = Annotated[float, Field(gt=0, strict=True)]
Count = Annotated[int, Field(ge=1, strict=True)]
Width = Annotated[Count, Field(le=MAX_WIDTH)]


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class Recipe:
    # What is learned
    scope: Literal["auto", "whole", "objects"] = "auto"
    regions: Annotated[Count, Field(le=MAX_REGIONS)] = 8
    widths: tuple[Width, Width, Width, Width] = (32, 48, 96, 96)
    critic_width: Width = 64

    # What a step sees
    max_pictures: Count = 256
    batch: Annotated[Count, Field(le=256)] = 2
    crop: Annotated[int, Field(ge=32, le=1024, multiple_of=16, strict=True)] = 96
    reuse: Count = 4

    # Loss weights, where the adversarial term has 1. `whole` and `objects` are the two scopes.
    content_whole: Weight = 1.0
    content_objects: Weight = 0.3
    tone_whole: Weight = 1.0
    tone_objects: Weight = 0.5
    structure_whole: Weight = 1.3
    structure_objects: Weight = 0.1
    spill: Weight = 5.0
    cycle: Weight = 1.0
    identity: Weight = 0.25

    # Optimisers
    learning_rate: Rate = 1e-3
    kernel_learning_rate: Rate = 2e-3
    critic_learning_rate: Rate = 3e-3
    average: Annotated[Weight, Field(lt=1)] = 0.99


RECIPES = {"fast": Recipe()}
