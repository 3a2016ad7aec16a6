"""GeoTIFF elevation models, and plain TIFF heightmaps."""

import enum
import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from teem.errors import TeemError
from teem.readers import tiff_samples
from teem.readers.georeference import (
    FOOT_M,
    UNITS_M,
    US_SURVEY_FOOT_M,
    WEB_MERCATOR_EPSG,
    height_unit_m,
    locate,
)
from teem.readers.raster import MAX_HEIGHT_M, Raster, ReadingOptions, damaged
from teem.readers.tiff_tags import Tag, Tags
from teem.readers.units import looks_like_degrees


class _Key(enum.IntEnum):
    MODEL_TYPE = 1024
    RASTER_TYPE = 1025
    GEOGRAPHIC_CRS = 2048
    PROJECTED_CRS = 3072
    LINEAR_UNIT = 3076
    LINEAR_UNIT_SIZE = 3077
    VERTICAL_CRS = 4096
    VERTICAL_UNIT = 4099


_GEOGRAPHIC_MODEL = 2
_PIXEL_IS_POINT = 2
_RGB = 2
_USER_DEFINED = 32767
_UNIT_CODES_M: dict[float | None, float] = {9001: 1.0, 9002: FOOT_M, 9003: US_SURVEY_FOOT_M, 9036: 1000.0}
# Files name these vertical systems by their code alone: NAVD88 in meters, then NAVD88 and NGVD29 in feet.
_VERTICAL_CRS_UNITS_M: dict[float | None, float] = {
    5703: 1.0,
    8228: FOOT_M,
    6360: US_SURVEY_FOOT_M,
    5702: US_SURVEY_FOOT_M,
}
# UTM zones on WGS 84, ETRS89 and NAD83, and Web Mercator.
_COMMON_METRIC_CRS = (range(32601, 32762), range(25828, 25839), range(26901, 26924), (WEB_MERCATOR_EPSG,))
_UNIT_NAMES_M = {
    **dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet"), FOOT_M),
    **dict.fromkeys(("us survey foot", "ftus", "us-ft"), US_SURVEY_FOOT_M),
    "cm": 0.01,
}
# SRTM's mark for a void, which files made from it often keep without saying so.
_USUAL_VOID = -32768.0
_MOST_SKEW = 1e-6


class _Transform(NamedTuple):
    """The coordinates of the raster's first corner, and how they change with each column and row."""

    corner: tuple[float, float]
    step: tuple[float, float]


def read(path: Path, options: ReadingOptions) -> Raster:
    with path.open("rb") as stream:
        tags = Tags(stream)
        transform = _transform(tags)
        east, north = transform.step if transform else (1, -1)
        no_data = _no_data(tags) if options.no_data is None else options.no_data
        grid = tiff_samples.read_grid(
            tags, no_data, row_step=1 if north > 0 else -1, column_step=1 if east > 0 else -1
        )
        return _on_the_map(grid, tags, transform, options) if transform else _plain(grid, tags, options)


def _plain(grid: np.ndarray, tags: Tags, options: ReadingOptions) -> Raster:
    if options.cell_unit:
        raise TeemError("has no coordinates for cell_unit to apply to; set size instead")
    dtype = tiff_samples.sample_type(tags)
    if dtype.kind == "u" and dtype.itemsize <= 2 and not options.height_unit:
        return Raster(grid, white=int(np.iinfo(dtype).max))
    _to_meters(grid, tags, UNITS_M[options.height_unit or "m"])
    return Raster(grid)


def _on_the_map(grid: np.ndarray, tags: Tags, transform: _Transform, options: ReadingOptions) -> Raster:
    keys = _geo_keys(tags)
    cells = keys.get(_Key.RASTER_TYPE) != _PIXEL_IS_POINT
    (west, north), (step_x, step_y) = transform
    steps_y, steps_x = (count if cells else count - 1 for count in grid.shape)
    center = west + step_x * steps_x / 2, north + step_y * steps_y / 2

    assumptions: tuple[str, ...] = ()
    if options.cell_unit:
        unit_m = UNITS_M.get(options.cell_unit)
    elif _Key.MODEL_TYPE in keys or _Key.LINEAR_UNIT in keys:
        citation = tags.text(Tag.GEO_TEXT)
        unit_m = _cell_unit_m(keys, citation)
        if unit_m and not citation and _Key.LINEAR_UNIT not in keys and not _surely_meters(keys):
            assumptions = ('coordinates in meters (set cell_unit = "m" or "ft")',)
    else:
        degrees, assumptions = looks_like_degrees(grid, center, transform.step)
        unit_m = None if degrees else 1.0
    code = int(keys.get(_Key.GEOGRAPHIC_CRS if unit_m is None else _Key.PROJECTED_CRS, 0))
    place = locate(center, unit_m, epsg=code if 0 < code < _USER_DEFINED else None)

    height_m, about_heights = height_unit_m(options.height_unit, _stated_height_unit_m(keys, tags), unit_m)
    _to_meters(grid, tags, height_m)
    if tags.integer(Tag.PHOTOMETRIC, 0) == _RGB:
        assumptions += ("that red is height, though it is a color picture (is it meant as the texture?)",)
    return Raster(
        grid,
        spacing=place.in_meters(transform.step),
        cells=cells,
        georeference=place,
        assumptions=assumptions + about_heights,
    )


def _transform(tags: Tags) -> _Transform | None:
    matrix, scale, tie = (
        tags.numbers(tag)[:16].tolist() for tag in (Tag.TRANSFORMATION, Tag.PIXEL_SCALE, Tag.TIEPOINTS)
    )
    if len(scale) >= 2:
        column, row, _, x, y = tie[:5] if len(tie) >= 5 else [0] * 5
        transform = _Transform((x - column * scale[0], y + row * scale[1]), (scale[0], -scale[1]))
    elif len(matrix) == 16:
        step_x, skew_x, _, x, skew_y, step_y, _, y = matrix[:8]
        if abs(skew_x) + abs(skew_y) > _MOST_SKEW * (abs(step_x) + abs(step_y)):
            raise TeemError("is rotated, so that north isn't up; straighten it with `gdalwarp`")
        transform = _Transform((x, y), (step_x, step_y))
    else:
        return None
    if not all(math.isfinite(step) and step for step in transform.step):
        raise damaged(f"its cells measure {transform.step[0]:g} × {-transform.step[1]:g}")
    return transform


def _geo_keys(tags: Tags) -> dict[int, float]:
    """The keys whose values are numbers."""
    table = tags.integers(Tag.GEO_KEYS)
    numbers = tags.numbers(Tag.GEO_NUMBERS)
    keys = {}
    for key, home, _, value in table[4 : len(table) // 4 * 4].reshape(-1, 4).tolist():
        if home == 0:
            keys[key] = value
        elif home == Tag.GEO_NUMBERS and value < len(numbers) and math.isfinite(numbers[value]):
            keys[key] = float(numbers[value])
    return keys


def _cell_unit_m(keys: dict[int, float], citation: str) -> float | None:
    """None means degrees."""
    if keys.get(_Key.MODEL_TYPE) == _GEOGRAPHIC_MODEL:
        return None
    code = keys.get(_Key.LINEAR_UNIT)
    if code is None:
        # GeoTIFF 1.1 leaves the unit to the system's code. Systems in feet say so in their names.
        horizontal_name = citation.partition(" + ")[0]
        return (
            US_SURVEY_FOOT_M if "(ftUS)" in horizontal_name else FOOT_M if "(ft)" in horizontal_name else 1.0
        )
    unit_m = _UNIT_CODES_M.get(code) or keys.get(_Key.LINEAR_UNIT_SIZE, 0)
    if unit_m <= 0:
        raise TeemError(f'has coordinates in an unknown unit (code {code}); set cell_unit = "m" or "ft"')
    return unit_m


def _surely_meters(keys: dict[int, float]) -> bool:
    return any(keys.get(_Key.PROJECTED_CRS) in codes for codes in _COMMON_METRIC_CRS)


def _stated_height_unit_m(keys: dict[int, float], tags: Tags) -> float | None:
    return (
        _UNIT_NAMES_M.get(_band_metadata(tags, "unittype").lower())
        or _UNIT_CODES_M.get(keys.get(_Key.VERTICAL_UNIT))
        or _VERTICAL_CRS_UNITS_M.get(keys.get(_Key.VERTICAL_CRS))
    )


def _to_meters(grid: np.ndarray, tags: Tags, unit_m: float) -> None:
    try:
        scale, offset = float(_band_metadata(tags, "scale") or 1), float(_band_metadata(tags, "offset") or 0)
    except ValueError:
        scale = offset = math.nan
    if not abs(scale) + abs(offset) < MAX_HEIGHT_M:
        raise damaged("the scale or offset of its heights makes no sense")
    if (scale * unit_m, offset) != (1, 0):
        grid *= scale * unit_m
        grid += offset * unit_m


def _band_metadata(tags: Tags, role: str) -> str:
    item = re.search(rf'sample="0" role="{role}">([^<]*)<', tags.text(Tag.GDAL_METADATA))
    return item[1].strip() if item else ""


def _no_data(tags: Tags) -> float:
    try:
        return float(tags.text(Tag.GDAL_NO_DATA).replace(",", "."))
    except ValueError:
        return _USUAL_VOID
