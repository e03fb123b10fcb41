"""`translate`: files and folders in, files out."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from tenshot.api.model import Model, check_strength, load
from tenshot.errors import TenshotError
from tenshot.inference.labels import To, label_for
from tenshot.media.files import SUFFIXES, read_picture, write_picture
from tenshot.media.folders import find_pictures
from tenshot.media.values import Location
from tenshot.outputs import check_outputs
from tenshot.progress import Progress, Watcher


@dataclass(frozen=True)
class Translated:
    """The files written, and the reason for each input that failed."""

    written: list[Path]
    failed: dict[Path, str]


def translate(
    model: Model | Location,
    inputs: Location | Sequence[Location],
    output: Location,
    *,
    to: To = None,
    reverse: bool = False,
    strength: float = 1.0,
    format: str | None = None,
    labels: str | Sequence[str] | None = None,
    discriminator: Location | None = None,
    overwrite: bool = False,
    device: str = "auto",
    precision: str = "auto",
    on_progress: Watcher | None = None,
) -> Translated:
    """Translate files and folders into the folder `output`, keeping names, sizes and formats.

    For one input file, `output` may be a file name. A picture that cannot be read is listed in the
    result, and the rest are done. `labels`, `discriminator`, `device` and `precision` go to `load`,
    for a model given by its path.
    """
    check_strength(strength)
    places = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    jobs = _jobs([Path(place) for place in places], Path(output), _suffix(format))
    protected = list(jobs.values())
    if not isinstance(model, Model):
        protected += [Path(each) for each in (model, discriminator) if each is not None]
        model = load(
            model, labels=labels, discriminator=discriminator, device=device, precision=precision
        )
    label_for(model.translator(reverse), to)
    check_outputs(jobs, overwrite=overwrite, inputs=protected)

    result, began = Translated([], {}), monotonic()
    # One at a time, so that no picture's result can depend on another's.
    for done, (destination, path) in enumerate(jobs.items(), start=1):
        try:
            picture = model.translate_picture(read_picture(path), reverse, strength, to)
            write_picture(picture, destination)
            result.written.append(destination)
        except TenshotError as error:
            result.failed[path] = str(error) if str(path) in str(error) else f"{path}: {error}"
        if on_progress:
            left = (monotonic() - began) / done * (len(jobs) - done)
            on_progress(Progress(done, done / len(jobs), left))
    return result


def _suffix(format: str | None) -> str | None:
    if format is None:
        return None
    suffix = "." + format.lower().removeprefix(".")
    if suffix not in SUFFIXES:
        raise TenshotError(f"Unknown format {format!r}; use one of {', '.join(SUFFIXES)}.")
    return suffix


def _jobs(places: list[Path], output: Path, suffix: str | None) -> dict[Path, Path]:
    """The input for each output."""
    if output.suffix.lower() in SUFFIXES and not output.is_dir():
        if len(places) != 1 or places[0].is_dir():
            raise TenshotError(f"{output} names one file; give a folder for several pictures.")
        if suffix not in (None, output.suffix.lower()):
            raise TenshotError(f"{output} is not a {suffix} file; rename it or drop --format.")
        return {output: find_pictures(places[0])[0]}
    jobs: dict[Path, Path] = {}
    claimed: dict[str, Path] = {}
    for path, name in _named(places, output):
        # A file named directly may be in a format that can be read but not written.
        if not suffix and path.suffix.lower() not in SUFFIXES:
            name = name.with_name(name.name + ".png")
        destination = output / (name.with_suffix(suffix) if suffix else name)
        # Case is ignored, as it is by the file systems of Windows and macOS.
        if (other := claimed.setdefault(str(destination).casefold(), path)) != path:
            raise TenshotError(f"{other} and {path} would both become {destination}; rename one.")
        jobs[destination] = path
    return jobs


def _named(places: list[Path], output: Path) -> Iterator[tuple[Path, Path]]:
    """Each picture, with its name below the output folder."""
    several = sum(place.is_dir() for place in places) > 1
    for place in places:
        for path in find_pictures(place, skip=output):
            if path == place:
                yield path, Path(path.name)
            else:
                yield path, Path(place.resolve().name if several else "", path.relative_to(place))
