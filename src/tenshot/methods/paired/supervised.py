"""A whole step of learning from pairs, whether given or made: forward pass, losses and update."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.data.channels import RGB, with_channels
from tenshot.extractors.resnet18 import Resnet18Features
from tenshot.hardware import Hardware
from tenshot.losses.adversarial import Losses, adversarial_loss
from tenshot.losses.preservation import content_loss
from tenshot.losses.reconstruction import error_loss
from tenshot.methods.paired.batches import Batch
from tenshot.methods.paired.casts import Casts
from tenshot.methods.paired.recipe import PairedRecipe, SupervisedRecipe
from tenshot.networks.discriminators.patch_heads import Resnet18Heads
from tenshot.training.augment import shifted
from tenshot.training.checkpoint import State
from tenshot.training.cuda_graph import CudaGraph, Gradients
from tenshot.training.update import Updater
from tenshot.translators.retoucher import Retoucher


class Supervised:
    def __init__(
        self,
        retoucher: Retoucher,
        recipe: SupervisedRecipe,
        hardware: Hardware,
        casts: Casts | None = None,
        forgiven: float = 0,
    ) -> None:
        """A crop counts for little once its error is under `forgiven` times the usual change."""
        assert retoucher.generator
        self.retoucher, self.generator, self.casts = retoucher, retoucher.generator, casts
        self.recipe, self.hardware = recipe, hardware
        self.floor = max(1e-5, forgiven * float(retoucher.amplitude))
        self.invents = retoucher.noise is not None
        self.discriminator = nn.Module()
        if self.invents:  # it judges a result given its before, by projection (Miyato, 2018)
            assert isinstance(recipe, PairedRecipe)
            self.discriminator = Resnet18Heads(recipe.critic_width, retoucher.channels_in)
            self.resnet = Resnet18Features.pretrained(hardware.dtype)
            hardware.place(self.resnet)
        for network in filter(None, (retoucher, self.discriminator, casts)):
            hardware.place(network)
        self.update = Updater.of(self.generator, self.discriminator, recipe, hardware.dtype)
        self.average, self.graphs = self.update.average, (CudaGraph(), CudaGraph())
        self.state: State = {
            "generator": self.generator,
            "discriminator": self.discriminator,
            **({"casts": casts} if casts else {}),
            **self.update.state,
        }

    def step(
        self, batch: Batch, index: int, fraction: float, *, adversarial: bool = False
    ) -> dict[str, Tensor]:
        generators = list(self.generator.parameters())
        discriminators = list(self.discriminator.parameters()) if adversarial else []

        def differentiate(*tensors: Tensor) -> Gradients:
            losses = self.losses(Batch(*tensors), adversarial)
            return losses.gradients(generators, discriminators), losses.report()

        gradients, report = self.graphs[adversarial](differentiate, *map(self.hardware.send, batch))
        self.update(generators + discriminators, gradients, index, fraction)
        return report

    def losses(self, batch: Batch, adversarial: bool) -> Losses:
        retoucher, recipe = self.retoucher, self.recipe
        with self.hardware.autocast():
            features = retoucher.features(batch.exposed)
            kept = batch.kept_features.split(Resnet18Features.widths, dim=1)
            features = [
                each * mask.to(each.dtype) for each, mask in zip(features, kept, strict=False)
            ]
            result = retoucher.refine(
                self.generator, batch.exposed, batch.base, batch.noise, features
            )
            if self.casts:
                result = self.casts(result, batch.base, batch.after, batch.pairs)
            error = (
                error_loss(result, batch.after, self.floor, absolute=self.invents)
                / retoucher.amplitude
            )
            losses = Losses(error, error.new_zeros(()), {"error": error})
            if not adversarial:
                return losses
            assert isinstance(recipe, PairedRecipe)
            # As in pix2pix (Isola et al., 2017), with a perceptual term beside L1
            fake, real = (
                shifted(with_channels(each, RGB), batch.shift) for each in (result, batch.after)
            )
            of_fake, of_real = self.resnet(fake), self.resnet(real)
            before = shifted(retoucher.standardised(batch.exposed) / 2, batch.shift)
            given = [F.avg_pool2d(before, stride) for stride in Resnet18Heads.strides]
            with nn.utils.parametrize.cached():
                on_fake = self.discriminator(fake, of_fake, given)
                on_real = self.discriminator(real, of_real, given)
            perceptual = torch.stack(list(map(content_loss, of_fake, of_real, strict=True))).mean()
            judged = adversarial_loss(on_real, real=True) + adversarial_loss(on_fake, real=False)
            losses = Losses(error, judged, losses.terms)
            losses = losses.plus("perceptual", recipe.perceptual, perceptual)
            return losses.plus(
                "adversarial", recipe.adversarial, adversarial_loss(on_fake, real=True)
            )
