"""Whether a look learned at 256 px shows on a large photo, and whether the photo stays sharp.

Resizing here is Pillow's Lanczos filter, which tenshot does not use.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import tenshot
from benchmarks.common.episodes import Episode
from benchmarks.common.measure import print_table


def resized(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.LANCZOS))


def psnr(a: np.ndarray, b: np.ndarray) -> float:
    return 10 * np.log10(255**2 / np.mean((a.astype(np.float32) - b) ** 2))


def fine_energy(picture: np.ndarray, small: tuple[int, int]) -> float:
    """The mean square of what the learned scale cannot hold."""
    coarse = resized(resized(picture, small), picture.shape[1::-1])
    return float(np.mean((picture.astype(np.float32) - coarse) ** 2))


def colour_only_model() -> tenshot.Model:
    """Learned from photos, and from other photos that were given a warm, faded cast."""
    source, target = (Episode("monet2photo:BA", index).files()["source"] for index in (1, 2))
    photos = [np.asarray(Image.open(file).convert("RGB")) for file in target]
    graded = [(photo * [0.9, 0.8, 0.6] + [25, 20, 20]).astype(np.uint8) for photo in photos]
    return tenshot.learn(source, graded)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    parser.add_argument("models", type=Path, nargs="*", help="such as those that quality.py leaves")
    parser.add_argument("--out", type=Path, default=Path("runs/scale"))
    arguments = parser.parse_args()
    colour = arguments.out / "colour-only" / "model.safetensors"
    if not colour.exists():
        colour_only_model().save(colour)

    photo = np.asarray(ImageOps.exif_transpose(Image.open(arguments.photo)).convert("RGB"))
    rows = []
    for path in [*arguments.models, colour]:
        model = tenshot.load(path)
        small = tuple(
            round(side * model.card.size / min(photo.shape[:2])) for side in photo.shape[1::-1]
        )
        result, expected = model.translate(photo), model.translate(resized(photo, small))
        Image.fromarray(result).save(arguments.out / f"{path.parent.name}.jpg", quality=92)
        rows.append(
            [
                path.parent.name,
                f"{psnr(resized(result, small), expected):.1f}",
                f"{psnr(resized(photo, small), expected):.1f}",
                f"{fine_energy(result, small) / fine_energy(photo, small):.0%}",
            ]
        )
    print(f"{photo.shape[1]}x{photo.shape[0]}\n")
    print_table(["Model", "Agreement, dB", "Unchanged photo, dB", "Fine energy kept"], rows)


if __name__ == "__main__":
    main()
