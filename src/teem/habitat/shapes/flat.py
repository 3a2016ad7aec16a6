"""Solids for 2D worlds."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from teem.habitat.shapes.prisms import Faceted, checked_rings, prism
from teem.habitat.shapes.rounds import Sphere
from teem.habitat.shapes.settings import CircleSettings, Options, PolygonSettings
from teem.habitat.shapes.shape import REQUIRED
from teem.readers.model import Part


class Circle(Sphere):
    """A disk centered on `at`."""

    _kind = "circle"
    _settings_type = CircleSettings

    def _described(self) -> str:
        return f"circle of radius {self._settings.radius:g} m"


class Polygon(Faceted[PolygonSettings]):
    """An outline, which may be concave or have holes."""

    _kind = "polygon"
    _settings_type = PolygonSettings

    def __init__(
        self, corners: ArrayLike = REQUIRED, *, holes: Sequence[ArrayLike] = (), **options: Unpack[Options]
    ) -> None:
        super().__init__(corners=corners, holes=holes, **options)
        self._rings = checked_rings(self._settings.corners, self._settings.holes, "corners")

    def _parts(self) -> list[Part]:
        return [walls_around(self._rings)]

    def _described(self) -> str:
        return f"polygon of {len(self._rings[0])} corners"


def walls_around(rings: list[np.ndarray]) -> Part:
    """A prism through z = 0, so tall that from anywhere inside a wall is nearer than an end."""
    reach = float(np.ptp(rings[0], axis=0).min())
    return prism(rings, -reach, reach)
