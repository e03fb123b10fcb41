"""Reads a face's attributes: a fine-tuned ResNet-18, which no loss uses."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from tenshot.data.examples import cached_reader
from tenshot.data.labels import LabelledPictures
from tenshot.data.resize import resize
from tenshot.data.value_range import ValueRange
from tenshot.extractors.downloads import Weights
from tenshot.extractors.features import ImageNetScale
from tenshot.hardware import Hardware
from tenshot.io.picture import Pixels
from tenshot.losses.classification import classification_loss
from tenshot.outputs import write_atomically
from tenshot.training.seeding import seeded
from tenshot.training.squares import random_square

RESNET18 = Weights("timm/resnet18.a1_in1k", 47)
SIDE, BATCH = 128, 32


class AttributeJudge:
    def __init__(
        self,
        data: LabelledPictures,
        hardware: Hardware,
        kept: Path,
        steps: int = 500,
        *,
        mirror: bool = True,
    ) -> None:
        """It is fitted once, and then read from `kept`."""
        self.hardware, resnet = hardware, RESNET18.network()
        with seeded(0):
            resnet.reset_classifier(len(data.labels))
        self.network = nn.Sequential(ImageNetScale(), resnet)
        hardware.place(self.network)
        if not kept.exists():
            self.fit(data, steps, mirror)
            torch.save(self.network.half().state_dict(), buffer := io.BytesIO())
            write_atomically(kept, buffer.getvalue())
        self.network.float().eval().load_state_dict(torch.load(kept, "cpu", weights_only=True))

    def fit(self, data: LabelledPictures, steps: int, mirror: bool) -> None:
        """Each label is drawn as often present as absent, so that a rare one is not ignored."""
        random, network = np.random.default_rng(0), self.network.train().requires_grad_()
        read = cached_reader(lambda index: (data.pictures[index], ValueRange()), SIDE)
        groups = [np.flatnonzero(each) for column in data.present.T for each in (column, ~column)]
        optimiser = torch.optim.AdamW(network.parameters())
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, steps)
        for _ in range(steps):
            chosen = [random.choice(groups[row % len(groups)]) for row in range(BATCH)]
            batch = torch.cat(
                [random_square(read(each), SIDE, random, mirror=mirror) for each in chosen]
            )
            present = torch.from_numpy(data.present[chosen]).float().to(self.hardware.device)
            with self.hardware.autocast():
                logits = network(self.hardware.send(batch)).float()
            classification_loss(logits, present, exclusive=False).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()

    def __call__(self, pictures: Iterable[Pixels]) -> np.ndarray:
        """(pictures, labels), true where it sees the attribute."""
        return self.logits(pictures) > 0

    def logits(self, pictures: Iterable[Pixels]) -> np.ndarray:
        return self.hardware.run(self.network, map(centre, pictures)).numpy()


def centre(picture: Pixels) -> Tensor:
    side, random = min(picture.shape[:2]), np.random.default_rng(0)
    return resize(random_square(picture, side, random, centred=True, mirror=False), SIDE)
