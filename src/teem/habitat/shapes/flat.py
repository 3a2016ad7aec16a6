"""Solids for 2D worlds."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from teem.habitat.shapes.pieces import Pieces
from teem.habitat.shapes.prisms import checked_rings, prism
from teem.habitat.shapes.rounds import Sphere
from teem.habitat.shapes.settings import CircleSettings, Options, PolygonSettings
from teem.habitat.shapes.shape import REQUIRED, Shape, plain_triangles, skin_from
from teem.habitat.shapes.skins import prism_skin
from teem.readers.model import Part
from teem.readers.polygons import triangulate_rings


class Circle(Sphere):
    """A disk centered on `at`."""

    _kind = "circle"
    _settings_type = CircleSettings

    def _described(self) -> str:
        return f"circle of radius {self._settings.radius:g} m"


class Polygon(Shape[PolygonSettings]):
    """An outline, which may be concave or have holes."""

    _kind = "polygon"
    _settings_type = PolygonSettings

    def __init__(
        self, corners: ArrayLike = REQUIRED, *, holes: Sequence[ArrayLike] = (), **options: Unpack[Options]
    ) -> None:
        super().__init__(corners=corners, holes=holes, **options)
        self._rings = checked_rings(self._settings.corners, self._settings.holes, "corners")

    def _pieces(self) -> Pieces:
        return plain_triangles(skin_around(self._rings), encloses=True)

    def _parts(self) -> list[Part]:
        return [walls_around(self._rings)]

    def _described(self) -> str:
        return f"polygon of {len(self._rings[0])} corners"


def _reach(rings: list[np.ndarray]) -> float:
    """Half the height of a prism through z = 0, so that from inside a wall is always nearer than an end."""
    return float(np.ptp(rings[0], axis=0).min())


def walls_around(rings: list[np.ndarray]) -> Part:
    return prism(rings, -_reach(rings), _reach(rings))


def skin_around(rings: list[np.ndarray]) -> np.ndarray:
    edges = np.concatenate([np.hstack([ring, np.roll(ring, -1, axis=0)]) for ring in rings])
    return skin_from(prism_skin, edges, np.concatenate(rings)[triangulate_rings(rings)], _reach(rings))
