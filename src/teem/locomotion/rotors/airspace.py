"""The air that helicopters hold: what is left of each one's route, which no other's may come near."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from teem.engine.runtime.table import Table
from teem.locomotion.rotors.rules import CIRCLE, CLIMB, CRUISE, DESCEND, HOVER

# Over a pad, the ball that holds a helicopter is this many radii up, where it is clear of the pad itself.
OVER_A_PAD = 1.1
# One that leaves its circle stops this many of the circle's radii out, at the most.
RING_ROOM = 1.15
# Added to a distance for the corners that are cut, as a share of a radius.
_CUT_CORNERS = 0.3


class Legs(NamedTuple):
    """Straight parts of routes. Each is level or upright, and is widened all around by its ring."""

    starts: np.ndarray
    ends: np.ndarray
    rings: np.ndarray

    @classmethod
    def at(cls, point: np.ndarray) -> "Legs":
        return cls(point[None], point[None], np.zeros(1))


class Airspace:
    """The routes of all the helicopters in some tables."""

    def __init__(self, tables: Iterable[Table]) -> None:
        held = [_held(table) for table in tables if "berth" in table]
        self._owners, self._radii, self._is_flying, *legs = map(np.concatenate, zip(*held, strict=True))
        self._legs = Legs(*legs)

    def admits(self, route: Legs, owner: int, radius: float, gap: float) -> np.ndarray:
        """Whether each leg keeps a span and the `gap` from flying ones, and a span from those on pads.

        One that is too near already may go anywhere that is no nearer.
        """
        start = Legs.at(route.starts[0])
        needed = np.minimum(self._needed(radius, gap), _gaps(start, self._legs)[0] - 0.01 * radius)
        return (_gaps(route, self._legs) >= np.maximum(needed, 1e-9))[:, self._owners != owner].all(axis=1)

    def has_room(self, place: np.ndarray, others: np.ndarray, radius: float, gap: float) -> bool:
        """Whether a newcomer may start there, after `others` like it."""
        is_apart = np.linalg.norm(others - place, axis=1) >= (2 + _CUT_CORNERS) * radius + gap
        gaps = _gaps(Legs.at(place), self._legs)
        return bool(is_apart.all() and (gaps >= self._needed(radius, gap)).all())

    def _needed(self, radius: float, gap: float) -> np.ndarray:
        return (2 + _CUT_CORNERS) * np.maximum(self._radii, radius) + gap * self._is_flying


def _held(table: Table) -> tuple[np.ndarray, ...]:
    stage, here, corner = table["state"][:, None], table["position"], table["corner"]
    is_flying, rings = np.isin(stage, (HOVER, CLIMB, CRUISE, DESCEND, CIRCLE)), table["ring"][:, None]
    aim = np.where(is_flying & (stage != CIRCLE), table["aim"], here)
    is_bound, circles = np.isin(stage, (CLIMB, CRUISE)) & (rings == 0), is_flying & (rings > 0)
    corner = np.where(is_bound | circles, corner, aim)
    starts = here, np.where(circles, corner, aim), corner
    ends = aim, corner, np.where(is_bound, table["berth"], corner)
    widths = 0 * rings, RING_ROOM * rings * circles, 0 * rings
    each = table["id"], table["rotor_radius"], is_flying[:, 0]
    return *(np.tile(column, 3) for column in each), *map(np.concatenate, (starts, ends)), np.ravel(widths)


def _gaps(ours: Legs, theirs: Legs) -> np.ndarray:
    """The least distance between each of our legs and each of theirs."""
    ends = ours.starts[:, None], ours.ends[:, None], theirs.starts[None], theirs.ends[None]
    a, b, c, d = (each[..., 0] + 1j * each[..., 1] for each in ends)
    across = np.minimum.reduce([_to_line(a, c, d), _to_line(b, c, d), _to_line(c, a, b), _to_line(d, a, b)])
    across *= ~(_parts(a, b, c, d) & _parts(c, d, a, b))
    a, b, c, d = (each[..., 2] for each in ends)
    between = np.maximum(np.minimum(a, b) - np.maximum(c, d), np.minimum(c, d) - np.maximum(a, b))
    return np.hypot(np.maximum(across - ours.rings[:, None] - theirs.rings, 0), np.maximum(between, 0))


def _to_line(point: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The distance from a point to a segment on the map, whose places are complex numbers here."""
    way = end - start
    share = ((point - start) * way.conj()).real / np.maximum(np.abs(way) ** 2, 1e-18)
    return np.abs(point - start - way * share.clip(0, 1))


def _parts(start: np.ndarray, end: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Whether two points lie on different sides of a line."""
    return ((first - start) * (end - start).conj()).imag * ((second - start) * (end - start).conj()).imag < 0
