"""Random changes that make ten pictures go further."""

import numpy as np
import torch
from torch import Tensor

from tenshot.data.resize import resize
from tenshot.hardware import laid_out


def recoloured(picture: Tensor, random: np.random.Generator) -> Tensor:
    """Other saturation, exposure and white balance."""
    grey = picture.mean(1, keepdim=True)
    picture = torch.lerp(grey, picture, random.uniform(0.6, 1.3))
    gains = random.uniform(0.75, 1.25) * random.normal(1, 0.05, (3, 1, 1))
    return ((picture + 1) * torch.from_numpy(gains).float() - 1).clamp(-1, 1)


def random_view(square: Tensor, random: np.random.Generator) -> Tensor:
    """A recoloured part of a square picture, at the same size and perhaps mirrored."""
    size = square.shape[2]
    side = int(size * random.uniform(0.5, 1))
    top, left = random.integers(size - side + 1, size=2)
    view = resize(square[:, :, top : top + side, left : left + side], size)
    return recoloured(view.flip(3) if random.random() < 0.5 else view, random)


def colour_jitters(count: int, random: np.random.Generator) -> Tensor:
    """(count, 3, 4): affine maps to another saturation, contrast, brightness and tint."""
    saturation, contrast = (
        random.uniform(1 - each, 1 + each, (count, 1, 1)) for each in (0.5, 0.3)
    )
    matrix = contrast * (saturation * np.eye(3) + (1 - saturation) / 3)
    offset = random.uniform(-0.25, 0.25, (count, 1, 1)) + random.uniform(-0.15, 0.15, (count, 3, 1))
    return torch.from_numpy(np.concatenate([matrix, offset], axis=2)).float()


def jittered(pictures: Tensor, jitters: Tensor) -> Tensor:
    """Differentiable, so that a generator's pictures get it as real ones do (Zhao et al., 2020)."""
    with torch.autocast(pictures.device.type, enabled=False):
        colours = pictures.movedim(1, -1).flatten(1, 2)
        colours = torch.baddbmm(jitters[:, None, :, 3], colours, jitters[:, :, :3].mT)
    return laid_out(colours.unflatten(1, pictures.shape[2:]).movedim(-1, 1))
