"""Which kinds of file are read and written, and what each can hold."""

from dataclasses import dataclass

from tenshot.media.picture import FLOAT, UINT8, UINT16, Depth


@dataclass(frozen=True)
class Header:
    """What a file says without being decoded."""

    width: int
    height: int
    depth: Depth
    alpha: bool
    pages: int = 1  # or frames


@dataclass(frozen=True)
class Saving:
    """What the user chose about the files that are written."""

    quality: int | None = None  # of lossy compression, from 1 to 100; None for the format's default
    strip: bool = False  # keep no metadata but what is needed to show the result right


@dataclass(frozen=True)
class Format:
    name: str  # as Pillow calls it
    depths: tuple[Depth, ...]  # from narrow to wide
    longest_side: int = 2**31
    paged: bool = True


_JPEG = Format("JPEG", (UINT8,), 65500, paged=False)
_TIFF = Format("TIFF", (UINT8, UINT16, FLOAT))
FORMATS = {
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".jfif": _JPEG,
    ".png": Format("PNG", (UINT8, UINT16)),
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".webp": Format("WEBP", (UINT8,), 16383),
    ".avif": Format("AVIF", (UINT8, UINT16), 16384),
    ".gif": Format("GIF", (UINT8,), 65535),
    ".bmp": Format("BMP", (UINT8,), paged=False),
}
PICTURES_READ = (*FORMATS, ".heic", ".heif", ".hif")

# Suffix: FFmpeg's name for the container
CONTAINERS = {
    ".mp4": "mp4",
    ".m4v": "mp4",
    ".mov": "mov",
    ".mkv": "matroska",
    ".webm": "webm",
    ".avi": "avi",
}
VIDEOS_READ = (*CONTAINERS, ".mts", ".m2ts", ".mpg", ".mpeg", ".wmv", ".3gp")


def depth_in(suffix: str, header: Header) -> Depth:
    """The picture's own depth, or else the deepest that the format holds."""
    format = FORMATS[suffix.lower()]
    depths = format.depths if header.pages == 1 or format is _TIFF else (UINT8,)
    return header.depth if header.depth in depths else depths[-1]


def shortcoming(suffix: str, header: Header) -> str | None:
    """Why a format cannot hold this file, if it cannot."""
    format = FORMATS[suffix.lower()]
    if max(header.width, header.height) > format.longest_side:
        return f"{format.name} holds at most {format.longest_side} pixels a side"
    if header.pages > 1 and not format.paged:
        return f"{format.name} holds only one page"
    if header.pages > 1 and depth_in(suffix, header) != header.depth:
        return f"{format.name} holds several pages only in 8 bits"
    return None
