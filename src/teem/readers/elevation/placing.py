"""From a raster's own coordinates to a grid in true meters, with its columns running east."""

import dataclasses
import math
from typing import Any

import numpy as np
from affine import Affine

from teem.errors import TeemError
from teem.readers.elevation.systems import System
from teem.readers.elevation.units import looks_like_degrees
from teem.readers.georeference import UNITS_M, WGS84_EPSG, Georeference, lengths_in_meters, locate
from teem.readers.raster import Raster, damaged, new_grid

_MOST_SKEW = 1e-6
# Surveyors' grids, such as UTM, are this true, and their users expect a cell of 30 m to stay 30 m.
_MOST_SCALE_ERROR = 0.005
# Coordinates outside the area that their system was made for are often those of a local site.
_MOST_SCALE_ERROR_OUTSIDE = 0.05
_MOST_SHEAR_DEGREES = 2.0
_PROBE_UNITS = 10.0
_POINTS_A_SIDE = 33


def on_the_map(raster: Raster, transform: Affine, system: System, cell_unit: str | None) -> Raster:
    """Give a raster its spacing and georeference, and resample it if it is skewed.

    `transform` takes the grid's column and row to the file's coordinates, from the first cell's corner.
    """
    if not (np.isfinite(transform[:6]).all() and 0 < abs(transform.determinant) < math.inf):
        raise damaged(f"its cells measure {transform.a:g} × {transform.e:g}")
    grid, crs, assumptions = raster.grid, system.crs, raster.assumptions
    center = transform @ (grid.shape[1] / 2, grid.shape[0] / 2)
    degrees, unit_m = system.degrees, system.unit_m
    if cell_unit:
        degrees, unit_m = cell_unit == "degrees", UNITS_M.get(cell_unit)
    elif not degrees and unit_m is None:
        degrees, doubts = looks_like_degrees(grid, center, (transform.a, transform.e))
        assumptions += doubts
    # A unit of the user's that the system doesn't have says that the system is wrong.
    if degrees != system.degrees or not math.isclose(unit_m or 1, system.unit_m or 1, rel_tol=1e-4):
        crs = None

    wkt = system.wkt
    stretch = np.ones(2)
    if crs is not None and crs.is_projected:
        stretch, local = _distortion(crs, center)
        if local is not None:
            grid, transform = _resampled(grid, transform, crs, local)
            crs, wkt, unit_m, stretch = local, None, 1.0, np.ones(2)
    if abs(transform.b) + abs(transform.d) > _MOST_SKEW * (abs(transform.a) + abs(transform.e)):
        grid, transform = _resampled(grid, transform)
    center = transform @ (grid.shape[1] / 2, grid.shape[0] / 2)
    place = _georeference(center, None if degrees else unit_m or 1.0, crs, wkt)
    place = place.changed(meters_per_unit=stretch * place.meters_per_unit)
    return dataclasses.replace(
        raster,
        grid=grid,
        spacing=lengths_in_meters(place, (transform.a, transform.e)),
        cells=raster.cells or grid is not raster.grid,
        georeference=place,
        assumptions=assumptions,
    )


def _georeference(
    center: tuple[float, float], unit_m: float | None, crs: Any, wkt: str | None
) -> Georeference:
    if crs is None or crs.is_engineering:
        return locate(center, unit_m)
    epsg = _epsg(crs)
    wkt = wkt or (None if epsg else crs.to_wkt())
    if unit_m is not None:
        return locate(center, unit_m, epsg=epsg, wkt=wkt)
    # Some systems count in grads, and some are on other planets.
    angle, globe = _degrees_per_unit(crs), crs.get_geod()
    place = locate(
        (center[0] * angle, center[1] * angle), None, epsg=epsg, wkt=wkt, ellipsoid=(globe.a, globe.es)
    )
    return place.changed(
        center=center, meters_per_unit=np.multiply(place.meters_per_unit, angle), degrees=angle == 1
    )


def _epsg(crs: Any) -> int | None:
    """A system's EPSG code. PROJ by itself misses WGS 84 in ESRI's dialect, which has longitude first."""
    if crs.is_geographic and crs.equals(crs.from_epsg(WGS84_EPSG), ignore_axis_order=True):
        return WGS84_EPSG
    return crs.to_epsg()


def _degrees_per_unit(crs: Any) -> float:
    return round(math.degrees(crs.axis_info[0].unit_conversion_factor), 9)


def _distortion(crs: Any, center: tuple[float, float]) -> tuple[np.ndarray, Any]:
    """The true length of the map's meter along x and y, and a system to redraw it in if no scale mends it."""
    import pyproj

    from teem.readers.crs import move_between

    points = np.add(center, [(0, 0), (_PROBE_UNITS, 0), (0, _PROBE_UNITS)])
    try:
        # Stay on the system's own datum, so that no grid of shifts is needed.
        inverse = move_between(crs, crs.geodetic_crs)
    except pyproj.exceptions.ProjError:
        raise TeemError(
            f"has the projection {crs.name[:60]!r}, which can't be undone; convert it to UTM with `gdalwarp`"
        ) from None
    east, north = np.multiply(inverse(points).T, _degrees_per_unit(crs.geodetic_crs))
    bearings, _, lengths = crs.get_geod().inv(east[[0, 0]], north[[0, 0]], east[1:], north[1:])
    stretch = lengths / _PROBE_UNITS / crs.axis_info[0].unit_conversion_factor
    if not (np.isfinite(stretch).all() and stretch.all()):
        return np.ones(2), None
    shear = abs((bearings[0] - bearings[1] + 90) % 360 - 180)
    if shear > _MOST_SHEAR_DEGREES or "west" in (axis.direction for axis in crs.axis_info):
        conversion = pyproj.crs.coordinate_operation.AzimuthalEquidistantConversion(north[0], east[0])
        return stretch, pyproj.crs.ProjectedCRS(conversion, geodetic_crs=crs.geodetic_crs)
    most = _MOST_SCALE_ERROR if _is_made_for(crs, east[0], north[0]) else _MOST_SCALE_ERROR_OUTSIDE
    return stretch if np.abs(stretch - 1).max() > most else np.ones(2), None


def _is_made_for(crs: Any, longitude: float, latitude: float) -> bool:
    epsg = _epsg(crs)
    area = crs.from_epsg(epsg).area_of_use if epsg else None
    if area is None:
        return True
    width = (area.east - area.west) % 360 or 360
    return area.south <= latitude <= area.north and (longitude - area.west) % 360 <= width


def _resampled(
    grid: np.ndarray, transform: Affine, old: Any = None, new: Any = None
) -> tuple[np.ndarray, Affine]:
    """The grid resampled on square cells of the same area, along the axes. The added corners are gaps."""
    import pyproj
    from rasterio.warp import Resampling, reproject

    from teem.readers.crs import move_between

    rows, columns = grid.shape
    x, y = transform @ np.meshgrid(*(np.linspace(0, count, _POINTS_A_SIDE) for count in (columns, rows)))
    points, area = np.column_stack([x.ravel(), y.ravel()]), abs(transform.determinant)
    if old is None:
        old = new = pyproj.CRS.from_epsg(3857)  # GDAL needs a system, and any will do for both sides
    else:
        points = move_between(old, new)(points)
        area *= old.axis_info[0].unit_conversion_factor ** 2
    points = points[np.isfinite(points).all(axis=1)]
    with np.errstate(all="ignore"):
        low, size = points.min(axis=0), np.ptp(points, axis=0)
        counts = np.ceil(size / math.sqrt(area) - 1e-6)
    if not np.isfinite(counts).all():
        raise damaged("its coordinates make no sense")
    straight = new_grid(max(2, int(counts[1])), max(2, int(counts[0])))
    along_axes = Affine.translation(*low) @ Affine.scale(*size / straight.shape[::-1])
    reproject(
        grid,
        straight,
        src_transform=transform,
        src_crs=old.to_wkt(),
        src_nodata=np.nan,
        dst_transform=along_axes,
        dst_crs=new.to_wkt(),
        dst_nodata=np.nan,
        resampling=Resampling.bilinear,
        XSCALE=1,  # or GDAL takes the wider bounds for a coarser grid, and blurs the peaks
        YSCALE=1,
    )
    return straight, along_axes
