"""A whole step of learning to repaint: crops, forward pass, losses and update."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parametrize

from tenshot.data.channels import RGB
from tenshot.extractors.resnet18 import Resnet18Features
from tenshot.hardware import Hardware
from tenshot.io.picture import Pixels
from tenshot.losses.adversarial import Losses, adversarial_loss
from tenshot.losses.preservation import content_loss, gamut_loss, tone_loss
from tenshot.losses.style import style_loss
from tenshot.methods.repaint.cutting import cut_swatches
from tenshot.methods.repaint.drafts import Drafts
from tenshot.methods.repaint.recipe import RepaintRecipe
from tenshot.networks.discriminators.patch_heads import Resnet18Heads
from tenshot.training.augment import colour_jitters, jittered, random_shift, shifted
from tenshot.training.checkpoint import State
from tenshot.training.update import Updater
from tenshot.translators.repainter import Repainter
from tenshot.translators.stored import as_saved

_TURNS = 4  # one crop in so many is a painting's


class RepaintTrainer:
    def __init__(
        self,
        repainter: Repainter,
        paintings: Sequence[Pixels],
        photos: Sequence[Pixels],
        recipe: RepaintRecipe,
        hardware: Hardware,
        seed: int,
    ) -> None:
        self.repainter, self.recipe, self.hardware, self.seed = repainter, recipe, hardware, seed
        cut_swatches(repainter.swatches, paintings, np.random.default_rng((seed, 0)))
        self.paintings = Drafts(repainter, paintings, photos=False)
        self.photos = Drafts(repainter, photos, photos=True)
        self.resnet = Resnet18Features.pretrained(hardware.dtype)
        self.discriminator = Resnet18Heads(recipe.critic_width, 1)
        for network in (repainter, self.resnet, self.discriminator):
            hardware.place(network)
        self.discriminator.estimate_spectral_norms()
        networks = repainter.generator.requires_grad_(), self.discriminator
        self.weights = [list(each.parameters()) for each in networks]
        self.update = Updater.of(*networks, recipe, hardware.dtype)
        self.state: State = {
            "generator": networks[0],
            "discriminator": networks[1],
            **self.update.state,
        }

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        losses = self.losses(index, np.random.default_rng((self.seed, 1, index)))
        generator, discriminator = self.weights
        gradients = losses.gradients(generator, discriminator)
        self.update(generator + discriminator, gradients, index, fraction)
        return losses.report()

    def losses(self, index: int, random: np.random.Generator) -> Losses:
        recipe, send = self.recipe, self.hardware.send
        # A painting's draft is to become the painting. A photo's is to pass for one.
        turns = range(index * recipe.batch, (index + 1) * recipe.batch)
        is_pair = [turn % _TURNS == 0 for turn in turns]
        paintings = [self.paintings.crop(recipe.crop, random) for _ in turns]
        crops = [
            painting if paired else self.photos.crop(recipe.crop, random)
            for painting, paired in zip(paintings, is_pair, strict=True)
        ]
        draft, _, planes = send(torch.cat(crops)).split([RGB, RGB, 2 * RGB + 1], dim=1)
        real, pairs = send(torch.cat(paintings)[:, RGB : 2 * RGB]), send(torch.tensor(is_pair))
        shift = send(random_shift(recipe.crop, random))
        jitters = send(colour_jitters(recipe.batch, random))

        def judged(pictures: Tensor) -> tuple[list[Tensor], list[Tensor]]:
            seen = shifted(pictures, shift)
            features = self.resnet(jittered(seen, jitters))
            everywhere = torch.ones_like(seen[:, :1, :1, :1])
            return features, self.discriminator(seen, features, [everywhere] * 4)

        with self.hardware.autocast(), parametrize.cached():
            fake = draft + self.repainter.generator(planes)
            (of_fake, on_fake), (of_real, on_real) = judged(fake), judged(real)
        for_discriminator = adversarial_loss(on_real, real=True)
        for_discriminator = for_discriminator + adversarial_loss(on_fake, real=False)
        wanted = torch.where(pairs[:, None, None, None], real, draft)
        losses = (
            Losses(adversarial_loss(on_fake, real=True) + gamut_loss(fake), for_discriminator)
            .plus("tone", recipe.tone, tone_loss(fake, wanted))
            .plus("change", recipe.change, ((fake - draft).square().mean() + 1e-5).sqrt())
        )
        if not any(is_pair):
            return losses
        of_fake, of_real = ([each[pairs] for each in x] for x in (of_fake, of_real))
        losses = losses.plus("content", recipe.content, content_loss(of_fake[-1], of_real[-1]))
        return losses.plus("style", recipe.style, style_loss(of_fake[:-1], of_real[:-1]))

    def translators(self) -> list[Repainter]:
        repainter = copy.deepcopy(self.repainter)
        repainter.generator = as_saved(self.update.average)
        return [repainter.eval().requires_grad_(False)]
