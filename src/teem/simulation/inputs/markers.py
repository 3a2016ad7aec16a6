"""Named points that the host moves, for behaviors to follow."""

from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from teem.errors import unknown
from teem.settings import Point, SettingError, Settings, setting
from teem.simulation.inputs.handles import Movable

if TYPE_CHECKING:
    from teem.simulation.core import Core

OBSERVER = "observer"
_PLACED_NOUNS = ("marker", "threat", "solid")


class Spot(Settings):
    """A named point, which a tether or a circle can follow."""

    at: Point = setting(about="x, y and z, or x and y for every height.", unit="m")


class Marker(Movable):
    """A point that frightens nobody and blocks nothing, made by `World.add_marker`."""

    noun = "marker"

    def __init__(self, core: "Core", name: str, **settings: Any) -> None:
        super().__init__(core, name)
        self._spot = Spot(**settings)

    def move(self, at: ArrayLike) -> None:
        self._check_editable()
        self._spot = Spot(at=at)

    def _where(self) -> tuple[float, ...]:
        return self._spot.at

    def _facts(self) -> dict[str, Any]:
        return self._spot.model_dump(mode="json")


def locate(core: "Core", name: str) -> tuple[float, ...] | None:
    for noun in _PLACED_NOUNS:
        if name in core.handles[noun]:
            return core.handles[noun][name].at
    return core.observer if name == OBSERVER else None


def check_named(core: "Core", place: Any, where: tuple[str, ...]) -> None:
    known = [OBSERVER, *(name for noun in _PLACED_NOUNS for name in core.handles[noun])]
    if isinstance(place, str) and place not in known:
        raise SettingError(f"{unknown('marker, threat or solid', place, known)} (add it first)", where)
