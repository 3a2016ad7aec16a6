"""Where a map lies on the Earth, and how its coordinates become true meters."""

import math

from teem.errors import TeemError
from teem.settings import Settings

FOOT_M = 0.3048
US_SURVEY_FOOT_M = 1200 / 3937
UNITS_M = {"m": 1.0, "ft": FOOT_M}
WGS84_EPSG = 4326

_WGS84 = 6_378_137.0, 6.69437999014e-3


class Georeference(Settings):
    """A place at the coordinates `c` has x, y = (`c` − `center`) × `meters_per_unit`."""

    center: tuple[float, float]
    """Longitude and latitude if `degrees`, or else easting and northing in the file's own unit."""
    meters_per_unit: tuple[float, float]
    degrees: bool = False
    epsg: int | None = None
    wkt: str | None = None

    def describe(self) -> str:
        x, y = self.center
        if self.degrees:
            return f"{abs(y):.5f}° {'NS'[y < 0]}, {abs(x):.5f}° {'EW'[x < 0]}"
        return f"{x:.1f}, {y:.1f}" + (f" in EPSG:{self.epsg}" if self.epsg else "")


def lengths_in_meters(place: Georeference, lengths: tuple[float, float]) -> tuple[float, float]:
    return abs(lengths[0]) * place.meters_per_unit[0], abs(lengths[1]) * place.meters_per_unit[1]


def locate(
    center: tuple[float, float],
    unit_m: float | None,
    *,
    epsg: int | None = None,
    wkt: str | None = None,
    ellipsoid: tuple[float, float] = _WGS84,
) -> Georeference:
    """Place a map whose coordinates are in units of `unit_m` meters, or in degrees if that is None."""
    if not all(map(math.isfinite, center)):
        raise TeemError(f"has its center at {center}, which is nowhere; export it again")
    if unit_m is None:
        if abs(center[1]) >= 90:
            raise TeemError(f'has its center at latitude {center[1]:g}, off the globe; try cell_unit = "m"')
        scale = _meters_per_degree(math.radians(center[1]), *ellipsoid)
    else:
        scale = unit_m, unit_m
    return Georeference(center=center, meters_per_unit=scale, degrees=unit_m is None, epsg=epsg, wkt=wkt)


def _meters_per_degree(
    latitude_radians: float, radius_m: float, eccentricity_squared: float
) -> tuple[float, float]:
    """The lengths of a degree of longitude and of latitude, in m."""
    squash = 1 - eccentricity_squared * math.sin(latitude_radians) ** 2
    east_radius = radius_m * math.cos(latitude_radians) / math.sqrt(squash)
    north_radius = radius_m * (1 - eccentricity_squared) / squash**1.5
    return math.radians(east_radius), math.radians(north_radius)
