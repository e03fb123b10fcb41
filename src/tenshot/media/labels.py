"""Reading labelled pictures: a folder for each class, or CelebA's attribute file."""

import csv
import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tenshot.errors import TenshotError
from tenshot.media.examples import listed
from tenshot.media.folders import find_pictures, subfolders
from tenshot.media.reading import read_header
from tenshot.media.values import Example, Location, Pictures
from tenshot.names import chosen

log = logging.getLogger(__name__)

_VALUES = {"1": True, "0": False, "-1": False, "1.0": True, "0.0": False, "-1.0": False}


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
    columns, rows = _read_attributes(table)
    names, tables = _selected(columns, labels), [table]
    if partition := _table(root, "list_eval_partition"):
        tables.append(partition)
        held_out = {" ".join(row[:-1]) for _, row in _rows(partition)[0] if row[-1] in ("1", "2")}
        rows = {name: values for name, values in rows.items() if name not in held_out}
        log.info("Leaving out the %d pictures that %s holds out.", len(held_out), partition)

    files = defaultdict(list)
    for path in find_pictures(root, quiet=True):
        parts = path.relative_to(root).parts
        for start in range(len(parts)):  # a name may be given with any of its folders
            files["/".join(parts[start:])].append(path)
    found = [name for name in rows if name in files]
    if not found:
        raise TenshotError(f"None of the training pictures in {table} is below {root}; add them.")
    if twice := next((files[name] for name in found if len(files[name]) > 1), None):
        raise TenshotError(f"{table} may mean {twice[0]} or {twice[1]}; move one away.")
    if len(found) < len(rows):
        log.warning("Using the %d of %d listed pictures that exist.", len(found), len(rows))

    present = np.array([rows[name] for name in found])[:, [columns.index(n) for n in names]]
    for name, count in zip(names, present.sum(0), strict=True):
        if count in (0, len(found)):
            raise TenshotError(
                f"{count} of the {len(found)} pictures have {name}, so it cannot be learned; "
                "leave it out with --labels."
            )
    paths = [files[name][0] for name in found]
    for path in paths:
        read_header(path)
    return LabelledPictures(paths, names, present, False, tuple(tables))


def _read_attributes(table: Path) -> tuple[list[str], dict[str, list[bool]]]:
    """An optional count, a line of names, then each file's name and its 1, 0 or -1 for each."""
    lines, delimited = _rows(table)
    counted = bool(lines) and len(lines[0][1]) == 1 and lines[0][1][0].isdigit()
    if len(lines) < 2 + counted:
        raise TenshotError(f"{table} lists no pictures; give a line of labels, then one a picture.")
    (top, header), *body = lines[counted:]
    columns = header[delimited:]  # a spreadsheet also names the column of files
    if not columns or "" in columns or len(set(columns)) < len(columns):
        raise TenshotError(
            f"Line {top} of {table} must hold a different name for each label; correct it."
        )
    rows: dict[str, list[bool]] = {}
    for number, row in body:
        words, values = row[: -len(columns)], row[-len(columns) :]
        if not words or (len(words) > 1 and (delimited or words[-1] in _VALUES)):
            raise TenshotError(
                f"Line {number} of {table} has {len(row) - 1} values after its file name, and "
                f"line {top} names {len(columns)} labels; correct one of them."
            )
        for column, value in zip(columns, values, strict=True):
            if value not in _VALUES:
                raise TenshotError(
                    f"Line {number} of {table} has {value!r} for {column}; write the file name "
                    "first, and then 1, 0 or -1 for each label."
                )
        name, present = " ".join(words).replace("\\", "/"), [_VALUES[value] for value in values]
        if rows.setdefault(name, present) != present:
            raise TenshotError(f"Line {number} of {table} gives {name} other labels; remove one.")
    return columns, rows


def _rows(table: Path) -> tuple[list[tuple[int, list[str]]], bool]:
    """The number and the cells of each line that has any, and whether it is a spreadsheet's."""
    try:
        text = table.read_text(encoding="utf-8-sig")
        lines, last = text.splitlines(), text.rstrip().rpartition("\n")[2]
        delimiter = max(",;\t", key=last.count)
        delimited = delimiter in last
        cells = csv.reader(lines, delimiter=delimiter) if delimited else map(str.split, lines)
        rows = [[cell.strip() for cell in row] for row in cells]
    except OSError as error:
        raise TenshotError(f"Cannot read {table}: {error.strerror}; check the path.") from error
    except (UnicodeError, csv.Error) as error:
        raise TenshotError(f"{table} is not a table in UTF-8 text; save it as one.") from error
    for row in rows:
        while row and not row[-1]:
            row.pop()
    return [(number, row) for number, row in enumerate(rows, start=1) if row], delimited


def _table(root: Path, stem: str) -> Path | None:
    found = (path for depth in ("", "*/") for path in sorted(root.glob(f"{depth}{stem}.*")))
    return next((path for path in found if path.suffix in (".txt", ".csv")), None)
