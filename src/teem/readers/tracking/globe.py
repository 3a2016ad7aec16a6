"""Longitude and latitude as meters east, north and up."""

from pathlib import Path

import numpy as np

from teem.readers.tracking.sightings import warn

# Within this of its center, a flat map stretches no distance by more than 0.4%.
_FLAT_REACH_M = 1e6


def in_meters(places: np.ndarray, source: Path) -> np.ndarray:
    """Meters from (n, 3) degrees on WGS 84 and heights, around their center, even across the date line."""
    import pyproj  # on use, since it is slow to import

    east, north = np.radians(places[:, :2].T)
    x, y, z = np.mean([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=1)
    longitude, latitude = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
    center = f"+lon_0={longitude:.9f} +lat_0={latitude:.9f} +ellps=WGS84"
    flat = np.column_stack(pyproj.Transformer.from_pipeline(f"+proj=aeqd {center}").transform(*places.T))
    if (np.hypot(*flat[:, :2].T) <= _FLAT_REACH_M).all():
        return flat
    warn(
        source,
        "spans too much of the globe for a flat map, so it is measured in space: distances are straight "
        "lines, and Z is up at its center. For a true `height`, measure a smaller region",
    )
    pipeline = f"+proj=pipeline +step +proj=cart +ellps=WGS84 +step +proj=topocentric {center}"
    return np.column_stack(pyproj.Transformer.from_pipeline(pipeline).transform(*places.T))
