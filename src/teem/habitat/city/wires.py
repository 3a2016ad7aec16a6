"""Power lines: their poles, and the wires that sag between them."""

from collections.abc import Sequence

import numpy as np
import shapely

from teem.city_plan import PowerLine
from teem.habitat.city.geometry import HeightsAt, Spots, along, raised

POLE_HEIGHT_M, CROSSARM_HEIGHT_M, CROSSARM_REACH_M = 9.5, 8.7, 1.1
WIRE_RADIUS_M = 0.012
# Where the wires meet a pole: to its left, and up.
WIRE_SEATS = ((-1.0, CROSSARM_HEIGHT_M + 0.2), (1.0, CROSSARM_HEIGHT_M + 0.2), (0.14, 7.2))

_SAG = 0.025  # of the span
_MOST_SAG = 0.2  # of the pole's height
_LINKS = 8


def poles_of(line: PowerLine) -> np.ndarray:
    """A line's poles as rows of x, y, yaw and scale. Each pole faces along the line."""
    places = shapely.get_coordinates(line.line)
    east, north = np.gradient(places, axis=0).T
    return np.column_stack([places, np.arctan2(north, east), np.full(len(places), line.scale)])


def links_of(lines: Sequence[PowerLine], ground: HeightsAt) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the wires' straight links, in order along each wire."""
    chains = [np.empty((0, _LINKS + 1, 3))]
    shares = np.linspace(0, 1, _LINKS + 1)
    for line in lines:
        poles = poles_of(line)
        places, left = poles[:, :2], np.column_stack([-np.sin(poles[:, 2]), np.cos(poles[:, 2])])
        spans, levels = np.linalg.norm(np.diff(places, axis=0), axis=1), ground(places)
        sags = np.minimum(_SAG * spans, _MOST_SAG * POLE_HEIGHT_M * line.scale)
        for aside, up in np.multiply(WIRE_SEATS, line.scale):
            seats = raised(places + aside * left, levels + up)
            chain = seats[:-1, None] + np.diff(seats, axis=0)[:, None] * shares[:, None]
            chain[..., 2] -= sags[:, None] * 4 * shares * (1 - shares)
            chains.append(chain)
    points = np.concatenate(chains)
    return points[:, :-1].reshape(-1, 3), points[:, 1:].reshape(-1, 3)


def wire_spots(starts: np.ndarray, ends: np.ndarray, gap: float) -> Spots:
    points, links = along(starts, ends, gap)
    runs = (ends - starts)[links]
    secants = np.linalg.norm(runs, axis=1) / np.linalg.norm(runs[:, :2], axis=1)
    return Spots("wire", raised(points[:, :2], points[:, 2] + WIRE_RADIUS_M * secants))
