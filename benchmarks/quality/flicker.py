"""How much a translated video flickers on a slow pan, and on a still scene with sensor noise.

Flicker is the mean change from one frame to the next, in levels of 255. On the pan it is also given
after the camera's known movement is undone, which leaves only what shimmers or swims.
"""

import argparse
import tempfile
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

import tenshot
from benchmarks.common.measure import print_table

FRAMES, WIDTH, HEIGHT = 40, 960, 540


def filmed(photo: Image.Image, speed: int, path: Path) -> Path:
    scene = np.asarray(ImageOps.fit(photo, (WIDTH + speed * FRAMES, HEIGHT)))
    random = np.random.default_rng(0)
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", 30, {"crf": "18"}, width=WIDTH, height=HEIGHT)
        for index in range(FRAMES):
            view = scene[:, speed * index :][:, :WIDTH] + random.normal(0, 2, (HEIGHT, WIDTH, 1))
            pixels = view.round().clip(0, 255).astype(np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
    return path


def frames_of(path: Path) -> np.ndarray:
    with av.open(path) as file:
        return np.array([frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)])


def flicker(frames: np.ndarray, shift: int) -> float:
    before, after = frames[:-1, :, shift:], frames[1:, :, : WIDTH - shift]
    return float(np.abs(after.astype(np.int16) - before).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    arguments = parser.parse_args()
    photo, rows = ImageOps.exif_transpose(Image.open(arguments.photo)).convert("RGB"), []
    with tempfile.TemporaryDirectory() as root:
        videos = {speed: filmed(photo, speed, Path(root, f"{speed}.mp4")) for speed in (1, 0)}
        for path in arguments.models:
            model, cells = tenshot.load(path), []
            for speed, video in videos.items():
                (result,) = tenshot.translate(
                    model, video, Path(root, "out"), overwrite=True
                ).written
                given, made = frames_of(video), frames_of(result)
                for shift in sorted({0, speed}):
                    theirs, ours = flicker(given, shift), flicker(made, shift)
                    cells.append(f"{ours:.2f} / {theirs:.2f} = {ours / theirs:.2f}")
            rows.append([path.parent.name, *cells])
    print_table(["Result / input", "Pan", "Pan, movement undone", "Still"], rows)


if __name__ == "__main__":
    main()
