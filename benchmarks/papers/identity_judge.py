"""Says whose face a picture shows: ridge regression on frozen VGG-16 features."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.resize import resize
from tenshot.extractors.downloads import VGG16
from tenshot.extractors.features import ImageNetScale
from tenshot.hardware import Hardware

SIDE = 128
VIEWS = 4  # of each picture that it is fitted on
RIDGE = 0.03


class IdentityJudge:
    def __init__(self, people: Sequence[Sequence[Tensor]], hardware: Hardware) -> None:
        """`people` holds each person's pictures, as (1, 3, S, S)."""
        self.hardware, self.scale, self.vgg = hardware, ImageNetScale(), VGG16.network().features
        hardware.place(self.scale)
        hardware.place(self.vgg)
        random = np.random.default_rng(0)
        known = self.features(
            view(picture, index, random)
            for pictures in people
            for picture in pictures
            for index in range(VIEWS)
        )
        who = torch.arange(len(people)).repeat_interleave(
            torch.tensor([VIEWS * len(pictures) for pictures in people])
        )
        self.mean = known.mean(0)
        known = F.normalize(known - self.mean)
        kernel = known @ known.T + RIDGE * torch.eye(len(known))
        self.weights = known.T @ torch.linalg.solve(kernel, F.one_hot(who).float())

    def features(self, pictures: Iterable[Tensor]) -> Tensor:
        def pools(batch: Tensor) -> Tensor:
            fourth = self.vgg[:24](self.scale(batch))
            both = F.avg_pool2d(fourth, 2), self.vgg[24:](fourth)
            return torch.cat([F.normalize(each.sqrt().flatten(1)) for each in both], dim=1)

        return self.hardware.run(pools, (resize(picture, SIDE) for picture in pictures))

    def ranks(self, pictures: Iterable[Tensor], person: int) -> list[int]:
        """For each picture, how many people it resembles more than `person`."""
        scores = (self.features(pictures) - self.mean) @ self.weights
        return (scores > scores[:, person, None]).sum(1).tolist()


def view(picture: Tensor, index: int, random: np.random.Generator) -> Tensor:
    """The picture and its mirror image, and then slightly closer crops of both."""
    size = picture.shape[2]
    side = size if index < 2 else round(size * random.uniform(0.85, 0.95))
    top, left = random.integers(size - side + 1, size=2)
    crop = picture[:, :, top : top + side, left : left + side]
    return crop.flip(3) if index % 2 else crop
