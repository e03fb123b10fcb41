"""Writing picture files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pyvips
from imagecodecs import avif_encode
from PIL import Image

from tenshot.errors import TenshotError
from tenshot.io.colour_space import profile_of
from tenshot.io.formats import FORMATS, Format, Saving
from tenshot.io.hdr import HdrSpace
from tenshot.io.metadata import MAIN_TAGS, Metadata
from tenshot.io.page import Encoding, Page, Strips, is_large
from tenshot.io.picture import UINT8, Picture, Pixels, flattened
from tenshot.io.segments import jpeg_head, png_head
from tenshot.io.vips import from_bands, interpreted, open_image, reason, with_profile
from tenshot.outputs import replacing

if TYPE_CHECKING:
    from tenshot.io.tiff.stack import Stack

_QUALITIES = {"JPEG": 95, "WEBP": 95, "AVIF": 85}
_XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")  # its UUID, in files of MP4's kind


def write_picture(picture: Picture, path: Path) -> None:
    """`picture` is of a depth that the format holds."""
    bands = picture.bands
    encoding = replace(Encoding.of(bands.shape[2]), lossless=path.suffix.lower().startswith(".tif"))
    page = Page(Strips(iter([bands]), bands.shape, bands.dtype), encoding)
    with replacing(path) as partial:
        write_pages(iter([page]), 1, None, partial, path, Saving())


def write_pages(
    pages: Iterator[Page[Strips]],
    count: int,
    stack: Stack | None,
    partial: Path,
    path: Path,
    saving: Saving,
) -> None:
    """Write into `partial` the file that is to become `path`. `stack` is that of a TIFF input."""
    format = FORMATS[path.suffix.lower()]
    if saving.strip:
        pages = (replace(page, metadata=Metadata()) for page in pages)
    quality = saving.quality or _QUALITIES.get(format.name, 100)
    with _explained(path):
        if format.name == "TIFF":
            from tenshot.io.tiff.stack import Series, Stack  # most runs need not wait for these
            from tenshot.io.tiff.writing import write_tiff

            write_tiff(pages, stack or Stack("generic", (Series(),) * count), partial, saving)
        elif count > 1 or format.name in ("WEBP", "BMP"):
            _through_pillow(pages, partial, format, quality)
        elif format.name == "AVIF":
            _write_avif(next(pages), partial, quality)
        else:
            _through_vips(next(pages), partial, format, quality)


def encode_jpeg(picture: Picture) -> bytes:
    return bytes(from_bands(flattened(picture.bands)).jpegsave_buffer(Q=95, keep="none"))


def to_pil(bands: Pixels) -> Image.Image:
    return Image.fromarray(bands[..., 0] if bands.shape[2] == 1 else bands)


def _through_vips(page: Page[Strips], file: Path, format: Format, quality: int) -> None:
    samples, space = page.samples, page.encoding.space
    if format.name == "JPEG":
        shape = *samples.shape[:2], page.colour_count
        samples = Strips(map(flattened, samples.parts), shape, samples.dtype)
    with _as_image(samples) as image:
        if format.name == "JPEG":
            profile = profile_of(space)
            options = {"Q": quality, "keep": "icc" if profile else "none"}
            _save(
                with_profile(image, profile),
                file,
                ".jpg",
                options,
                lambda head: jpeg_head(head, page.metadata),
            )
        elif format.name == "PNG":
            options = {"compression": 2, "keep": "none"}
            _save(image, file, ".png", options, lambda head: png_head(head, page.metadata, space))
        else:
            _save(image, file, ".gif", {"keep": "none"})
        del image  # Windows removes no open file


@contextmanager
def _as_image(samples: Strips) -> Iterator[pyvips.Image]:
    """A large picture passes through a temporary file, and not memory."""
    if not is_large(samples.shape, samples.dtype):
        yield from_bands(samples.whole())
        return
    from tifffile import imwrite

    bands = samples.shape[2]
    with TemporaryDirectory() as folder:
        # A TIFF, since libvips would map a raw file into memory whole.
        imwrite(
            plain := Path(folder, "plain.tif"),
            (strip.tobytes() for strip in samples.parts),
            shape=samples.shape if bands > 1 else samples.shape[:2],
            dtype=samples.dtype,
            bigtiff=True,
            rowsperstrip=16,
            photometric="rgb" if bands > 2 else "minisblack",
            planarconfig="contig" if bands > 1 else None,
            extrasamples=None if bands % 2 else ["unassalpha"],
        )
        yield interpreted(open_image(plain, access="sequential"))


def _save(
    image: pyvips.Image,
    file: Path,
    suffix: str,
    options: dict[str, Any],
    head: Callable[[bytes], bytes] = bytes,
) -> None:
    """`head` rewrites the first block, which holds all that comes before the pixels."""
    failures: list[OSError] = []
    with file.open("wb") as opened:

        def write(block: bytes) -> int:
            try:
                opened.write(block if opened.tell() else head(bytes(block)))
            except OSError as error:  # which cannot be raised through libvips
                failures.append(error)
            return -1 if failures else len(block)

        target = pyvips.TargetCustom()
        target.on_write(write)
        try:
            image.write_to_target(target, suffix, **options)
        finally:
            if failures:
                raise failures[0]


def _write_avif(page: Page[Strips], file: Path, quality: int) -> None:
    bands, encoding, metadata = page.samples.whole(), page.encoding, page.metadata
    bits = 8 if bands.dtype == UINT8 else 10 if encoding.bits == 10 else 12
    # AVIF has no setting for its alpha alone, which must come back exactly.
    lossless, xmp = encoding.lossless or any(encoding.extras), metadata.xmp()
    if isinstance(space := encoding.space, HdrSpace):  # which libvips cannot tag
        content = avif_encode(
            bands >> 8 * bands.itemsize - bits,
            100 if lossless else min(quality, 99),
            speed=8,
            bitspersample=bits,
            primaries=space.primaries,
            transfer=space.transfer,
            matrix=0 if lossless else 9,
        )
        box = (24 + len(xmp)).to_bytes(4) + b"uuid" + _XMP_BOX + xmp
        file.write_bytes(bytes(content) + (box if xmp else b""))
        return
    across, down = metadata.dpi or (72, 72)  # EXIF's own default
    image = with_profile(from_bands(bands), profile_of(space)).copy(
        xres=across / 25.4, yres=down / 25.4
    )
    for tag, text in metadata.text.items():
        name = f"exif-ifd{0 if tag in MAIN_TAGS else 2}-{tag.name.replace('Subsec', 'SubSec')}"
        image.set_type(pyvips.GValue.gstr_type, name, text)
    if xmp:
        image.set_type(pyvips.GValue.blob_type, "xmp-data", xmp)
    keep = "all" if metadata.exif() else "icc"
    options = {"Q": quality, "effort": 1, "bitdepth": bits, "lossless": lossless, "keep": keep}
    image.write_to_target(pyvips.Target.new_to_file(os.fsencode(file)), ".avif", **options)


def _through_pillow(
    pages: Iterator[Page[Strips]], file: Path, format: Format, quality: int
) -> None:
    """One picture or an animation."""
    held = [(page, page.samples.whole()) for page in pages]
    first = held[0][0]
    frames = [to_pil(flattened(bands) if format.name == "BMP" else bands) for _, bands in held]
    if len({frame.size for frame in frames}) > 1:
        raise ValueError("its pages differ in size, which only TIFF holds")
    clear = any(page.encoding.extras and bands[..., -1].min() < 255 for page, bands in held)
    if len({frame.mode for frame in frames}) > 1:
        frames = [frame.convert("RGBA" if clear else "RGB") for frame in frames]
    metadata, lossless = first.metadata, first.encoding.lossless
    options: dict[str, Any] = {
        "BMP": {},
        "GIF": {"disposal": 2 if clear else 1},  # or a frame shows through the next one's holes
        "PNG": {"compress_level": 2},
        "WEBP": {"lossless": True, "quality": 25}
        if lossless
        else {"quality": quality},  # then, the effort
        "AVIF": {"quality": 100 if clear or lossless else quality, "speed": 8},
    }[format.name]
    described = {
        "icc_profile": profile_of(first.encoding.space),
        "exif": metadata.exif(),
        "xmp": metadata.xmp(),
        "dpi": metadata.dpi,
    }
    options |= {key: value for key, value in described.items() if value}
    if len(frames) > 1:
        if first.loops is not None or format.name != "GIF":  # a GIF with no count plays once
            options["loop"] = 1 if first.loops is None else first.loops
        times = [
            1000 if page.milliseconds is None else round(page.milliseconds) for page, _ in held
        ]
        options |= {"save_all": True, "append_images": frames[1:], "duration": times}
    frames[0].save(file, format.name, **options)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (pyvips.Error, ValueError, RuntimeError) as error:
        raise TenshotError(
            f"Cannot write {path} ({reason(error)}); make room on the disk, or try --format tif."
        ) from error
