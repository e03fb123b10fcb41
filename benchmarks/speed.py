"""Time and memory on small and large inputs, through the API and the command line."""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
import torch
from measure import print_table, tenshot
from PIL import Image
from skimage import data
from torch import nn

from tenshot import load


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


def photo(width: int, height: int) -> Image.Image:
    """With grain, so that a large file is as hard to decode as a camera's."""
    pixels = np.asarray(Image.fromarray(data.coffee()).resize((width, height)))
    grain = np.random.default_rng(0).integers(8, size=(height, width, 1), dtype=np.uint8)
    return Image.fromarray(pixels.clip(0, 247) + grain)


def folder_of(root: Path, count: int, width: int, height: int) -> Path:
    folder = root / f"{count}x{width}"
    if not folder.exists():
        folder.mkdir()
        photo(width, height).save(folder / "0.jpg", quality=92)
        for index in range(1, count):
            shutil.copyfile(folder / "0.jpg", folder / f"{index}.jpg")
    return folder


def seconds(work: Callable[[], object], times: int) -> float:
    return median(repeat(work, number=1, repeat=times + 1)[1:])


def through_the_api(model_file: Path) -> None:
    model, peer, rows = load(model_file), cyclegan_generator(), []
    for side, times in ((256, 9), (1024, 2)):
        ours = seconds(partial(model.translate, np.asarray(photo(side, side))), 15)
        theirs = seconds(partial(peer, torch.randn(1, 3, side, side)), times)
        rows.append([f"{side} px", f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x"])
    print_table(["Picture", "`Model.translate`, s", "CycleGAN's generator, s", "Ratio"], rows)


def through_the_command_line(model_file: Path, root: Path) -> None:
    one, many, large = (1, 256, 256), (2000, 256, 256), (10, 6000, 4000)
    commands = {"`--help`": ["--help"]}
    for name, pictures in {
        "one 256 px picture": one,
        "500 of them": (500, 256, 256),
        "one 24 MP photo": (1, 6000, 4000),
    }.items():
        arguments = model_file, folder_of(root, *pictures), "-o", root / "out", "--overwrite"
        commands[f"`translate`, {name}"] = ["translate", *arguments]
    for name, pictures, options in [
        ("one picture a side", one, []),
        ("2,000 a side, `--both`", many, ["--both"]),
        ("ten 24 MP photos a side", large, []),
        ("the same, `--size 4000`", large, ["--size", 4000]),
    ]:
        sides = [folder_of(root, *pictures)] * 2
        arguments = *sides, "-o", root / "model", "--overwrite", "--time", 30, *options
        commands[f"`learn --time 30`, {name}"] = ["learn", *arguments]
    rows = []
    for name, command in commands.items():
        measured = tenshot(*command)
        rows.append([name, f"{measured.seconds:.2f}", f"{measured.peak_gigabytes:.2f}"])
    print_table(["Command", "Seconds", "Peak GB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="such as the demo's")
    model_file = parser.parse_args().model
    with tempfile.TemporaryDirectory() as root:
        through_the_command_line(model_file, Path(root))
    print()
    through_the_api(model_file)


if __name__ == "__main__":
    main()
