"""Named points that the host moves, for behaviors to follow."""

from typing import Any

from numpy.typing import ArrayLike

from teem.habitat.landmarks import MARKER, point_from
from teem.settings import Point, Settings, setting
from teem.simulation.inputs.handles import Movable
from teem.simulation.registry import Registry


class MarkerSettings(Settings):
    """A named point, which a tether or a circle can follow."""

    at: Point = setting(about="x, y and z, or x and y for every height.", unit="m")


class Marker(Movable):
    """A point that frightens nobody and blocks nothing, made by `World.add_marker`."""

    _noun = "marker"

    def __init__(self, registry: Registry, name: str, **settings: Any) -> None:
        super().__init__(registry, name)
        self._spot = MarkerSettings(**settings)
        self._landmark = registry.landmarks.new(name, MARKER, point_from(self._spot.at))
        registry.landmarks.add(self._landmark)

    def _removed(self) -> None:
        self._registry.landmarks.remove(self._landmark)

    def move(self, at: ArrayLike) -> None:
        self._check_editable()
        self._spot = MarkerSettings(at=at)
        self._landmark.point = point_from(self._spot.at)

    def _where(self) -> tuple[float, ...]:
        return self._spot.at

    def _facts(self) -> dict[str, Any]:
        return self._spot.model_dump(mode="json")

    def _parts(self) -> dict[str, Any]:
        return {"landmark": self._landmark}
