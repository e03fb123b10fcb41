"""Reading a table of text: a spreadsheet's, or one with spaces between its cells."""

import csv
import re
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from tenshot.errors import TenshotError

Rows = list[tuple[int, list[str]]]  # the number and the cells of each line that has any

_DECLARATION = re.compile(r'"?sep=(.)', re.IGNORECASE)  # Excel's, on the first line
_INDEX_NAME = re.compile(r"|Unnamed: [\d.]+|index|level_\d+")  # as pandas calls one


def read_table(table: Path) -> tuple[Rows, bool]:
    """The rows, and whether the table is a spreadsheet's.

    If so, they are equally long, and columns that are empty or only number them are left out.
    """
    import chardet

    try:
        content = table.read_bytes()
        found = chardet.detect(
            content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1
        )
        lines = content.decode(found["encoding"] or "utf-8").splitlines()
        if lines and (declared := _DECLARATION.match(lines[0])):
            delimiter, lines[0] = declared[1].strip(" "), ""
        else:
            delimiter = _delimiter(lines)
        cells = (
            csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            if delimiter
            else map(str.split, lines)
        )
        rows = [[cell.strip() for cell in row] for row in cells]
    except OSError as error:
        raise TenshotError(f"Cannot read {table}: {error.strerror}; check the path.") from error
    except (ValueError, csv.Error) as error:
        raise TenshotError(f"{table} is not a table in text; save it as CSV UTF-8.") from error
    numbered = [(number, row) for number, row in enumerate(rows, start=1) if any(row)]
    if not delimiter:
        return numbered, False
    columns = [each for each in zip_longest(*(r for _, r in numbered), fillvalue="") if any(each)]
    while len(columns) > 2 and _is_index(columns[0]):
        del columns[0]
    return [(number, row) for (number, _), *row in zip(numbered, *columns, strict=True)], True


def _delimiter(lines: list[str]) -> str:
    """That of the header and the first row, past any count or empty line. Nothing for spaces."""
    worded = [line for line in lines[:100] if any(map(str.isalpha, line))]
    for sample in (worded[:2], worded[:1]):  # the header alone, if the row has another length
        with suppress(csv.Error):
            return csv.Sniffer().sniff("\n".join(sample), ",;\t").delimiter
    return ""


def _is_index(column: tuple[str, ...]) -> bool:
    """Whole numbers under an index's name; or under any, if they are more than a label's."""
    name, *cells = column
    numbers = all(cell.isdecimal() for cell in cells)
    return numbers and bool(_INDEX_NAME.fullmatch(name) or set(cells) - {"0", "1"})
