"""The choices that make up learning to repaint. Every field is a key for `--config`."""

from typing import ClassVar

from pydantic.dataclasses import dataclass

from tenshot.training.settings import (
    STRICT,
    Batch,
    Count,
    Crop,
    Decay,
    FastUpdates,
    Rate,
    Settings,
    Weight,
    Width,
    Widths,
)


@dataclass(frozen=True, config=STRICT)
class RepaintRecipe(FastUpdates, Settings):
    size: ClassVar = 256  # at which the examples are first looked at
    budgets: ClassVar = {"learn": (None, 120)}

    max_pictures: Count = 40
    widths: Widths = (24, 40, 64, 64)
    critic_width: Width = 48
    batch: Batch = 2
    crop: Crop = 96

    # Loss weights, where the adversarial term has 1
    tone: Weight = 0.5
    change: Weight = 3.0
    content: Weight = 0.15
    style: Weight = 1.0

    learning_rate: Rate = 1.5e-3
    critic_learning_rate: Rate = 2e-3
    kernel_learning_rate: Weight = 5e-3
    average: Decay = 0.99
