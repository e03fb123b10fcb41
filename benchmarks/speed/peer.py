"""The time of `translate`, beside CycleGAN's generator."""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
import torch
from torch import nn

from benchmarks.common.measure import Measured, print_table, tenshot
from benchmarks.speed.inputs import photo, photos
from tenshot import Model, load
from tenshot.hardware import Hardware
from tenshot.storage.model_file import describe
from tenshot.translators.contract import Translator
from tenshot.translators.cyclegan import CycleGan


class Residual(nn.Sequential):
    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + super().forward(features)


def cyclegan_generator() -> nn.Module:
    """The published 9-block network. Its speed does not depend on its weights."""

    def unit(inputs: int, outputs: int, kernel: int, stride: int = 1) -> list[nn.Module]:
        mode = "reflect" if stride == 1 else "zeros"
        convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, padding_mode=mode)
        return [convolution, nn.InstanceNorm2d(outputs), nn.ReLU(inplace=True)]

    layers = [*unit(3, 64, 7), *unit(64, 128, 3, 2), *unit(128, 256, 3, 2)]
    layers += [Residual(*unit(256, 256, 3), *unit(256, 256, 3)[:2]) for _ in range(9)]
    for width in (128, 64):
        layers += [nn.ConvTranspose2d(2 * width, width, 3, 2, 1, 1), *unit(width, width, 3)[1:]]
    return nn.Sequential(*layers, unit(64, 3, 7)[0], nn.Tanh()).requires_grad_(False)


def seconds(work: Callable[[], object], times: int) -> float:
    return median(repeat(work, number=1, repeat=times + 1)[1:])


def saved(translator: Translator, path: Path) -> Path:
    Model(describe(translator, None, None), translator, None, Hardware.choose()).save(path)
    return path


def translating(model: Path, inputs: Path) -> Measured:
    with tempfile.TemporaryDirectory() as output:
        return tenshot("translate", model, inputs, "-o", output)


def beside_cyclegan(learned: Path, root: Path) -> None:
    """The command's time includes its start-up, reading and writing; the peer's does not."""
    imported = saved(CycleGan(64, 9, False), root / "imported")
    peer, rows = cyclegan_generator(), []
    for name, path, side, count in [
        ("Learned", learned, 256, 1000),
        ("Learned", learned, 1024, 200),
        ("Imported CycleGAN", imported, 256, 150),
    ]:
        theirs = seconds(partial(peer, torch.randn(1, 3, side, side)), 9 if side == 256 else 1)
        call = seconds(partial(load(path).translate, np.asarray(photo(side, side))), 15)
        command = translating(path, photos(root, count, (side, side))).seconds / count
        ours = (f"{1000 * each:.0f} ({theirs / each:.1f}x)" for each in (call, command))
        rows.append([f"{name}, {side} px", f"{1000 * theirs:.0f}", *ours, count])
    header = ["ms a picture", "CycleGAN's generator", "`Model.translate`", "The command", "Files"]
    print_table(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a look of --mode free")
    with tempfile.TemporaryDirectory() as root:
        beside_cyclegan(parser.parse_args().model, Path(root))


if __name__ == "__main__":
    main()
