"""Where a map lies on the Earth, and how its coordinates become true meters."""

import math

from teem.errors import TeemError
from teem.settings import Settings

FOOT_M = 0.3048
US_SURVEY_FOOT_M = 1200 / 3937
UNITS_M = {"m": 1.0, "ft": FOOT_M}
WGS84_EPSG = 4326
WEB_MERCATOR_EPSG = 3857

_EQUATORIAL_RADIUS_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 6.69437999014e-3


class Georeference(Settings):
    """A place at the coordinates `c` has x, y = (`c` − `center`) × `meters_per_unit`."""

    center: tuple[float, float]
    """Longitude and latitude if `degrees`, or else easting and northing in the file's own unit."""
    meters_per_unit: tuple[float, float]
    degrees: bool = False
    epsg: int | None = None
    wkt: str | None = None

    def in_meters(self, lengths: tuple[float, float]) -> tuple[float, float]:
        return abs(lengths[0]) * self.meters_per_unit[0], abs(lengths[1]) * self.meters_per_unit[1]

    def describe(self) -> str:
        x, y = self.center
        if self.degrees:
            return f"{abs(y):.5f}° {'NS'[y < 0]}, {abs(x):.5f}° {'EW'[x < 0]}"
        return f"{x:.1f}, {y:.1f}" + (f" in EPSG:{self.epsg}" if self.epsg else "")


def locate(
    center: tuple[float, float], unit_m: float | None, *, epsg: int | None = None, wkt: str | None = None
) -> Georeference:
    """Place a map whose coordinates are in units of `unit_m` meters, or in degrees if that is None."""
    if not all(map(math.isfinite, center)):
        raise TeemError(f"has its center at {center}, which is nowhere; export it again")
    if unit_m is None:
        if abs(center[1]) >= 90:
            raise TeemError(f'has its center at latitude {center[1]:g}, off the globe; try cell_unit = "m"')
        scale = _meters_per_degree(math.radians(center[1]))
    elif epsg == WEB_MERCATOR_EPSG:
        # Its "meters" are true only at the equator, and half a meter long in Helsinki.
        latitude = math.asin(math.tanh(center[1] / _EQUATORIAL_RADIUS_M))
        east, north = _meters_per_degree(latitude)
        degrees_per_unit = math.degrees(1 / _EQUATORIAL_RADIUS_M)
        scale = east * degrees_per_unit, north * degrees_per_unit * math.cos(latitude)
    else:
        scale = unit_m, unit_m
    return Georeference(center=center, meters_per_unit=scale, degrees=unit_m is None, epsg=epsg, wkt=wkt)


def height_unit_m(
    chosen: str | None, stated_m: float | None, cell_unit_m: float | None
) -> tuple[float, tuple[str, ...]]:
    """The meters in a unit of height, and what had to be assumed."""
    if chosen:
        return UNITS_M[chosen], ()
    if stated_m:
        return stated_m, ()
    if cell_unit_m in (FOOT_M, US_SURVEY_FOOT_M):
        return cell_unit_m, ('heights in feet, like its coordinates (set height_unit = "ft" or "m")',)
    return 1.0, ()


def _meters_per_degree(latitude_radians: float) -> tuple[float, float]:
    """Of longitude and of latitude, on the WGS 84 ellipsoid."""
    squash = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude_radians) ** 2
    east_radius = _EQUATORIAL_RADIUS_M * math.cos(latitude_radians) / math.sqrt(squash)
    north_radius = _EQUATORIAL_RADIUS_M * (1 - _ECCENTRICITY_SQUARED) / squash**1.5
    return math.radians(east_radius), math.radians(north_radius)
