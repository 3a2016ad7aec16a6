"""Spheres and capsules."""

from abc import abstractmethod
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.vectors import vec64
from teem.habitat.shapes.pieces import Detail, Pieces, frames_along, unit_capsule
from teem.habitat.shapes.settings import CapsuleSettings, Options, SphereSettings
from teem.habitat.shapes.shape import REQUIRED, SettingsT, Shape, listed, plain_triangles, skin_from
from teem.habitat.shapes.skins import ROUND_RINGS, ROUND_SIDES, capsule_skin
from teem.readers.model import Material, Part

_SMOOTH = Detail(ROUND_SIDES, ROUND_RINGS)


class _Round(Shape[SettingsT]):
    @abstractmethod
    def _rod(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The ends of the axis, and the radius."""

    def _pieces(self) -> Pieces:
        start, end, radius = self._rod()
        if self.hollow:
            # A rounded piece is solid all through, so a tank needs a skin of triangles.
            return plain_triangles(skin_from(capsule_skin, vec64(start), vec64(end), radius), encloses=False)
        return Pieces(np.array([[start, end, end]]), np.array([radius]), np.zeros(1, bool))

    def _parts(self) -> list[Part]:
        start, end, radius = self._rod()
        directions, at_end, faces = unit_capsule(_SMOOTH, has_shaft=bool((start != end).any()))
        normals = directions @ frames_along((end - start)[None])[0]
        positions = np.where(at_end[:, None], end, start) + radius * normals
        return [Part(positions, faces, normals, material=Material(double_sided=False))]


class Sphere(_Round[SphereSettings]):
    """A ball centered on `at`."""

    _kind = "sphere"
    _settings_type = SphereSettings

    def __init__(self, radius: float = REQUIRED, **options: Unpack[Options]) -> None:
        super().__init__(radius=radius, **options)

    def _rod(self) -> tuple[np.ndarray, np.ndarray, float]:
        return np.zeros(3), np.zeros(3), self._settings.radius

    def _described(self) -> str:
        return f"sphere of radius {self._settings.radius:g} m"


class Capsule(_Round[CapsuleSettings]):
    """All points within `radius` of the line from `start` to `end`: a wire, a pole or a branch."""

    _kind = "capsule"
    _settings_type = CapsuleSettings

    def __init__(
        self,
        start: ArrayLike = REQUIRED,
        end: ArrayLike = REQUIRED,
        radius: float = REQUIRED,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(start=start, end=end, radius=radius, **options)

    def _rod(self) -> tuple[np.ndarray, np.ndarray, float]:
        return np.array(self._settings.start), np.array(self._settings.end), self._settings.radius

    def _described(self) -> str:
        start, end, radius = self._settings.start, self._settings.end, self._settings.radius
        return f"capsule of radius {radius:g} m from {listed(start)} to {listed(end)}"
