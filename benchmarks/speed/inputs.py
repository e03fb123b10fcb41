"""Inputs for timing, made from the shipped pictures. Each is made once, and kept."""

import shutil
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np
import pyvips
from PIL import Image, ImageFilter, ImageOps

from benchmarks.common.grades import graded
from tenshot.data import demo_pictures

Edit = Callable[[Image.Image], Image.Image]

_DIFFERENT = 20  # further files of a folder are copies


def photo(width: int, height: int, seed: int = 0) -> Image.Image:
    """A part of a shipped photo, with grain, so that it is as hard to decode as a camera's."""
    random, names = (
        np.random.default_rng(seed),
        ("coffee", "mountains", "astronaut", "cat", "rocket"),
    )
    whole = Image.fromarray(demo_pictures.photo(names[seed % len(names)]))
    part = ImageOps.fit(whole, (width, height), bleed=seed and random.uniform(0, 0.2))
    grain = random.integers(8, size=(height, width, 1), dtype=np.uint8)
    return Image.fromarray(np.asarray(part).clip(0, 247) + grain)


def plain(picture: Image.Image) -> Image.Image:
    return picture


def grade(picture: Image.Image) -> Image.Image:
    colours = np.indices((33, 33, 33))[::-1].reshape(3, -1).T * 255 / 32
    table = (graded(colours[None], 0) / np.float32(255)).ravel()
    return picture.filter(ImageFilter.Color3DLUT(33, table))


def sharpened(picture: Image.Image) -> Image.Image:
    return picture.filter(ImageFilter.UnsharpMask(2, 300, 0))


def noisy(picture: Image.Image) -> Image.Image:
    noise = np.random.default_rng(picture.getpixel((0, 0))).normal(0, 12, (*picture.size[::-1], 3))
    return Image.fromarray((np.asarray(picture) + noise).clip(0, 255).astype(np.uint8))


def _made(path: Path, make: Callable[[Path], object]) -> Path:
    if not path.exists():
        partial = path.with_name(f"partial-{path.name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(partial, ignore_errors=True)
        make(partial)
        partial.rename(path)
    return path


def photos(
    root: Path, count: int, size: tuple[int, int], edit: Edit = plain, seed: int = 0
) -> Path:
    def make(folder: Path) -> None:
        folder.mkdir()
        for index in range(count):
            if index < _DIFFERENT:
                edit(photo(*size, seed + index)).save(folder / f"{index}.jpg", quality=95)
            else:
                shutil.copyfile(folder / f"{index % _DIFFERENT}.jpg", folder / f"{index}.jpg")

    return _made(root / f"{count}-{size[0]}-{edit.__name__}-{seed}", make)


def paintings(root: Path, side: int) -> Path:
    def make(folder: Path) -> None:
        folder.mkdir()
        for file in demo_pictures.PAINTINGS.glob("*.jpg"):
            ImageOps.fit(Image.open(file), (side, side)).save(folder / file.name, quality=95)

    return _made(root / f"paintings-{side}", make)


def classes(root: Path, count: int, size: tuple[int, int]) -> Path:
    """Two labelled folders, `plain` and `grade`."""

    def make(folder: Path) -> None:
        for edit in (plain, grade):
            shutil.copytree(photos(root, count, size, edit), folder / edit.__name__)

    return _made(root / f"classes-{count}-{size[0]}", make)


def video(root: Path, frames: int, *, moving: bool) -> Path:
    """A slow pan across a photo, in 1080p. With `moving`, another picture crosses it."""

    def make(path: Path) -> None:
        scene, thing = np.asarray(photo(1920 + frames, 1080)), np.asarray(photo(300, 300, 3))
        with av.open(path, "w") as file:
            stream = file.add_stream("libx264", 30, {"preset": "veryfast"}, width=1920, height=1080)
            for index in range(frames):
                pixels, left = scene[:, index : index + 1920].copy(), 8 * index % 1600
                if moving:
                    pixels[400:700, left : left + 300] = thing
                file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            file.mux(stream.encode())

    return _made(root / f"{frames}-{'moving' if moving else 'pan'}.mp4", make)


def slide(root: Path, across: int, down: int) -> Path:
    """So many photos of 2 MP, side by side in a JPEG."""

    def make(path: Path) -> None:
        tile = pyvips.Image.new_from_array(np.asarray(photo(2000, 1000)), interpretation="srgb")
        tile.replicate(across, down).jpegsave(str(path), Q=90)

    return _made(root / f"{across}x{down}.jpg", make)
