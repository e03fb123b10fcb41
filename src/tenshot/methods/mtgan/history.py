"""CycleGAN's buffer of past fakes (Shrivastava et al., 2017). Each task gets a new one."""

import numpy as np
import torch
from torch import Tensor, nn

from tenshot.hardware import laid_out


class History(nn.Module):
    """Once it is full, half of the fakes that a discriminator sees are older ones."""

    pictures: Tensor

    def __init__(self, size: int, side: int) -> None:
        super().__init__()
        self.register_buffer("pictures", torch.zeros(size, 3, side, side))

    def order(self, step: int, count: int, random: np.random.Generator) -> Tensor:
        """Indices into the stored and the `count` new pictures: those to keep, then to show."""
        size = len(self.pictures)
        order = list(range(size + count))
        for new in range(size, size + count):
            if (seen := step * count + new - size) < size:
                order[seen] = new
            elif size and random.random() < 0.5:
                old = random.integers(size)
                order[old], order[new] = order[new], order[old]
        return torch.tensor(order)

    @torch.no_grad()
    def forward(self, fakes: Tensor, order: Tensor) -> Tensor:
        kept, shown = torch.cat([self.pictures, fakes])[order].split(
            [len(self.pictures), len(fakes)]
        )
        self.pictures.copy_(kept)
        return laid_out(shown)
