"""ESRI ASCII grids, made fit for GDAL to read.

GDAL knows nothing of how editors and spreadsheets save text. It also takes any word for a number, and lets a
missing height shift all the ground after it. So it gets a tidied copy, which is checked on the way.
"""

import dataclasses
import math
import re
import reprlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from teem.errors import TeemError, unknown
from teem.readers.elevation import images
from teem.readers.raster import MAX_UNPACKED_BYTES, Raster, ReadingOptions, check_shape
from teem.readers.text import decoded

_KEYS = (
    *("ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter"),
    *("cellsize", "dx", "dy", "nodata_value"),
)
_OTHER_SPELLINGS = {"xllcentre": "xllcenter", "yllcentre": "yllcenter", "nodata": "nodata_value"}
# Spreadsheets and word processors bring in these separators, quotes and minus signs; DOS, the end mark.
_TIDIED = str.maketrans({";": " ", '"': " ", "\x1a": " ", "\N{MINUS SIGN}": "-"})
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")
_HEADER_LINE = re.compile(r"\s*(?!nan\b|inf\b)([a-z_]++)[\s=:,]*+(.*)")
_SEPARATING_COMMA = re.compile(r",(?!\d)|(?<!\d),")
_NOT_FINITE = re.compile(r"[-+]?(?:nan|inf(?:inity)?)")
_GAP = "1e30"
_NUMBERS = re.compile(r"(?:[-+]?+(?:[0-9]++[.,]?+[0-9]*+|\.[0-9]++)(?:e[-+]?+[0-9]++)?+(?: |$))*+")
_MOST_LINES_COMPARED = 100_000


def read(path: Path, options: ReadingOptions) -> Raster:
    if path.stat().st_size > MAX_UNPACKED_BYTES:
        raise TeemError(f"is past the limit of {MAX_UNPACKED_BYTES:,} bytes; convert it to GeoTIFF")
    with tempfile.TemporaryDirectory() as folder:
        tidy = Path(folder, "grid.asc")
        with tidy.open("w", encoding="ascii") as copy:
            doubts = _tidy(decoded(path.read_bytes()), copy)
        raster = images.read(path, options, "AAIGrid", content=tidy)
    return dataclasses.replace(raster, assumptions=raster.assumptions + doubts)


def _tidy(text: str, copy: TextIO) -> tuple[str, ...]:
    """Write a tidied copy of the text, and return notes on what is in doubt."""
    header: dict[str, float] = {}
    lengths: dict[int, int] = {}
    count, has_points = 0, False
    for number, line, start in _lines(text):
        entry = None if count else _HEADER_LINE.fullmatch(line)
        key = _OTHER_SPELLINGS.get(entry[1], entry[1]) if entry else ""
        if not header and key not in _KEYS:
            break
        if entry:
            if key not in _KEYS:
                raise TeemError(f"line {number}: {unknown('header key', key, _KEYS)}")
            word = entry[2].strip(", \t\xa0")
            value = float(word if _NOT_FINITE.fullmatch(word) else _checked([word], number, one=True))
            if header.setdefault(key, value) != value and not math.isnan(value):
                raise TeemError(f"line {number}: {key} is given twice; keep one")
            continue
        if not count:
            copy.write(_header_text(header))
            has_points = text.find(".", start) >= 0
        if "," in line and "," in (line := _SEPARATING_COMMA.sub(" ", line)) and has_points:
            raise TeemError(
                f"line {number}: numbers have both commas and points; "
                "separate them with spaces, and use one decimal mark and no thousands separators"
            )
        words = (_NOT_FINITE.sub(_GAP, line) if "n" in line else line).split()
        copy.write(_checked(words, number) + "\n")
        count += len(words)
        if len(lengths) < _MOST_LINES_COMPARED:
            lengths[number] = len(words)
    if not header:
        raise TeemError("line 1: expected the header of an ESRI ASCII grid, such as `ncols 100`")
    if not count:
        raise TeemError("ends after its header, with no heights; copy or export it again")
    rows, columns = int(header["nrows"]), int(header["ncols"])
    if count != rows * columns:
        raise _wrong_count(lengths, f"line {number}: the file ends after {count:,} heights", rows, columns)
    # Swapped counts still add up, and would shear the ground. Lines of nrows heights give them away.
    if rows != columns and set(lengths.values()) == {rows}:
        return (f"that its rows of {columns} wrap after {rows} heights (or are ncols and nrows swapped?)",)
    return ()


def _lines(text: str) -> Iterator[tuple[int, str, int]]:
    """Yield each line that says something, with its number and where it starts."""
    for number, match in enumerate(_LINE.finditer(text), start=1):
        line = match[1].translate(_TIDIED).lower()
        if line.replace(",", "").strip() and not line.lstrip().startswith("#"):
            yield number, line, match.start()


def _checked(words: list[str], line_number: int, *, one: bool = False) -> str:
    line = " ".join(words)
    end = len(_NUMBERS.match(line)[0])  # type: ignore[index]
    if end < len(line) or (one and len(line.split()) != 1):
        word = line if one else line[end:].partition(" ")[0]
        cure = "separate numbers with spaces, not commas" if "," in word else "correct it"
        raise TeemError(f"line {line_number}: {reprlib.repr(word)} is not a number; {cure}")
    return line.replace(",", ".")


def _header_text(header: dict[str, float]) -> str:
    def required(*keys: str, above_zero: bool = False) -> float:
        key = next(filter(header.__contains__, keys), None)
        if key is None:
            raise TeemError(f"has no {keys[-1]} in its header; add that line")
        value, is_count = header[key], key.startswith("n")
        if not math.isfinite(value) or (above_zero and value <= 0) or (is_count and value % 1):
            kind = "a whole number" if is_count else "a finite number"
            raise TeemError(f"{key} is {value:g} in the header; it must be {kind}{' above 0' * above_zero}")
        return value

    rows, columns = (int(required(key, above_zero=True)) for key in ("nrows", "ncols"))
    check_shape(rows, columns)
    lines = {"ncols": columns, "nrows": rows, "xllcorner": 0.0, "yllcorner": 0.0}
    for axis in "xy":
        lines[f"d{axis}"] = step = required(f"d{axis}", "cellsize", above_zero=True)
        start = required(f"{axis}llcenter", f"{axis}llcorner")
        lines[f"{axis}llcorner"] = start - step / 2 * (f"{axis}llcenter" in header)
    if "nodata_value" in header:
        lines["nodata_value"] = (
            header["nodata_value"] if math.isfinite(header["nodata_value"]) else float(_GAP)
        )
    return "".join(f"{key} {value}\n" for key, value in lines.items())


def _wrong_count(lengths: dict[int, int], found: str, rows: int, columns: int) -> TeemError:
    """Name the line at fault: the first odd one out, or else the last."""
    odd = [number for number, length in lengths.items() if length != columns]
    if odd and len(odd) <= len(lengths) / 2:
        cure = "the file may be cut short" if odd[0] == max(lengths) else "correct that line"
        return TeemError(f"line {odd[0]}: has {lengths[odd[0]]} heights, but ncols is {columns}; {cure}")
    return TeemError(
        f"{found}, but ncols × nrows is {columns} × {rows}; check the header, and that the file is whole"
    )
