"""Georeferencing that lies beside a picture, in a world file and a .prj file."""

from pathlib import Path

from tenshot.errors import TenshotError
from tenshot.outputs import check_outputs, write_atomically


def copy_world_files(source: Path, result: Path, *, overwrite: bool) -> None:
    """A result has its input's size, so they hold for it as they are."""
    pairs = list(zip(_world_files(source), _world_files(result), strict=True))
    found = [pair for pair in pairs if pair[0].is_file()]
    if found and (projection := source.with_suffix(".prj")).is_file():
        found.append((projection, result.with_suffix(".prj")))
    for old, new in found:
        try:
            content = old.read_bytes()
            if new.is_file() and new.read_bytes() == content:
                continue
        except OSError as error:
            raise TenshotError(
                f"Cannot read {error.filename}: {error.strerror}; check the file."
            ) from error
        check_outputs([new], overwrite=overwrite, inputs=[old])
        write_atomically(new, content)


def _world_files(picture: Path) -> list[Path]:
    """For a.tif: a.tfw, a.tifw and a.wld. For a.TIF, in capitals."""
    suffix = picture.suffix or ".x"
    names = [f"{suffix[:2]}{suffix[-1]}w", f"{suffix}w", ".wld"]
    return [picture.with_suffix(name.upper() if suffix.isupper() else name) for name in names]
