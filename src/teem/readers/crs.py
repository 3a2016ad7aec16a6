"""PROJ, kept from the network and from the grids that a file's coordinate system may name."""

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyproj

Move = Callable[[np.ndarray], np.ndarray]

_NAMES_A_FILE = re.compile(r"PARAMETERFILE|(grids|file|init|model)\s*=\s*(?!@null\b(?!,))", re.IGNORECASE)


def parts_of(system: int | str) -> list[Any]:
    """The parts of an EPSG code's or WKT's system, horizontal first, without shifts that need a grid."""
    whole = _without_grid(
        pyproj.CRS.from_epsg(system) if isinstance(system, int) else pyproj.CRS.from_wkt(system)
    )
    parts = [_without_grid(part) for part in whole.sub_crs_list or [whole]]
    if _NAMES_A_FILE.search(parts[0].to_wkt()):
        raise pyproj.exceptions.CRSError("it names a file")
    return parts


def move_between(source: Any, target: Any) -> Move:
    """A function of (n, 2) points, with the easting or longitude first."""
    with _offline():
        transformer = pyproj.Transformer.from_crs(source, target, always_xy=True)

    def move(points: np.ndarray) -> np.ndarray:
        with _offline():
            return np.column_stack(transformer.transform(*points.T.tolist()))

    return move


def _without_grid(crs: Any) -> pyproj.CRS:
    # Judge by the system's text, since merely asking for its operation makes PROJ open the grid.
    return crs.source_crs if crs.is_bound and _NAMES_A_FILE.search(crs.to_wkt()) else crs


@contextlib.contextmanager
def _offline() -> Iterator[None]:
    """Keep PROJ offline. It downloads grids of shifts if the environment lets it, as conda's does."""
    was_online = pyproj.network.is_network_enabled()
    pyproj.network.set_network_enabled(False)
    try:
        yield
    finally:
        pyproj.network.set_network_enabled(was_online)
