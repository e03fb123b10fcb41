"""The kinds of value in a recipe."""

from typing import Annotated, ClassVar

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from tenshot.networks.resnet import MAX_BLOCKS, MAX_RESNET_WIDTH
from tenshot.networks.stored import MAX_WIDTH

Weight = Annotated[float, Field(ge=0, strict=True)]
Rate = Annotated[float, Field(gt=0, strict=True)]
Decay = Annotated[Weight, Field(lt=1)]
Count = Annotated[int, Field(ge=1, strict=True)]
Batch = Annotated[Count, Field(le=256)]
Width = Annotated[Count, Field(le=MAX_WIDTH)]
ResnetWidth = Annotated[Count, Field(le=MAX_RESNET_WIDTH)]
Blocks = Annotated[Count, Field(le=MAX_BLOCKS)]
Budgets = dict[str, tuple[int, None] | tuple[None, float]]

STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True, config=STRICT)
class Settings:
    """Every field of a subclass is a key for `--config`."""

    size: ClassVar[int]  # unless `--size` is given
    # For each command: its steps or its seconds, unless `--steps` or `--time` is given
    budgets: ClassVar[Budgets]
    gpu_budgets: ClassVar[Budgets] = {}  # where they differ
