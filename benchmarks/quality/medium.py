"""Fits the shipped numbers that tell artworks from photos, and tries them on every task."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file

from benchmarks.common.episodes import data_folder, read_tensor
from benchmarks.common.measure import print_table
from tenshot.data.resize import resize
from tenshot.extractors.dino import DinoTokens
from tenshot.hardware import Hardware
from tenshot.methods.chance import colour_numbers
from tenshot.methods.medium import SHIPPED, Medium
from tenshot.training.ridge import ridge

EVERY = 3  # of the pool's pictures, one in so many


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["fit", "try"])
    part, data, hardware = parser.parse_args().part, data_folder(), Hardware.choose()
    hardware.place(dino := DinoTokens())

    def tokens(files: Sequence[Path]) -> torch.Tensor:
        squares = (resize(read_tensor(each, 256), 224) for each in files)
        return hardware.run(lambda batch: dino(batch).mean(1), squares)

    if part == "try":
        folders = sorted([*data.glob("tasks/*/train?"), *data.glob("large/*/train")])
        scores = (Medium.shipped().artistry(tokens(sorted(x.iterdir())[:10])) for x in folders)
        rows = [[x.relative_to(data), f"{y:.2f}"] for x, y in zip(folders, scores, strict=True)]
        print_table(["Folder", "From -1 for photos to 1 for artworks"], rows)
        return
    art = sorted((data / "pool" / "art").rglob("*.jpg"))[::EVERY]
    photos = sorted((data / "pool" / "photos").iterdir())[::EVERY]
    wanted = torch.cat([torch.ones(len(art), 1), -torch.ones(len(photos), 1)])
    weight, bias = ridge(tokens([*art, *photos]), wanted)
    samples = [read_tensor(each, 64) for each in photos]
    colours = torch.cat([each[0].flatten(1) for each in samples], dim=1)
    axes = 3**0.5 * torch.linalg.cholesky(colours.cov())  # six colours with the same moments
    six = colours.mean(1, keepdim=True) + torch.cat([axes, -axes], dim=1)
    medium = Medium(weight, bias, colour_numbers(samples[::6]), six[None, :, None])
    save_file({name: each.contiguous() for name, each in vars(medium).items()}, SHIPPED)


if __name__ == "__main__":
    main()
