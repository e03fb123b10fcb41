"""What the generator learns from: pictures as they are painted without it, at the first scale."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.channels import RGB
from tenshot.data.resize import resize
from tenshot.io.picture import Pixels, size_at, to_tensor
from tenshot.translators.coarse_to_fine import pyramid_of
from tenshot.translators.contract import Context
from tenshot.translators.repainter import Repainter


class Drafts:
    """Each is painted when it is first needed. `photos` are put into the palette before that."""

    def __init__(self, repainter: Repainter, pictures: Sequence[Pixels], *, photos: bool) -> None:
        self.repainter, self.pictures, self.photos = repainter, pictures, photos
        self.made: dict[int, Tensor] = {}

    def crop(self, side: int, random: np.random.Generator) -> Tensor:
        """(1, 13, side, side): the draft, the picture itself, and the generator's input."""
        if (index := int(random.integers(len(self.pictures)))) not in self.made:
            self.made[index] = self._painted(self.pictures[index])
        planes = self.made[index]
        for axis in (2, 3):
            spare = planes.shape[axis] - side
            # A picture that is smaller than the crop is mirrored at its edge.
            places = np.pad(np.arange(planes.shape[axis]), (0, max(0, -spare)), "symmetric")
            first = random.integers(max(0, spare) + 1)
            planes = planes.index_select(axis, torch.from_numpy(places[first : first + side]))
        planes = planes.flip(3) if random.random() < 0.5 else planes
        return _recoloured(planes, random) if self.photos else planes

    def _painted(self, pixels: Pixels) -> Tensor:
        repainter, zoom = self.repainter, min(2, self.repainter.zoom)  # thin lines need two scales
        assert repainter.size
        size = size_at(pixels.shape[0], pixels.shape[1], repainter.size * zoom // repainter.zoom)
        picture = resize(to_tensor(pixels), size).to(repainter.swatches.marks.device)
        pyramid = pyramid_of(repainter.in_palette(picture, 1) if self.photos else picture, zoom)
        draft, planes = repainter.painted(pyramid, Context(), lambda _: picture.new_zeros(()))
        planes = torch.cat([F.avg_pool2d(draft, zoom), pyramid[0], planes], dim=1)
        return planes[:, :, : max(1, size[0] // zoom), : max(1, size[1] // zoom)].cpu()


def _recoloured(planes: Tensor, random: np.random.Generator) -> Tensor:
    """In other light and hues, so that a few photos stand for many."""
    colours, rest = planes[:, : 3 * RGB].unflatten(1, (3, RGB)), planes[:, 3 * RGB :]
    if random.random() < 0.4:
        order = random.permutation(RGB).tolist()
        colours, rest = colours[:, :, order], rest[:, [*order, RGB]]
    gains = torch.tensor(random.normal(0, 0.2) + random.normal(0, 0.06, (RGB, 1, 1))).exp().float()
    colours = (gains * (colours + 1) - 1).clamp(-1, 1)
    return torch.cat([colours.flatten(1, 2), rest], dim=1)
