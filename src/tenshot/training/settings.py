"""The kinds of value in a recipe."""

from typing import Annotated, ClassVar, Literal

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from tenshot.networks.limits import MAX_WIDTH
from tenshot.networks.resnet import MAX_BLOCKS, MAX_RESNET_WIDTH

Weight = Annotated[float, Field(ge=0, strict=True)]
Rate = Annotated[float, Field(gt=0, strict=True)]
Decay = Annotated[Weight, Field(lt=1)]
Share = Annotated[Weight, Field(le=1)]
Schedule = Literal["constant", "linear", "hold-then-linear", "warm-up"]
Count = Annotated[int, Field(ge=1, strict=True)]
Crop = Annotated[int, Field(ge=32, le=1024, multiple_of=16, strict=True)]
Batch = Annotated[Count, Field(le=256)]
Width = Annotated[Count, Field(le=MAX_WIDTH)]
Widths = tuple[Width, Width, Width, Width]  # of a U-Net, at strides 2 to 16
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

    # How gradients become updates, at the values that CycleGAN, StarGAN and MT-GAN share
    learning_rate: Rate = 1e-4  # of Adam
    critic_learning_rate: Rate | None = None  # the discriminator's, if it has another
    kernel_learning_rate: Weight = 0.0  # of Muon; 0 leaves the hidden kernels to Adam
    betas: tuple[Decay, Decay] = (0.5, 0.999)
    clip: Weight = 0.0  # the largest norm of the generator's gradient; 0 for any
    schedule: Schedule = "constant"
    average: Decay = 0.0  # the decay of the moving average that is saved


@dataclass(frozen=True, config=STRICT)
class FastUpdates:
    """What all `fast` recipes change in those."""

    kernel_learning_rate: Weight = 2e-3
    betas: tuple[Decay, Decay] = (0.0, 0.99)
    clip: Weight = 1.0
    schedule: Schedule = "warm-up"
