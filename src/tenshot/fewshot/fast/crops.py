"""The batches that a step sees. Each is a function of the seed and the step alone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.fewshot.fast.augment import recoloured
from tenshot.fewshot.fast.task import Domain, Extractors
from tenshot.fewshot.recipe import FastRecipe
from tenshot.media.picture import to_tensor
from tenshot.networks.critics import Critics
from tenshot.networks.region_head import regions_at
from tenshot.networks.resize import resize

# Critics see a window this much smaller than the crop, at a random offset. Otherwise their grid
# lines up with the generator's, which then learns to draw that grid.
_MARGIN = 8
_ZOOM = (0.75, 1.25)
_EDGE = 16  # crops are drawn past the edge by this much and pushed back, so that edges are seen
_POOL_PIXELS = 2**20  # bounds the cached features, which take about 200 bytes a pixel


@dataclass(frozen=True)
class Crops:
    pixels: Tensor  # (N, 3, S, S)
    regions: Tensor  # (N, K, S/2, S/2)
    offset: tuple[int, int]
    # For the window alone:
    features: list[Tensor]  # VGG-16's
    critic_regions: list[Tensor]  # at each critic's stride
    critic_weights: list[Tensor]

    def window(self, pictures: Tensor) -> Tensor:
        return _window(pictures, self.offset)


class CropPool:
    """Serves each batch `recipe.reuse` times on average, so its features are computed once."""

    def __init__(
        self,
        domain: Domain,
        wanted: Tensor,
        recipe: FastRecipe,
        extractors: Extractors,
        seed: tuple[int, ...],
        colour_map: Callable[[Tensor], Tensor] | None = None,
    ) -> None:
        """`wanted` is each region's share of the critics' attention.

        Inputs to a generator come with its `colour_map`. They are recoloured at random, and their
        features are those of the mapped colours, which the content term compares with.
        """
        self.domain, self.recipe, self.extractors = domain, recipe, extractors
        self.seed, self.colour_map = seed, colour_map
        self.weights = (wanted / domain.shares())[:, None, None]
        self.span = max(1, _POOL_PIXELS // (recipe.batch * recipe.crop**2))
        self._made: dict[int, Crops] = {}

    def at(self, step: int) -> Crops:
        # The first steps each get a new batch, so that there are some to choose from.
        newest = min(step, 16) + step // self.recipe.reuse
        random = np.random.default_rng((*self.seed, 0, step))
        oldest = max(0, newest - self.span)
        self._made = {index: crops for index, crops in self._made.items() if index >= oldest}
        if (index := int(random.integers(oldest, newest + 1))) not in self._made:
            self._made[index] = self._make(index)
        return self._made[index]

    @torch.no_grad()
    def _make(self, index: int) -> Crops:
        random = np.random.default_rng((*self.seed, 1, index))
        crops = [self._crop(random) for _ in range(self.recipe.batch)]
        pixels, regions = (torch.cat(each) for each in zip(*crops, strict=True))
        top, left = random.integers(_MARGIN + 1, size=2).tolist()
        maps = [F.avg_pool2d(_window(regions, (top, left)), stride) for stride in Critics.strides]
        weights = [(each * self.weights).sum(1, keepdim=True) for each in maps]

        send = self.extractors.hardware.send
        pixels = send(pixels)
        seen = _window(pixels, (top, left))
        return Crops(
            pixels=pixels,
            regions=send(F.avg_pool2d(regions, 2)),
            offset=(top, left),
            features=self.extractors.vgg(self.colour_map(seen) if self.colour_map else seen),
            critic_regions=[send(each) for each in maps],
            critic_weights=[send(each / each.mean().clamp(min=1)) for each in weights],
        )

    def _crop(self, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Of two random crops, more often the one with more of the regions that matter."""
        pixels, regions = max(
            (self._candidate(random) for _ in range(2)),
            key=lambda crop: float((crop[1] * self.weights).mean()) * random.random(),
        )
        pixels = resize(pixels, self.recipe.crop)
        if random.random() < 0.5:
            pixels, regions = pixels.flip(3), regions.flip(3)
        return recoloured(pixels, random) if self.colour_map else pixels, regions

    def _candidate(self, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        index = int(random.integers(len(self.domain.pictures)))
        picture, crop = self.domain.pictures[index], self.recipe.crop
        height, width = picture.shape[:2]
        side = min(height, width, round(crop / np.exp(random.uniform(*np.log(_ZOOM)))))
        top, left = (
            int(np.clip(random.integers(-_EDGE, whole - side + _EDGE + 1), 0, whole - side))
            for whole in (height, width)
        )
        centres = (torch.arange(crop) + 0.5) * (side / crop)
        maps = self.domain.maps[index : index + 1]
        regions = regions_at(maps, (top + centres) / height, (left + centres) / width)
        return to_tensor(picture[top : top + side, left : left + side]), regions


def _window(maps: Tensor, offset: tuple[int, int]) -> Tensor:
    (top, left), side = offset, maps.shape[2] - _MARGIN
    window = maps[:, :, top : top + side, left : left + side]
    return window.contiguous(memory_format=torch.channels_last)
