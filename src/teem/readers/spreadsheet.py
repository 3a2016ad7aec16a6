"""Tables of text, as spreadsheets in any country save them."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from teem.errors import TeemError
from teem.readers.text import decoded

MOST_BYTES = 500_000_000

_DELIMITERS = ",;\t| "
# The header is looked for among this many lines, since titles and notes may come first.
_LINES_BEFORE_HEADER = 30
_LONGEST_HEADING = 200
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "inf", "-inf"}
_SUMMARIES = {"total", "totals", "grand_total", "sum", "mean", "average"}
_UNIT = re.compile(r"\s*[(\[].*?[)\]]\s*$")
_SPACES = re.compile(r"[\s\u00a0\u202f']")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")


class Sheet(NamedTuple):
    path: Path
    names: list[str]
    """Each column's plain name: lower case, with underscores, and without a unit in brackets."""
    cells: dict[str, list[str]]
    """Of the columns that were chosen."""
    lines: list[int]

    def numbers(self, name: str, *, is_whole: bool = False) -> np.ndarray:
        """NaN where a cell is missing."""
        cells = self.cells[name]
        try:
            numbers = np.array(cells, np.float64)
            if not is_whole or (numbers % 1 == 0).all():
                return np.where(np.isinf(numbers), np.nan, numbers)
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
                name,
                "could have a decimal comma or a thousands mark; use one decimal mark, and no other",
            )
        decimal = marks.pop() if marks else "" if is_whole else "."
        grouping = {ord(mark): None for mark in ".," if mark != decimal} | (
            {ord(decimal): "."} if decimal else {}
        )
        numbers = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                numbers[row] = math.nan if cell.lower() in _MISSING else float(cell.translate(grouping))
            except ValueError:
                self.refuse(row, name, "is not a number; mend it, or leave the cell empty")
        return numbers

    def refuse(self, row: int, name: str, fault: str) -> None:
        raise TeemError(f"{self.path}, line {self.lines[row]}: {name} {self.cells[name][row]!r} {fault}")


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]+", "_", _UNIT.sub("", heading[:_LONGEST_HEADING]).lower()).strip("_")


def read_sheet(path: Path, choose: Callable[[list[str]], Collection[str] | None], wanted: str) -> Sheet:
    """`choose` picks among a line's plain names if it is the header, and `wanted` says what it looks for."""
    text = _text(path)
    lines = io.StringIO(text, newline=None)
    for number in range(1, _LINES_BEFORE_HEADER + 1):
        line = lines.readline()
        for delimiter in _DELIMITERS:
            try:
                names = [
                    plain_heading(each)
                    for each in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                ]
            except csv.Error:
                continue
            if chosen := choose(names):
                return _rows(path, lines, delimiter, names, chosen, number)
    raise TeemError(
        f"{path}: none of its first {_LINES_BEFORE_HEADER} lines is a header with {wanted}; add one"
    )


def _rows(
    path: Path,
    lines: io.StringIO,
    delimiter: str,
    names: list[str],
    chosen: Collection[str],
    header_line: int,
) -> Sheet:
    for name, count in Counter(names).items():
        if name and count > 1:
            raise TeemError(f"{path}, line {header_line}: two columns are called {name!r}; rename one")
    reader, rows, numbers = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [], []
    try:
        for row in reader:
            number = header_line + reader.line_num
            if any(cell.strip() for cell in row[len(names) :]):
                raise TeemError(
                    f"{path}, line {number}: has more cells than the header; "
                    "with decimal commas, save it with semicolons"
                )
            if row and row[0][:1].isalpha() and plain_heading(row[0]) in _SUMMARIES:
                continue
            # Blank lines and notes have one cell at the most, and a header may be repeated.
            if sum(map(bool, row)) > 1 and not (row[0][:1].isalpha() and [*map(plain_heading, row)] == names):
                rows.append(row)
                numbers.append(number)
    except csv.Error as error:
        raise TeemError(
            f"{path}, line {header_line + reader.line_num}: {error}; save it again as CSV"
        ) from None
    if not rows:
        raise TeemError(f"{path}: has a header but no rows")
    cells = {
        name: [row[place].strip() if place < len(row) else "" for row in rows]
        for place, name in enumerate(names)
        if name in chosen
    }
    return Sheet(path, list(filter(None, names)), cells, numbers)


def _text(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise TeemError(f"{path}: is over {MOST_BYTES // 10**6} MB; split it, or save it as NPZ")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise TeemError(f"{path}: is a workbook or an archive, not text; save it as CSV")
    return decoded(data)
