"""What a raster's coordinate system says of its units, as PROJ reads it."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from teem.readers.elevation.sidecars import beside, short_text
from teem.readers.georeference import FOOT_M, UNITS_M, US_SURVEY_FOOT_M
from teem.readers.raster import ReadingOptions

# A band's unit is free text. These are the spellings that EPSG's table lacks.
_OTHER_UNITS_M = {
    **dict.fromkeys(("meter", "meters", "metres"), 1.0),
    **dict.fromkeys(("feet", "international foot", "international feet"), FOOT_M),
    **dict.fromkeys(("ftus", "foot_us", "us survey feet"), US_SURVEY_FOOT_M),
    **dict.fromkeys(("dm", "decimetre"), 0.1),
}
_KEYWORD_UNITS_M = {"METERS": 1.0, "FEET": US_SURVEY_FOOT_M}


class System(NamedTuple):
    crs: Any = None
    """The horizontal part, as a `pyproj.CRS`."""
    degrees: bool = False
    unit_m: float | None = None
    """The length of the coordinates' unit in m, where they are lengths."""
    height_unit_m: float | None = None
    is_depth: bool = False
    wkt: str | None = None
    """The system's text as a .prj file has it, or with the shift to WGS 84 that the file gives."""
    doubts: tuple[str, ...] = ()


def from_wkt(wkt: str, name: str) -> System:
    """Read a coordinate system from WKT. `name` is what a warning calls it."""
    from teem.readers.crs import parts_of  # on use, since a plain picture has no system

    try:
        whole = parts_of(wkt)
    except RuntimeError:
        return _from_incomplete_wkt(wkt, name)
    parts = [part.source_crs if part.is_bound else part for part in whole]
    system = System()
    for axis in (axis for part in parts for axis in part.axis_info if axis.direction in ("up", "down")):
        system = System(height_unit_m=axis.unit_conversion_factor, is_depth=axis.direction == "down")
    crs = parts[0].to_2d()
    if whole[0].is_bound:
        system = system._replace(wkt=whole[0].to_wkt())
    if crs.is_geographic:
        return system._replace(crs=crs, degrees=True)
    if (
        crs.is_vertical
        or not crs.axis_info
        or (crs.axis_info[0].unit_name == "unknown" and crs.is_engineering)
    ):
        return system
    return system._replace(crs=crs, unit_m=crs.axis_info[0].unit_conversion_factor)


def system_beside(path: Path) -> System:
    """The coordinate system in a raster's .prj file, if there is one."""
    if not (found := beside(path, path.stem, ".prj")):
        return System()
    text = short_text(found)
    return from_wkt(text, found.name)._replace(wkt=text) if "[" in text else _from_keywords(text)


def _from_incomplete_wkt(wkt: str, name: str) -> System:
    """The units of a system that PROJ refuses, such as one written by hand with no datum."""
    sizes = (re.findall(r'UNIT\["[^"]*",\s*(\d+\.?\d*)', part) for part in re.split(r"VERT_?CR?S\[", wkt))
    unit_m, height_m, *_ = *(float(found[-1]) if found else None for found in sizes), None
    if wkt.startswith("GEOGC") and "PROJC" not in wkt:
        return System(degrees=True, height_unit_m=height_m)
    if "PROJC" in wkt and unit_m and not math.isclose(unit_m, math.radians(1), rel_tol=1e-2):
        # One that names no projection is a local grid, which has no distortion to miss.
        is_projected = "PROJECTION[" in wkt or "METHOD[" in wkt
        doubt = f"that the map's meters are true, since {name} is incomplete (export it again)"
        return System(unit_m=unit_m, height_unit_m=height_m, doubts=(doubt,) if is_projected else ())
    return System(doubts=(f"that {name} says nothing, since it is damaged (mend or delete it)",))


def _from_keywords(text: str) -> System:
    """Read ArcInfo's older form, with lines such as `Projection UTM` and `Units METERS`. PROJ can't."""
    values = dict(re.findall(r"^\s*(\w+)[ \t]+(\w+)", text.upper(), re.MULTILINE))
    return System(
        degrees=values.get("PROJECTION") == "GEOGRAPHIC",
        unit_m=_KEYWORD_UNITS_M.get(values.get("UNITS", "")),
        height_unit_m=_KEYWORD_UNITS_M.get(values.get("ZUNITS", "")),
    )


def height_unit_m(
    system: System, band_unit: str | None, options: ReadingOptions
) -> tuple[float, tuple[str, ...]]:
    """The meters upward in a unit of height, and what had to be assumed."""
    up = -1 if system.is_depth else 1
    if options.height_unit:
        return up * UNITS_M[options.height_unit], ()
    if stated := (band_unit and _length_m(band_unit)) or system.height_unit_m:
        return up * stated, ()
    cell_m = UNITS_M.get(options.cell_unit) if options.cell_unit else system.unit_m
    if cell_m and math.isclose(cell_m, FOOT_M, rel_tol=1e-4):
        return cell_m, ('heights in feet, like its coordinates (set height_unit = "ft" or "m")',)
    if band_unit:
        return 1.0, (
            f'heights in meters, though its unit is {band_unit[:40]!r} (set height_unit = "m" or "ft")',
        )
    return 1.0, ()


def _length_m(name: str) -> float | None:
    import pyproj

    lengths = dict(_OTHER_UNITS_M)
    for unit in pyproj.database.get_units_map(auth_name="EPSG", category="linear").values():
        lengths |= dict.fromkeys((unit.name.lower(), unit.proj_short_name or unit.name), unit.conv_factor)
    name = name.strip().lower()
    return lengths.get(name) or lengths.get(name.replace("meter", "metre").removesuffix("s"))
