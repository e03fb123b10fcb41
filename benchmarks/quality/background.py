"""How much the episodes that `suite.py` ran changed outside their horses or apples.

The masks owe nothing to the recipe: DETR finds the objects, and GrabCut cuts each out of its box.
Needs the `masks` extra.
"""

import argparse
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image

from benchmarks.common.measure import print_table

OBJECTS = {"horse2zebra-AB": "horse", "apple2orange-AB": "apple"}


@cache
def detector():
    from transformers import pipeline  # of the masks extra, which the tests do not install

    plain = {"use_kernels": False}  # which would be code from the hub
    return pipeline("object-detection", "facebook/detr-resnet-50", device="cpu", model_kwargs=plain)


def object_mask(picture: Image.Image, label: str) -> np.ndarray:
    import cv2

    pixels, mask = np.array(picture), np.zeros(picture.size[::-1], bool)
    for found in detector()(picture, threshold=0.7):
        if found["label"] == label:
            # GrabCut needs some background, so a box stops short of the frame.
            limits = 2 * [side - 1 for side in picture.size]
            corners = [found["box"][key] for key in ("xmin", "ymin", "xmax", "ymax")]
            left, top, right, bottom = np.clip(corners, 1, limits).tolist()
            box = left, top, max(2, right - left), max(2, bottom - top)
            cv2.setRNGSeed(0)
            kinds, *_ = cv2.grabCut(pixels, None, box, None, None, 3, cv2.GC_INIT_WITH_RECT)
            mask |= np.isin(kinds, (cv2.GC_FGD, cv2.GC_PR_FGD))
    return mask


def changes(folder: Path, label: str, masks: Path) -> list[tuple[float, float]]:
    """Outside and inside the mask, in levels of 255, for each picture in which one was found."""
    found = []
    for path in sorted((folder / "inputs").iterdir()):
        picture, kept = Image.open(path).convert("RGB"), masks / label / f"{path.stem}.png"
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(object_mask(picture, label)).save(kept)
        if (mask := np.array(Image.open(kept))).any():
            result = np.array(Image.open(folder / "outputs" / kept.name), float)
            change = np.abs(result - np.array(picture))
            found.append((change[~mask].mean(), change[mask].mean()))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/quality"))
    parser.add_argument("--masks", type=Path, default=Path("runs/masks"))
    arguments = parser.parse_args()
    rows = []
    for direction, label in OBJECTS.items():
        for result in sorted(arguments.out.glob(f"{direction}-*/result.json")):
            found = changes(result.parent, label, arguments.masks)
            means = (f"{fmean(each):.1f}" for each in zip(*found, strict=True))
            rows.append([result.parent.name, len(found), *means])
    print_table(["Episode", "Pictures with a mask", "Change outside it", "Inside"], rows)


if __name__ == "__main__":
    main()
