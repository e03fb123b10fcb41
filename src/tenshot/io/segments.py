"""The parts of JPEG and PNG files that hold metadata.

libvips would turn names into ASCII, and give a resolution to a picture that has none. So it writes
only the pixels, and these are put in front of them.
"""

import struct
import zlib
from pathlib import Path
from typing import Any

from PIL.PngImagePlugin import PngStream

from tenshot.io.colour_space import ColourSpace, profile_of
from tenshot.io.hdr import HdrSpace
from tenshot.io.metadata import PNG_TEXT, Metadata

_PNG_HEAD = 33  # the signature and IHDR
_METRE = 100 / 2.54  # in inches


def png_info(path: Path) -> dict[Any, Any]:
    """Pillow's `info`, also of what follows the pixels, and `cicp`. No pixel is decoded."""
    with path.open("rb") as file:
        file.seek(8)
        stream = PngStream(file)
        info = stream.im_info
        while file.peek(8):
            kind, start, length = stream.read()
            if kind == b"IEND":
                break
            if kind == b"cICP":
                info["cicp"] = tuple(file.read(2))
            elif kind in (b"tEXt", b"zTXt", b"iTXt", b"eXIf", b"pHYs", b"acTL"):
                stream.call(kind, start, length)
            file.seek(start + length + 4)
        return info | {"animated": (stream.im_n_frames or 1) > 1}


def png_head(head: bytes, metadata: Metadata, space: ColourSpace | None) -> bytes:
    """`head` is the beginning of a file of libvips', in which only pHYs follows IHDR."""
    chunks = []
    if isinstance(space, HdrSpace):
        chunks.append((b"cICP", bytes([space.primaries, space.transfer, 0, 1])))  # RGB, full range
    if profile := profile_of(space):
        chunks.append((b"iCCP", b"ICC\0\0" + zlib.compress(profile)))
    if dpi := metadata.dpi:
        chunks.append(
            (
                b"pHYs",
                struct.pack(">IIB", *(min(round(each * _METRE), 2**31 - 1) for each in dpi), 1),
            )
        )
    if metadata.text:
        chunks.append((b"eXIf", metadata.exif().removeprefix(b"Exif\0\0")))
    texts = {key: metadata.text.get(tag, "").encode() for key, tag in PNG_TEXT.items()}
    texts["XML:com.adobe.xmp"] = metadata.xmp()
    chunks += [(b"iTXt", key.encode() + bytes(5) + text) for key, text in texts.items() if text]
    packed = (
        struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data))
        for kind, data in chunks
    )
    rest = head[_PNG_HEAD:]
    return head[:_PNG_HEAD] + b"".join(packed) + (rest[21:] if rest[4:8] == b"pHYs" else rest)


def jpeg_head(head: bytes, metadata: Metadata) -> bytes:
    """`head` is the beginning of a file of libvips', which has a colour profile at most."""
    segments = []
    if (dpi := metadata.dpi) and all(1 <= each < 2**16 - 1 for each in dpi):
        segments.append((0xE0, b"JFIF\0\1\1\1" + struct.pack(">HHxx", *map(round, dpi))))
    if exif := metadata.exif():
        segments.append((0xE1, exif))
    if xmp := metadata.xmp():
        segments.append((0xE1, b"http://ns.adobe.com/xap/1.0/\0" + xmp))
    packed = (struct.pack(">BBH", 0xFF, kind, len(data) + 2) + data for kind, data in segments)
    return head[:2] + b"".join(packed) + head[2:]
