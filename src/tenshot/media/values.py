"""The kinds of picture that Python callers hold: paths, PIL images, arrays and tensors."""

import io
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageCms, ImageOps
from torch import Tensor

from tenshot.errors import TenshotError
from tenshot.media.files import read_picture, resize_picture
from tenshot.media.folders import find_pictures
from tenshot.media.picture import Picture, Pixels, to_pixels, to_tensor

Location = str | os.PathLike[str]
PictureLike = Location | Image.Image | Pixels | Tensor
Pictures = Location | Sequence[PictureLike]


def listed(pictures: Pictures, name: str) -> list[PictureLike]:
    """The members of a folder or a sequence, with every location as a `Path`."""
    if isinstance(pictures, str | os.PathLike):
        return list(find_pictures(Path(pictures)))
    if len(pictures) == 0:
        raise TenshotError(f"{name} holds no pictures; give at least one.")
    return [Path(item) if isinstance(item, str | os.PathLike) else item for item in pictures]


def files_among(pictures: Sequence[PictureLike]) -> list[Path]:
    return [item for item in pictures if isinstance(item, Path)]


def as_picture(value: PictureLike, short_side: int | None = None) -> Picture:
    if isinstance(value, str | os.PathLike):
        return read_picture(Path(value), short_side)
    picture = Picture.from_bands(_bands(value))
    return resize_picture(picture, short_side) if short_side else picture


def like(original: PictureLike, picture: Picture) -> Image.Image | Pixels | Tensor:
    """`picture` as the kind of value that `original` is. A location gives a PIL image."""
    bands = picture.bands()
    if isinstance(original, Tensor):
        return torch.from_numpy(bands).permute(2, 0, 1).to(original.device, original.dtype)
    if isinstance(original, np.ndarray):
        return bands.astype(original.dtype, copy=False)
    if bands.dtype != np.uint8:  # PIL has no deeper colour mode
        bands = to_pixels(to_tensor(bands), np.dtype(np.uint8))
    return Image.fromarray(bands)


def _bands(value: object) -> Pixels:
    if isinstance(value, Image.Image):
        value = np.asarray(_as_displayed(value))
    elif isinstance(value, Tensor):
        tensor = value.detach().cpu()
        tensor = tensor.float() if tensor.is_floating_point() else tensor
        value = (tensor.permute(1, 2, 0) if tensor.ndim == 3 else tensor).numpy()
    if not isinstance(value, np.ndarray):
        raise TenshotError(
            f"A {type(value).__name__} is not a picture; give a path, PIL image, array or tensor."
        )
    bands = value[..., None] if value.ndim == 2 else value
    if bands.ndim != 3 or bands.shape[2] > 4 or bands.size == 0:
        raise TenshotError(
            "A picture has one to four channels; give an array as (H, W, C), a tensor as (C, H, W)."
        )
    if bands.dtype.kind == "f":
        if not (bands.min() >= -1e-3 and bands.max() <= 1 + 1e-3):
            raise TenshotError(
                f"The picture holds floats from {bands.min():g} to {bands.max():g}; "
                "scale them to 0..1."
            )
        return bands.astype(np.float32, copy=False)
    if bands.dtype not in (np.uint8, np.uint16):
        raise TenshotError(f"The picture holds {bands.dtype}; use uint8, uint16 or floats.")
    return bands


def _as_displayed(image: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode in ("I;16", "I", "F"):
        return image
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if (profile := image.info.get("icc_profile")) and image.mode in ("RGB", "RGBA", "CMYK"):
        srgb = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode)
        assert converted is not None
        return converted
    return image.convert(mode)
