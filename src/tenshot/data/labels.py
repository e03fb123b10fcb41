"""Reading labelled pictures: a folder for each class, or CelebA's attribute file."""

import logging
import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from tenshot.data.examples import listed
from tenshot.data.folders import find_pictures, subfolders
from tenshot.data.tables import read_table
from tenshot.data.values import Example, Location, Pictures
from tenshot.errors import TenshotError
from tenshot.io.reading import read_header
from tenshot.names import chosen

log = logging.getLogger(__name__)

_VALUES = {"1": True, "true": True, "0": False, "-1": False, "false": False}
_HELD_OUT = ("1", "2")  # CelebA's validation and test pictures


@dataclass(frozen=True)
class LabelledPictures:
    pictures: Sequence[Example]
    labels: tuple[str, ...]
    present: NDArray[np.bool_]  # (pictures, labels)
    exclusive: bool  # classes, of which each picture has one, rather than attributes
    tables: tuple[Path, ...] = ()  # the files that the labels were read from


def read_labelled(
    labelled: Location | Mapping[str, Pictures], labels: Sequence[str] | None
) -> LabelledPictures:
    """All of the classes or attributes, or those in `labels`."""
    if isinstance(labelled, Mapping):
        return _classes(labelled, labels)
    place = Path(labelled)
    if place.is_file():
        # In CelebA's own layout the file is in Anno, beside Img and Eval.
        folder = place.absolute().parent
        return _attributes(place, folder.parent if folder.name == "Anno" else place.parent, labels)
    if table := _table(place, "list_attr_celeba"):
        return _attributes(table, place, labels)
    return _classes(subfolders(place), labels)


def _selected(names: Collection[str], labels: Sequence[str] | None) -> tuple[str, ...]:
    selected = tuple(dict.fromkeys(chosen(label, names, "label") for label in labels or names))
    if odd := [name for name in selected if not name.isprintable()]:
        raise TenshotError(f"The label {odd[0]!a} has a character that cannot be typed; rename it.")
    return selected


def _classes(folders: Mapping[str, Pictures], labels: Sequence[str] | None) -> LabelledPictures:
    names = _selected(folders, labels)
    if len(names) < 2:
        raise TenshotError(
            f"Found {len(names)} of the two or more classes that training needs; give a folder "
            "with a subfolder for each class, or a file of attributes."
        )
    members = [listed(folders[name], name) for name in names]
    present = np.eye(len(names), dtype=bool).repeat(list(map(len, members)), axis=0)
    return LabelledPictures([each for group in members for each in group], names, present, True)


def _attributes(table: Path, root: Path, labels: Sequence[str] | None) -> LabelledPictures:
    (names, rows), tables = _read_attributes(table, labels), [table]
    files = _finder(root, table.parent)
    if partition := _table(root, "list_eval_partition"):
        tables.append(partition)
        marked = [row[:-1] for _, row in read_table(partition)[0] if _plain(row[-1]) in _HELD_OUT]
        held_out = {path for words in marked for path in files(_file_name(words))}
        rows = {name: values for name, values in rows.items() if held_out.isdisjoint(files(name))}
        log.info("Leaving out the %d pictures that %s holds out.", len(marked), partition)

    found = [name for name in rows if files(name)]
    if not found:
        raise TenshotError(f"None of the training pictures in {table} is below {root}; add them.")
    if twice := next((files(name) for name in found if len(files(name)) > 1), None):
        raise TenshotError(f"{table} may mean {twice[0]} or {twice[1]}; move one away.")
    if len(found) < len(rows):
        log.warning("Using the %d of %d listed pictures that exist.", len(found), len(rows))

    present = np.array([rows[name] for name in found])
    for name, count in zip(names, present.sum(0), strict=True):
        if count in (0, len(found)):
            raise TenshotError(
                f"{count} of the {len(found)} pictures have {name}, so it cannot be learned; "
                "leave it out with --labels."
            )
    paths = [files(name)[0] for name in found]
    for path in paths:
        read_header(path)
    return LabelledPictures(paths, names, present, False, tuple(tables))


def _finder(root: Path, start: Path) -> Callable[[str], list[Path]]:
    """The pictures below `root` that a name may mean: as a path from `start`, or a path's end."""
    whole, ends = {}, defaultdict(list)
    for path in find_pictures(root, quiet=True):
        whole[_file_name([str(path.absolute())])] = [path]
        parts = _file_name([str(path.relative_to(root))]).split("/")
        for first in range(len(parts)):
            ends["/".join(parts[first:])].append(path)
    start = start.absolute()
    return cache(lambda name: whole.get(_file_name([str(start / name)])) or ends.get(name, []))


def _file_name(words: Sequence[str]) -> str:
    """One spelling for ./a.jpg, .\\a.jpg and a.jpg, and for accents however they are encoded."""
    return normalize("NFC", posixpath.normpath(" ".join(words).replace("\\", "/")))


@lru_cache
def _plain(value: str) -> str:
    """TRUE is true; and 1.0, 1,0 and 1e+00 are 1."""
    try:
        return f"{float(value.replace(',', '.')):.17g}"
    except ValueError:
        return value.lower()


def _is_text(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and _plain(cell) not in _VALUES


def _read_attributes(
    table: Path, labels: Sequence[str] | None
) -> tuple[tuple[str, ...], dict[str, list[bool]]]:
    """An optional count, a line of names, then each file's name and its value for each."""
    lines, delimited = read_table(table)
    counted = bool(lines) and not any(lines[0][1][1:]) and lines[0][1][0].isdigit()
    if len(lines) < 2 + counted:
        raise TenshotError(f"{table} lists no pictures; give a line of labels, then one a picture.")
    (top, header), *body = lines[counted:]
    columns = header
    if delimited:  # it also names the column of files, which is the first to hold text
        files = next((at for at, cell in enumerate(body[0][1]) if _is_text(cell)), 0)
        for _, row in lines:
            row.insert(0, row.pop(files))
        columns = header[1:]
    if not columns or "" in columns or len(set(columns)) < len(columns):
        raise TenshotError(
            f"Line {top} of {table} must hold a different name for each label; correct it."
        )
    names = _selected(columns, labels)
    rows: dict[str, list[bool]] = {}
    for number, row in body:
        words = row[: -len(columns)]
        if not words or (len(words) > 1 and _plain(words[-1]) in _VALUES):
            raise TenshotError(
                f"Line {number} of {table} has {len(row) - 1} values after its file name, and "
                f"line {top} names {len(columns)} labels; correct one of them."
            )
        if not _is_text(name := _file_name(words)):
            raise TenshotError(f"Line {number} of {table} has no file name; give its labels one.")
        values = dict(zip(columns, row[-len(columns) :], strict=True))
        for label in names:
            if _plain(values[label]) not in _VALUES:
                raise TenshotError(
                    f"Line {number} of {table} has {values[label]!r} for {label}; write 1, 0, -1, "
                    "TRUE or FALSE, or leave that column out with --labels."
                )
        present = [_VALUES[_plain(values[label])] for label in names]
        if rows.setdefault(name, present) != present:
            raise TenshotError(f"Line {number} of {table} gives {name} other labels; remove one.")
    return names, rows


def _table(root: Path, stem: str) -> Path | None:
    found = (path for depth in ("", "*/") for path in sorted(root.glob(f"{depth}{stem}.*")))
    return next((path for path in found if path.suffix in (".txt", ".csv")), None)
