"""One step of the `paper` recipe, beside the same networks and losses in eager float32."""

import argparse
from collections.abc import Callable
from itertools import pairwise
from statistics import median

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from benchmarks.common.measure import print_table
from benchmarks.speed.step import seconds_each
from tenshot.hardware import Hardware
from tenshot.methods.mtgan.recipe import PaperRecipe
from tenshot.methods.mtgan.trainer import PaperMethod

SHOTS = 10


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


def plain_generator(recipe: PaperRecipe) -> nn.Module:
    def normed(layer: nn.Module) -> list[nn.Module]:
        return [layer, nn.BatchNorm2d(layer.out_channels), nn.ReLU(inplace=True)]

    def keeping(width: int) -> list[nn.Module]:
        return normed(nn.Conv2d(width, width, 3, padding=1, bias=False))

    w = recipe.width
    return nn.Sequential(
        *normed(nn.Conv2d(3, w, 7, padding=3, bias=False)),
        *normed(nn.Conv2d(w, 2 * w, 3, 2, 1, bias=False)),
        *normed(nn.Conv2d(2 * w, 4 * w, 3, 2, 1, bias=False)),
        *(Residual(*keeping(4 * w), *keeping(4 * w)[:2]) for _ in range(recipe.blocks)),
        *normed(nn.ConvTranspose2d(4 * w, 2 * w, 3, 2, 1, 1, bias=False)),
        *normed(nn.ConvTranspose2d(2 * w, w, 3, 2, 1, 1, bias=False)),
        nn.Conv2d(w, 3, 7, padding=3),
        nn.Tanh(),
    )


def plain_discriminator(recipe: PaperRecipe) -> nn.Module:
    widths = [recipe.critic_width * factor for factor in (1, 2, 4, 8)]
    layers = [nn.Conv2d(3, widths[0], 4, 2, 1), nn.LeakyReLU(0.2, inplace=True)]
    for a, b in pairwise(widths):
        layers += [nn.Conv2d(a, b, 4, 2, 1, bias=False), nn.BatchNorm2d(b), nn.LeakyReLU(0.2, True)]
    return nn.Sequential(*layers, nn.Conv2d(widths[-1], 1, 4, 2, 1))


def plain_step(recipe: PaperRecipe, device: torch.device) -> Callable[[int], Tensor]:
    """With stock layers and PyTorch's defaults, on a batch that is already on the device."""
    f, h = generators = nn.ModuleList(plain_generator(recipe) for _ in range(2)).to(device)
    d_y, d_x = discriminators = nn.ModuleList(plain_discriminator(recipe) for _ in range(2)).to(
        device
    )
    optimisers = [
        torch.optim.Adam(each.parameters(), 2e-4) for each in (generators, discriminators)
    ]
    x, y = torch.rand(2, SHOTS, 3, recipe.crop, recipe.crop, device=device) * 2 - 1

    def step(_: int) -> Tensor:
        fake_y, fake_x = f(x), h(y)
        discriminators.requires_grad_(False)
        loss = -F.softplus(d_y(fake_y)).mean() - F.softplus(d_x(fake_x)).mean()
        loss += recipe.cycle * (F.l1_loss(h(fake_y), x) + F.l1_loss(f(fake_x), y))
        loss += recipe.identity * (F.l1_loss(h(x), x) + F.l1_loss(f(y), y))
        loss.backward()
        discriminators.requires_grad_(True)
        for discriminator, real, fake in ((d_y, y, fake_y), (d_x, x, fake_x)):
            (
                F.softplus(-discriminator(real)) + F.softplus(discriminator(fake.detach()))
            ).mean().backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        return loss

    return step


def our_step(recipe: PaperRecipe, hardware: Hardware) -> Callable[[int], Tensor]:
    """The step that `learn` takes, with its cropping."""
    method = PaperMethod(recipe, hardware, recipe.size)
    side = method.reading_size
    support = np.random.default_rng(0).integers(256, size=(2, SHOTS, side, side, 3), dtype=np.uint8)
    learner = method.learner(tuple(support), None, 0, both=True, inner=False)
    return lambda index: learner.step(index, 0)["generators"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="auto")
    arguments = parser.parse_args()
    hardware, recipe = Hardware.choose(arguments.device, arguments.precision), PaperRecipe()
    steps = {
        "Eager float32": plain_step(recipe, hardware.device),
        f"tenshot, {hardware}": our_step(recipe, hardware),
    }
    warm, timed = (1, 1) if hardware.device.type == "cpu" else (8, 20)
    for step in steps.values():
        seconds_each(step, range(warm))
    rounds = [[seconds_each(step, range(timed)) for step in steps.values()] for _ in range(3)]
    seconds = [median(each) for each in zip(*rounds, strict=True)]
    print_table(
        ["Step", "Seconds", "Speed"],
        [
            [name, f"{s:.4g}", f"{seconds[0] / s:.2f}x"]
            for name, s in zip(steps, seconds, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
