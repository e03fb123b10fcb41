"""The pictures that are shipped: a few photos, and ten paintings."""

from pathlib import Path

from tenshot.io.picture import Pixels
from tenshot.io.reading import read_picture

_PHOTOS = Path(__file__).with_name("demo_photos")
PAINTINGS = Path(__file__).with_name("demo_paintings")
PHOTOS = sorted(_PHOTOS.glob("*.jpg"))
STAND_INS = [_PHOTOS / "mountains.jpg"]


def photo(name: str) -> Pixels:
    """One of the shipped photos, as (H, W, 3)."""
    return read_picture(_PHOTOS / f"{name}.jpg").rgb
