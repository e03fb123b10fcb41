"""The changes of pose and colour with which DAI2I varies its new pictures."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

# The largest zoom, turn, two shifts (of half a side), brightness, contrast and saturation
_RANGES = np.array([0.2, math.radians(10), 0.1, 0.1, 0.2, 0.2, 0.2])


def augmented(square: Tensor, strength: float, random: np.random.Generator) -> Tensor:
    """(1, 3, S, S). A `strength` of 0 changes nothing, and a grey picture always stays grey."""
    draw = strength * random.uniform(-_RANGES, _RANGES)
    zoom, turn, across, down, brightness, contrast, saturation = draw.tolist()
    cos, sin = (1 + zoom) * math.cos(turn), (1 + zoom) * math.sin(turn)
    pose = torch.tensor([[[cos, -sin, across], [sin, cos, down]]])
    grid = F.affine_grid(pose, list(square.shape), align_corners=False)
    moved = F.grid_sample(square, grid, "bicubic", "border", align_corners=False)
    moved = moved.lerp(moved.mean(1, keepdim=True), saturation)
    return (moved.lerp(moved.mean(), contrast) + brightness).clamp(-1, 1)
