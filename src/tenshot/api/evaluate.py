"""`evaluate`: how good a folder of translations is."""

import logging
from pathlib import Path

from tenshot.data.folders import find_pictures
from tenshot.data.values import Location
from tenshot.errors import TenshotError
from tenshot.evaluation.compare import Case, File, compare, with_range
from tenshot.evaluation.report import render_report
from tenshot.evaluation.scores import Evaluation
from tenshot.hardware import Hardware
from tenshot.io.reading import read_header
from tenshot.networks.colour_map import ColourMap
from tenshot.outputs import check_outputs, write_atomically
from tenshot.progress import Watcher

log = logging.getLogger(__name__)


def evaluate(
    outputs: Location,
    *,
    source: Location,
    target: Location,
    support: tuple[Location, Location] | None = None,
    paired: bool = False,
    report: Location | None = None,
    overwrite: bool = False,
    device: str = "auto",
    precision: str = "auto",
    on_progress: Watcher | None = None,
) -> Evaluation:
    """Score the translations of `source` against real `target` pictures.

    Each output is matched to the source picture with its stem. `support` is the two example
    folders, for the colour baseline. `paired` says that equal stems in `source` and `target` are
    true pairs. The extractors run in float32 by default, so figures compare across machines.
    """
    hardware = Hardware.choose(device, "float32" if precision == "auto" else precision)
    cases = _cases(Path(outputs), Path(source), Path(target) if paired else None)
    real = with_range(find_pictures(Path(target)))
    for folder, count in ((outputs, len(cases)), (target, len(real))):
        if count < 2:
            raise TenshotError(f"{folder} holds one picture; FID and KID need two or more.")
    examples = [with_range(find_pictures(Path(folder))) for folder in support or ()]
    inputs = [file.path for case in cases for file in (case.source, case.output)]
    inputs += [file.path for files in (real, *examples) for file in files]
    check_outputs([Path(report)] if report else [], overwrite=overwrite, inputs=inputs)
    for path in inputs:
        read_header(path)

    colour_map = None
    if examples:
        colour_map = ColourMap.fit(*((file.read(256) for file in files) for files in examples))
    evaluation = compare(cases, real, colour_map, hardware, on_progress)
    if report:
        page = render_report(evaluation, cases, colour_map)
        write_atomically(Path(report), page.encode(errors="replace"))
    return evaluation


def _cases(outputs: Path, source: Path, truths: Path | None) -> list[Case]:
    translated, sources = _by_stem(outputs), _by_stem(source, skip=outputs)
    true = _by_stem(truths) if truths else {}
    for name, file in translated.items():
        for folder, stems, remedy in (
            (source, sources, "check --source"),
            (truths, true, "drop --paired"),
        ):
            if folder and name not in stems:
                raise TenshotError(
                    f"{file.path} has no picture with its stem in {folder}; {remedy}."
                )
    if missing := len(sources) - len(translated):
        log.warning("Leaving out %d pictures of %s that have no output.", missing, source)
    return [Case(name, sources[name], file, true.get(name)) for name, file in translated.items()]


def _by_stem(folder: Path, skip: Path | None = None) -> dict[str, File]:
    found: dict[str, Path] = {}
    for path in find_pictures(folder, skip=skip):
        name = (path.parent.relative_to(folder) / path.stem).as_posix() if path != folder else ""
        if found.setdefault(name, path) != path:
            raise TenshotError(f"{found[name]} and {path} share a stem; rename or remove one.")
    return dict(zip(found, with_range(list(found.values())), strict=True))
