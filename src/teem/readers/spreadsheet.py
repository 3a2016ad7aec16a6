"""Tables of text, as spreadsheets in any country save them."""

import csv
import functools
import io
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np

from teem.errors import TeemError
from teem.readers.text import decoded

MOST_BYTES = 500_000_000
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "inf", "-inf"}

_DELIMITERS = [",", ";", "\t", "|", " "]
# The header is looked for among this many lines, since titles and notes may come first.
_LINES_BEFORE_HEADER = 30
_LONGEST_HEADING = 200
_SAMPLE_CHARACTERS = 2000
_SUMMARIES = {"total", "totals", "grand_total", "sum", "mean", "average"}
_UNIT = re.compile(r"\s*[(\[].*?[)\]]\s*$")
_SPACES = re.compile(r"[\s\u00a0\u202f']")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")


class Sheet(NamedTuple):
    """A table's headings and rows. A column is known by its place, counting from 0."""

    path: Path
    headings: list[str]
    rows: list[list[str]]
    lines: list[int]
    """Each row's line in the file."""
    above: list[list[str]]
    """The rows before the header."""

    def cells(self, column: int) -> list[str]:
        return [row[column].strip() if column < len(row) else "" for row in self.rows]

    def numbers(self, column: int, *, is_whole: bool = False) -> np.ndarray:
        """A column's numbers, with NaN where a cell is missing."""
        cells = self.cells(column)
        try:
            numbers = np.array([cell or "nan" for cell in cells], np.float64)
            numbers[np.isinf(numbers)] = np.nan
            if not is_whole or not (numbers % 1 > 0).any():
                return numbers
        except ValueError:
            pass
        cells = [_SPACES.sub("", cell).replace("−", "-") for cell in cells]
        # Whichever mark comes last in a cell that isn't just groups of three is the decimal one.
        marks = {
            max(".,", key=cell.rfind)
            for cell in cells
            if re.search("[.,]", cell) and not _GROUPED.fullmatch(cell)
        }
        doubtful = next((row for row, cell in enumerate(cells) if "," in cell), None)
        if len(marks) > 1 or (not marks and doubtful is not None and not is_whole):
            self.refuse(
                doubtful or 0,
                column,
                "could have a decimal comma or a thousands mark; use one decimal mark, and no other",
            )
        decimal = marks.pop() if marks else "" if is_whole else "."
        grouping = {ord(mark): None for mark in ".," if mark != decimal} | (
            {ord(decimal): "."} if decimal else {}
        )
        numbers = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                numbers[row] = math.nan if cell.lower() in MISSING else float(cell.translate(grouping))
            except ValueError:
                self.refuse(row, column, "is not a number; mend it, or leave the cell empty")
        return np.where(np.isinf(numbers), np.nan, numbers)

    def refuse(self, row: int, column: int, fault: str) -> NoReturn:
        heading, cell = self.headings[column], self.cells(column)[row]
        raise TeemError(f"{self.path}, line {self.lines[row]}: {heading:.80} {cell!r:.80} {fault}")


def plain_heading(heading: str) -> str:
    """A heading in lower case, with underscores, and without a unit in brackets."""
    return re.sub(r"[\W_]+", "_", _UNIT.sub("", heading[:_LONGEST_HEADING]).lower()).strip("_")


def read_sheet(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Sheet:
    """Read a table. `is_header` is asked about each early line's cells, and `wanted` says what it seeks."""
    from clevercsv import Detector  # on use, since it is slow to import

    lines, start = io.StringIO(_text(path), newline=None), []
    for line in itertools.islice(lines, _LINES_BEFORE_HEADER):
        start.append(line)
        # The header alone tells the dialect, since titles, notes and decimal commas in other lines mislead.
        dialect = Detector().detect(line.strip()[:_SAMPLE_CHARACTERS].replace("\0", ""), _DELIMITERS)
        if dialect and dialect.delimiter:
            # Lines are read one at a time, so that a stray quote in a title swallows nothing.
            *above, header = (
                next(_rows(path, [each], dialect.delimiter, number))[1] for number, each in enumerate(start)
            )
            if is_header(header):
                return _sheet(path, header, above, _rows(path, lines, dialect.delimiter, len(start)))
    raise TeemError(
        f"{path}: none of its first {_LINES_BEFORE_HEADER} lines is a header with {wanted}; "
        f"its first line is {''.join(start[:1]).strip()!r:.200}"
    )


def _rows(path: Path, lines: Iterable[str], delimiter: str, before: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows with their line numbers, given that `before` lines have been read."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield before + reader.line_num, row
    except csv.Error as error:
        raise TeemError(f"{path}, line {before + reader.line_num}: {error}; save it again as CSV") from None


def _sheet(
    path: Path, header: list[str], above: list[list[str]], rows: Iterable[tuple[int, list[str]]]
) -> Sheet:
    sheet = Sheet(path, [heading.strip() for heading in header], [], [], above)
    names = [*map(plain_heading, header)]
    plain = functools.lru_cache(plain_heading)
    for number, row in rows:
        if any(cell.strip() for cell in row[len(names) :]):
            raise TeemError(
                f"{path}, line {number}: has more cells than the header; "
                "with decimal commas, save it with semicolons"
            )
        word = plain(row[0]) if row and row[0][:1].isalpha() else None
        is_header = word == names[0] and [*map(plain, row)] == names
        # Blank lines and notes have one cell at the most.
        filled = sum(map(bool, row))
        may_be_units = not sheet.rows and filled and len(row) > 1 and not re.search(r"\d", "".join(row))
        if (filled > 1 or may_be_units) and word not in _SUMMARIES and not is_header:
            sheet.rows.append(row)
            sheet.lines.append(number)
    if not sheet.rows:
        raise TeemError(f"{path}: has a header but no rows")
    return sheet


def _text(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise TeemError(f"{path}: is over {MOST_BYTES // 10**6} MB; split it, or save it as NPZ")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise TeemError(f"{path}: is a workbook or an archive, not text; save it as CSV")
    if data.startswith(b"\x89HDF"):
        raise TeemError(f"{path}: is HDF5, not text; have the tracker export it as CSV")
    return decoded(data)
