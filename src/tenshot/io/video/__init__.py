"""Video, through PyAV. This module can be imported without the `video` extra; the others cannot."""

from pathlib import Path

from tenshot.extras import require_extra
from tenshot.io.formats import VIDEOS_READ, Header
from tenshot.io.picture import Pixels


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEOS_READ


def read_header(path: Path) -> Header:
    """Of the upright frames. A video that ends early, or has transparency, is refused."""
    require_extra("video", path)
    from tenshot.io.video.probing import probe

    video = probe(path)
    return Header(*video.upright_size, video.colours.depth, False, len(video.times))


def read_frame(path: Path, index: int) -> Pixels:
    """Upright, deinterlaced sRGB."""
    require_extra("video", path)
    from tenshot.io.video.decoding import frame_at
    from tenshot.io.video.probing import probe

    video = probe(path)
    pixels, space = video.upright(frame_at(video, index)), video.colours.space
    return space.to_srgb(pixels) if space else pixels
