"""Shapes with upright sides and flat ends: boxes, cylinders and extruded polygons."""

import math
import re
from collections.abc import Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.vectors import vec64
from teem.habitat.shapes.pieces import Pieces
from teem.habitat.shapes.settings import BoxSettings, CylinderSettings, ExtrusionSettings, Options, Ring
from teem.habitat.shapes.shape import REQUIRED, SettingsT, Shape, plain_triangles, skin_from
from teem.habitat.shapes.skins import box_skin
from teem.readers.model import Material, Part, unit_vectors
from teem.readers.polygons import signed_area, triangulate_rings
from teem.settings import SettingError

_CYLINDER_TOLERANCE_M = 0.01
_FEWEST_SIDES, _MOST_SIDES = 24, 256

_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_TWO_TRIANGLES = np.array([(0, 1, 2), (0, 2, 3)])
_ONE_SIDED = Material(double_sided=False)


class Faceted(Shape[SettingsT]):
    """A shape that collides as the very triangles that are drawn."""

    def _pieces(self) -> Pieces:
        (part,) = self._parts()
        return plain_triangles(part.positions[part.faces], encloses=True)


class Box(Shape[BoxSettings]):
    """A block centered on `at`. With one size 0, it is a wall or a floor of no thickness."""

    _kind = "box"
    _settings_type = BoxSettings

    def __init__(self, size: ArrayLike = REQUIRED, **options: Unpack[Options]) -> None:
        super().__init__(size=size, **options)

    def _pieces(self) -> Pieces:
        size = self._settings.size
        return plain_triangles(skin_from(box_skin, vec64(size)), encloses=0 not in size)

    def _parts(self) -> list[Part]:
        size = self._settings.size
        if 0 in size:
            corners = np.insert(_SQUARE, size.index(0), 0, axis=1) * size
            return [Part(corners, _TWO_TRIANGLES, material=Material(double_sided=True))]
        return [prism([_SQUARE * size[:2]], -size[2] / 2, size[2] / 2)]

    def _described(self) -> str:
        return f"box of {' × '.join(f'{side:g}' for side in self._settings.size)} m"


class Cylinder(Faceted[CylinderSettings]):
    """An upright column with flat ends, centered on `at`. Its sides are flat strips within 1 cm of round."""

    _kind = "cylinder"
    _settings_type = CylinderSettings

    def __init__(
        self, radius: float = REQUIRED, height: float = REQUIRED, **options: Unpack[Options]
    ) -> None:
        super().__init__(radius=radius, height=height, **options)

    def _parts(self) -> list[Part]:
        radius, height = self._settings.radius, self._settings.height
        # A chord of n sides falls short of the circle by at most radius × (π / n)² / 2.
        needed = min(math.pi * math.sqrt(radius / (2 * _CYLINDER_TOLERANCE_M)), _MOST_SIDES)
        sides = max(_FEWEST_SIDES, 4 * math.ceil(needed / 4))
        angles = np.arange(sides) * (math.tau / sides)
        circle = radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        return [prism([circle], -height / 2, height / 2, is_round=True)]

    def _described(self) -> str:
        return f"cylinder of radius {self._settings.radius:g} m and height {self._settings.height:g} m"


class Extrusion(Faceted[ExtrusionSettings]):
    """A polygon, concave or with holes, raised from its base at `at` to `height` above that."""

    _kind = "extrusion"
    _settings_type = ExtrusionSettings

    def __init__(
        self,
        polygon: ArrayLike = REQUIRED,
        height: float = REQUIRED,
        *,
        holes: Sequence[ArrayLike] = (),
        **options: Unpack[Options],
    ) -> None:
        super().__init__(polygon=polygon, height=height, holes=holes, **options)
        self._rings = checked_rings(self._settings.polygon, self._settings.holes, "polygon")

    def _parts(self) -> list[Part]:
        return [prism(self._rings, 0.0, self._settings.height)]

    def _described(self) -> str:
        holes = len(self._rings) - 1
        with_holes = f" and {holes} hole{'s' * (holes > 1)}" if holes else ""
        return f"extrusion of {len(self._rings[0])} corners{with_holes}, {self._settings.height:g} m high"


def checked_rings(corners: Ring, holes: Sequence[Ring], key: str) -> list[np.ndarray]:
    outline = _ring(corners, key)
    _check_simple(outline, [], key, "the outline crosses or touches itself", "list its corners in order")
    courtyards = [_ring(hole, "holes")[::-1] for hole in holes]
    if courtyards:
        fault = "a hole crosses an outline or lies outside the polygon"
        _check_simple(outline, courtyards, "holes", fault, "keep the holes inside and apart")
    return [outline, *courtyards]


def _ring(corners: Sequence[Sequence[float]], key: str) -> np.ndarray:
    """The corners counterclockwise, with none repeated, as the last often repeats the first."""
    points = np.array(corners, np.float64)
    points = points[(points != np.roll(points, -1, axis=0)).any(axis=1)]
    if len(points) < 3 or np.linalg.matrix_rank(points - points[0]) < 2:
        raise SettingError("needs three corners that are not in a line; for a thin wall, use a box", (key,))
    return points if signed_area(points) >= 0 else points[::-1]


def _check_simple(outline: np.ndarray, holes: list[np.ndarray], key: str, fault: str, cure: str) -> None:
    import shapely  # Only extrusions pay for loading it.

    polygon = shapely.Polygon(outline, holes)
    if not polygon.is_valid:
        place = re.search(r"\[(\S+) (\S+)\]", shapely.is_valid_reason(polygon))
        near = f" near ({float(place[1]):g}, {float(place[2]):g})" if place else ""
        raise SettingError(f"{fault}{near}; {cure}", (key,))


def prism(rings: list[np.ndarray], bottom: float, top: float, is_round: bool = False) -> Part:
    """The closed solid over a counterclockwise outline and its clockwise holes."""
    starts = np.concatenate(rings)
    ends = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings])
    count = len(starts)
    # Each wall has four vertices of its own, and each end a copy of the rings, for their different normals.
    plan = np.concatenate([starts, ends, ends, starts, starts, starts])
    heights = np.repeat([bottom, bottom, top, top, top, bottom], count)
    along = ends - starts
    outward = plan[: 4 * count] if is_round else np.tile(along[:, ::-1] * (1, -1), (4, 1))
    normals = np.zeros((len(plan), 3))
    normals[: 4 * count, :2] = outward
    normals[4 * count :, 2] = np.repeat([1, -1], count)

    walls = (np.arange(count)[:, None, None] + _TWO_TRIANGLES * count).reshape(-1, 3)
    roof = triangulate_rings(rings)
    faces = np.concatenate([walls, roof + 4 * count, roof[:, ::-1] + 5 * count])
    return Part(np.column_stack([plan, heights]), faces, unit_vectors(normals), material=_ONE_SIDED)
