"""The units that a column's heading may state."""

import re

from teem.readers.georeference import FOOT_M
from teem.readers.spreadsheet import plain_heading


def _spelled(sizes: dict[str, float]) -> dict[str, float]:
    return {name: size for names, size in sizes.items() for name in names.split()}


SECONDS = _spelled(
    {
        "ns nanosecond nanoseconds": 1e-9,
        "us µs μs usec microsecond microseconds": 1e-6,
        "ms msec msecs millis millisecond milliseconds": 1e-3,
        "s sec secs second seconds": 1,
        "min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": 86400,
    }
)
METERS = _spelled(
    {
        "um µm μm micron microns": 1e-6,
        "mm millimeters millimetres": 1e-3,
        "cm centimeters centimetres": 1e-2,
        "m meter meters metre metres": 1,
        "km kilometers kilometres": 1e3,
        "in inch inches": FOOT_M / 12,
        "ft foot feet": FOOT_M,
    }
)
FRAMES = ("frame", "frames")
DEGREES = ("°", "°e", "°n", "deg", "degree", "degrees", "dd")
PIXELS = ("px", "pix", "pixel", "pixels")

_BRACKETS = re.compile(r"[(\[]\s*(?:in )?([^()\[\]]{1,40}?)\s*[)\]]\s*$")
_LENGTH = "|".join([*METERS, *PIXELS])
_TIME = "|".join(SECONDS)
_SUFFIX = re.compile(
    rf"(.+?)_(?:in_)?(?:({_LENGTH})_(?:per_)?({_TIME}|frame)|({_LENGTH}|{_TIME}|frames|{'|'.join(DEGREES)}))"
)


def name_and_unit(heading: str) -> tuple[str, str]:
    """ "Time (ms)", "time_ms", "timeMs" and "time in ms" all give "time" and "ms". A speed has a slash."""
    name = plain_heading(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", heading[:200]))
    if brackets := _BRACKETS.search(heading[:200].lower()):
        return name, brackets[1].replace(" per ", "/").replace(" ", "")
    if (suffix := _SUFFIX.fullmatch(name)) and name not in ("x_min", "y_min", "z_min"):
        return suffix[1], suffix[4] or f"{suffix[2]}/{suffix[3]}"
    return name, ""


def length_ratio(unit: str, wanted: str) -> float | None:
    """How many of `wanted` make one `unit`, or None if that isn't known. No unit is taken for the other."""
    if not unit or not wanted or unit == wanted or {unit, wanted} <= {*PIXELS}:
        return 1.0
    return METERS[unit] / METERS[wanted] if {unit, wanted} <= METERS.keys() else None
