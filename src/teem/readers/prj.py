"""The .prj file that names the coordinate system of the file beside it."""

import re
from dataclasses import dataclass
from pathlib import Path

from teem.files import look_up
from teem.readers.georeference import FOOT_M, US_SURVEY_FOOT_M, WEB_MERCATOR_EPSG, WGS84_EPSG
from teem.readers.text import decoded

_MAX_BYTES = 1 << 16
_UTM_EPSG = {"N": 32600, "S": 32700}
_KEYWORD_UNITS_M = {"METERS": 1.0, "FEET": US_SURVEY_FOOT_M}


@dataclass(frozen=True)
class Projection:
    unit_m: float | None
    """None means degrees."""
    height_unit_m: float | None = None
    epsg: int | None = None
    wkt: str | None = None


def projection_beside(path: Path) -> Projection | None:
    """None if there is no .prj, or if it names no unit."""
    names = [path.with_suffix(suffix) for suffix in (".prj", ".PRJ")]
    found = look_up(names[0].name, path.parent, lambda: next(filter(Path.is_file, names), None))
    if found is None:
        return None
    with found.open("rb") as stream:
        text = decoded(stream.read(_MAX_BYTES)).strip()
    return _from_wkt(text) if "[" in text else _from_keywords(text)


def _from_wkt(wkt: str) -> Projection | None:
    horizontal, *vertical = re.split(r"VERT_?CR?S\[", wkt, maxsplit=1)
    height_unit_m = _last_unit(vertical[0]) if vertical else None
    if re.search(r"PROJCR?S\[", horizontal):
        unit_m = _last_unit(horizontal)
        return Projection(unit_m, height_unit_m, _epsg(horizontal), wkt) if unit_m else None
    if re.search(r"GEO[GD]CR?S\[", horizontal):
        return Projection(None, height_unit_m, _epsg(horizontal), wkt)
    return None


def _last_unit(wkt: str) -> float | None:
    sizes = re.findall(r'UNIT\["[^"]*",\s*(\d+(?:\.\d*)?)', wkt)
    if not sizes:
        return None
    size = float(sizes[-1])
    return next((foot for foot in (FOOT_M, US_SURVEY_FOOT_M) if abs(size - foot) < 1e-9), size)


def _epsg(wkt: str) -> int | None:
    """ESRI's dialect has no codes, so the commonest systems are known by name."""
    if code := re.search(r'(?:AUTHORITY|ID)\["EPSG",\s*"?(\d{4,6})"?\]\s*\][\s,]*$', wkt):
        return int(code[1])
    if zone := re.match(r'PROJCS\["WGS_1984_UTM_Zone_(\d\d?)([NS])"', wkt):
        return _UTM_EPSG[zone[2]] + int(zone[1])
    if wkt.startswith('PROJCS["WGS_1984_Web_Mercator'):
        return WEB_MERCATOR_EPSG
    return WGS84_EPSG if wkt.startswith('GEOGCS["GCS_WGS_1984"') else None


def _from_keywords(text: str) -> Projection | None:
    """ArcInfo's older form, with lines such as `Projection UTM` and `Units METERS`."""
    values = dict(re.findall(r"^\s*(\w+)[ \t]+(\w+)", text.upper(), re.MULTILINE))
    height_unit_m = _KEYWORD_UNITS_M.get(values.get("ZUNITS", ""))
    if values.get("PROJECTION") == "GEOGRAPHIC":
        return Projection(None, height_unit_m)
    unit_m = _KEYWORD_UNITS_M.get(values.get("UNITS", ""))
    return Projection(unit_m, height_unit_m) if unit_m else None
