"""ESRI ASCII grids: a short header, then heights as text from the north-west corner on."""

import io
import itertools
import math
import re
import reprlib
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np

from teem.errors import TeemError, unknown
from teem.readers.georeference import UNITS_M, height_unit_m, locate
from teem.readers.prj import Projection, projection_beside
from teem.readers.raster import Raster, ReadingOptions, copy_samples, new_grid
from teem.readers.text import decoded
from teem.readers.units import looks_like_degrees

_KEYS = (
    *("ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter"),
    *("cellsize", "dx", "dy", "nodata_value"),
)
_OTHER_SPELLINGS = {"xllcentre": "xllcenter", "yllcentre": "yllcenter", "nodata": "nodata_value"}
_DEFAULT_NO_DATA = -9999.0
_PIECE_CHARACTERS = 1 << 18
_MAX_HEADER_LINES = 100
_MAX_LINES_COMPARED = 100_000
_MAX_WORD_CHARACTERS = 400
# Spreadsheets and word processors bring in these separators, quotes and minus signs; DOS, the end mark.
_TIDIED = str.maketrans({";": " ", '"': " ", "\x1a": " ", "\N{MINUS SIGN}": "-"})
_HEADER_LINE = re.compile(r"\s*(?!nan\b|inf\b)([a-z_]+)[\s=:,]*(.*?)[\s,]*", re.IGNORECASE)
_SEPARATING_COMMA = re.compile(r",(?!\d)|(?<!\d),")


def read(path: Path, options: ReadingOptions) -> Raster:
    with _open(path) as stream:
        header, first_line, line_number = _read_header(stream)
        grid = new_grid(_count(header, "nrows"), _count(header, "ncols"))
        step = _cell_size(header, "dx"), _cell_size(header, "dy")
        center = _middle(header, "x", step[0], grid.shape[1]), _middle(header, "y", step[1], grid.shape[0])
        no_data = header.get("nodata_value", _DEFAULT_NO_DATA) if options.no_data is None else options.no_data
        count = _read_heights(grid, _pieces(stream, first_line, line_number), no_data)
    if count != grid.size:
        raise _wrong_count(path, *grid.shape)

    projection = projection_beside(path)
    assumptions: tuple[str, ...] = ()
    if projection is None:
        degrees, assumptions = (False, ()) if options.cell_unit else looks_like_degrees(grid, center, step)
        projection = Projection(None if degrees else 1.0)
    unit_m = UNITS_M.get(options.cell_unit) if options.cell_unit else projection.unit_m
    place = locate(center, unit_m, epsg=projection.epsg, wkt=projection.wkt)
    height_m, about_heights = height_unit_m(options.height_unit, projection.height_unit_m, unit_m)
    grid *= height_m
    return Raster(
        grid,
        spacing=place.in_meters(step),
        cells=True,
        georeference=place,
        assumptions=assumptions + about_heights + _doubts_about_wrapping(path, *grid.shape),
    )


def _open(path: Path) -> TextIO:
    return io.StringIO(decoded(path.read_bytes()), newline=None)


def _read_header(stream: TextIO) -> tuple[dict[str, float], str, int]:
    """The header's values, then the start of the first line of heights and that line's number."""
    header: dict[str, float] = {}
    for number in range(1, _MAX_HEADER_LINES + 1):
        line = stream.readline(_MAX_WORD_CHARACTERS).translate(_TIDIED)
        if line and (not line.replace(",", "").strip() or line.lstrip().startswith("#")):
            continue
        entry = _HEADER_LINE.fullmatch(line)
        if not entry:
            break
        key = _OTHER_SPELLINGS.get(entry[1].lower(), entry[1].lower())
        if key not in _KEYS:
            if not header:
                break
            raise TeemError(f"line {number}: {unknown('header key', entry[1], _KEYS)}")
        value = _number(entry[2], number)
        if key in header and header[key] != value:
            raise TeemError(f"line {number}: {key} is given twice; keep one")
        header[key] = value
    if not header:
        raise TeemError(f"line {number}: expected the header of an ESRI ASCII grid, such as `ncols 100`")
    return header, line, number


def _number(word: str, line_number: int) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        cure = "separate numbers with spaces, not commas" if "," in word else "correct it"
        raise TeemError(f"line {line_number}: {reprlib.repr(word)} is not a number; {cure}") from None


def _required(header: dict[str, float], *keys: str) -> tuple[str, float]:
    """The first of `keys` that the header has, and its value."""
    for key in keys:
        if key in header:
            if not math.isfinite(header[key]):
                raise TeemError(f"{key} is {header[key]} in the header; it must be a finite number")
            return key, header[key]
    raise TeemError(f"has no {keys[-1]} in its header; add that line")


def _count(header: dict[str, float], key: str) -> int:
    _, value = _required(header, key)
    if not value.is_integer() or value < 0:
        raise TeemError(f"{key} is {value:g} in the header; it must be a whole number above 1")
    return int(value)


def _cell_size(header: dict[str, float], own_key: str) -> float:
    key, value = _required(header, own_key, "cellsize")
    if value <= 0:
        raise TeemError(f"{key} is {value:g} in the header; it must be above 0")
    return value


def _middle(header: dict[str, float], axis: str, step: float, count: int) -> float:
    key, value = _required(header, f"{axis}llcenter", f"{axis}llcorner")
    return value + step * (count if key.endswith("corner") else count - 1) / 2


def _pieces(stream: TextIO, text: str, line_number: int) -> Iterator[tuple[str, int]]:
    """The text from `text` on in pieces that split no number, each with the number of its first line."""
    while more := stream.read(_PIECE_CHARACTERS):
        text += more.translate(_TIDIED)
        end = max(map(text.rfind, " \t\n")) + 1
        if len(text) - end > _MAX_WORD_CHARACTERS:
            end = len(text)
        yield text[:end], line_number
        line_number += text.count("\n", 0, end)
        text = text[end:]
    yield text, line_number


def _words(text: str) -> list[str]:
    return (_SEPARATING_COMMA.sub(" ", text) if "," in text else text).split()


def _numbers(text: str, first_line_number: int) -> np.ndarray:
    if "," in text:
        text = _SEPARATING_COMMA.sub(" ", text)
        if "," in text and "." in text:
            line_number = first_line_number + text.count("\n", 0, text.index(","))
            raise TeemError(
                f"line {line_number}: numbers have both commas and points; "
                "separate them with spaces, and use one decimal mark and no thousands separators"
            )
    try:
        return np.array(text.replace(",", ".").split(), float)
    except ValueError:
        lines = enumerate(text.split("\n"), first_line_number)
        return np.array([_number(word, number) for number, line in lines for word in line.split()])


def _read_heights(grid: np.ndarray, pieces: Iterator[tuple[str, int]], no_data: float) -> int:
    """Fill the grid, however the text is broken into lines. Returns how many numbers were read."""
    columns = grid.shape[1]
    row, count, pending = 0, 0, np.empty(0)
    for text, line_number in pieces:
        numbers = _numbers(text, line_number)
        count += len(numbers)
        if count > grid.size:
            break
        pending = np.concatenate([pending, numbers])
        whole_rows = len(pending) // columns
        heights, pending = np.split(pending, [whole_rows * columns])
        copy_samples(grid[::-1][row : row + whole_rows], heights.reshape(-1, columns), no_data)
        row += whole_rows
    return count


def _line_lengths(path: Path) -> Iterator[tuple[int, int]]:
    """Read the file again for the number of each line that has heights, and how many it has."""
    with _open(path) as stream:
        _, first_line, line_number = _read_header(stream)
        parts = (
            (number, len(_words(part)))
            for text, start in _pieces(stream, first_line, line_number)
            for number, part in enumerate(text.split("\n"), start)
        )
        for number, parts_of_line in itertools.groupby(parts, key=lambda part: part[0]):
            if length := sum(words for _, words in parts_of_line):
                yield number, length


def _doubts_about_wrapping(path: Path, rows: int, columns: int) -> tuple[str, ...]:
    """Swapped counts still add up, and would shear the ground. Lines of nrows heights give them away."""
    if rows == columns or any(length != rows for _, length in _line_lengths(path)):
        return ()
    return (f"that its rows of {columns} wrap after {rows} heights (or are ncols and nrows swapped?)",)


def _wrong_count(path: Path, rows: int, columns: int) -> TeemError:
    """Name the line at fault: the first odd one out, or else the last."""
    lengths = dict(itertools.islice(_line_lengths(path), _MAX_LINES_COMPARED))
    if not lengths:
        return TeemError("ends after its header, with no heights; copy or export it again")
    odd = [number for number, length in lengths.items() if length != columns]
    if odd and len(odd) <= len(lengths) / 2:
        cure = "the file may be cut short" if odd[0] == max(lengths) else "correct that line"
        return TeemError(f"line {odd[0]}: has {lengths[odd[0]]} heights, but ncols is {columns}; {cure}")
    found = f"line {max(lengths)}: the file ends after {sum(lengths.values()):,} heights"
    if len(lengths) == _MAX_LINES_COMPARED:
        found = "has another number of heights"
    return TeemError(
        f"{found}, but ncols × nrows is {columns} × {rows}; check the header, and that the file is whole"
    )
