"""The crop and flip with which CycleGAN and StarGAN vary their pictures."""

import numpy as np
from torch import Tensor

from tenshot.data.resize import resize
from tenshot.io.picture import Pixels, centre, to_tensor


def random_square(
    picture: Pixels,
    size: int,
    random: np.random.Generator,
    *,
    centred: bool = False,
    mirror: bool = True,
) -> Tensor:
    """(1, 3, size, size), mirrored half of the time. A smaller picture is enlarged."""
    side = min(size, *picture.shape[:2])
    if not centred:
        top, left = (random.integers(whole - side + 1) for whole in picture.shape[:2])
        picture = picture[top : top + side, left : left + side]
    square = to_tensor(centre(picture, side))
    square = square.flip(3) if random.random() < 0.5 and mirror else square
    return square if side == size else resize(square, size)
