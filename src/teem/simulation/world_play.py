"""The methods of `World` that play with its animals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from teem.behaviors.anchor import Place
from teem.engine.native.encoding import encoded
from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.table import read_only
from teem.engine.vectors import Vec, put, vec64
from teem.errors import TeemError, unknown
from teem.habitat.landmarks import point_from, spot_from
from teem.settings import Names, Point, SettingError, Settings, setting
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.roster import Roster
from teem.simulation.play import search
from teem.simulation.play.handling import FASTEST_PUSH
from teem.simulation.play.lures import Lure
from teem.simulation.play.regions import Region
from teem.simulation.play.streams import Sink, Source
from teem.simulation.sight import USUAL_ANGLE, Sight
from teem.simulation.world_state import WorldState
from teem.simulation.zones import Zone
from teem.typos import Strict


@dataclass(frozen=True)
class Found:
    """Read-only arrays with a row an animal, the nearest first."""

    id: np.ndarray
    group: np.ndarray
    """Its group's name."""
    position: np.ndarray
    distance: np.ndarray
    """From the center, or along the ray."""

    def __len__(self) -> int:
        return len(self.id)


class _Arguments(Settings):
    at: Place | None = None
    to: Place | None = None
    start: Point | None = None
    end: Point | None = None
    toward: Point | None = None
    push: Point | None = None
    radius: float | None = setting(None, ge=0, le=1e9)
    distance: float | None = setting(None, gt=0, le=1e9)
    angle: float = setting(USUAL_ANGLE, gt=0, le=360)
    groups: Names = None


def ids_from(ids: Any) -> np.ndarray:
    wanted = np.atleast_1d(np.asarray(list(ids) if isinstance(ids, set | frozenset) else ids))
    if wanted.size and wanted.dtype.kind not in "iu":
        raise TeemError(f"ids should be whole numbers such as group.ids[mask], not {wanted.dtype}")
    return np.unique(wanted).astype(np.int64)


class Playing(Strict):
    _state: WorldState

    def _named(self, noun: str, name: Any, /, **settings: Any) -> Any:
        return self._state.new_handle(noun, self._state.registry.free_name(noun, name), **settings)

    def _keep(self, handle: Any) -> Any:
        self._state.registry[handle._noun][handle.name] = handle
        return handle

    @property
    def lures(self) -> Mapping[str, Lure]:
        """What `add_lure` has added and nobody has eaten, by name."""
        return MappingProxyType(self._state.registry["lure"])

    @property
    def regions(self) -> Mapping[str, Region]:
        """What `add_region` has added, by name."""
        return MappingProxyType(self._state.registry["region"])

    @property
    def sources(self) -> Mapping[str, Source]:
        """What `add_source` has added, by name."""
        return MappingProxyType(self._state.registry["source"])

    @property
    def sinks(self) -> Mapping[str, Sink]:
        """What `add_sink` has added, by name."""
        return MappingProxyType(self._state.registry["sink"])

    def add_lure(self, at: ArrayLike, *, name: str | None = None, **settings: Any) -> Lure:
        """Add something that animals come to and eat until it is gone. With x and y it lies on the ground.

        `settings` are `kind`, `amount`, `range` and `radius`.
        """
        return self._keep(self._named("lure", name, at=at, key=None, **settings))

    def add_region(
        self, at: ArrayLike, radius: float | None = None, *, name: str | None = None, **settings: Any
    ) -> Region:
        """Add a place where populations live. `settings` are `groups`, `hours`, and `size` for a box."""
        return self._keep(self._named("region", name, is_new=True, at=at, radius=radius, **settings))

    def add_source(
        self, at: ArrayLike, radius: float | None = None, *, name: str | None = None, **settings: Any
    ) -> Source:
        """Add a place where animals of a `group` appear, at a `rate` a second.

        The other `settings` are `toward`, `scatter`, `most`, `hours`, and `size` for a box.
        """
        return self._keep(self._named("source", name, is_new=True, at=at, radius=radius, **settings))

    def add_sink(
        self, at: ArrayLike, radius: float | None = None, *, name: str | None = None, **settings: Any
    ) -> Sink:
        """Add a place where animals are removed. `settings` are `groups`, `outside`, `hours` and `size`."""
        return self._keep(self._named("sink", name, is_new=True, at=at, radius=radius, **settings))

    def set_sight(
        self, toward: ArrayLike | None = None, *, angle: float = USUAL_ANGLE, distance: float | None = None
    ) -> None:
        """Say what the observer sees, so that populations arrive and leave elsewhere.

        Args:
            toward: The way that the camera looks. Without it, the observer sees all around.
            angle: The width in degrees of a cone that holds the whole screen, corners included.
            distance: How far off an animal can be seen. By default, `view_distance`.
        """
        given = _Arguments(toward=toward, angle=angle, distance=distance)
        if given.toward is not None and not any(given.toward):
            raise SettingError("should be a direction, not zero", ("toward",))
        self._state.clock.check_idle()
        way = point_from(given.toward and (*given.toward, 0.0))
        self._state.environment.sight = Sight(way, given.angle, given.distance or np.nan)

    def find_animals(
        self,
        at: ArrayLike,
        radius: float | None = None,
        *,
        size: ArrayLike | None = None,
        toward: ArrayLike | None = None,
        angle: float = search.USUAL_CONE,
        groups: Any = None,
    ) -> Found:
        """The animals whose centers are in a ball, in a box of a `size`, or in a cone that points `toward`.

        A cone is `radius` long and `angle` degrees wide. With x and y alone, `at` takes in every height.
        Those that are hidden, as in a burrow, aren't found.
        """
        zone, given = (
            Zone(at=at, radius=radius, size=size),
            _Arguments(toward=toward, angle=angle, groups=groups),
        )
        if zone.size and given.toward:
            raise TeemError("a cone has a radius, and no size; leave one out")
        shape = search.BOX if zone.size else search.CONE if given.toward else search.BALL
        return self._search(shape, zone.at, point_from(zone.size or given.toward), zone.radius, given)

    def find_along(
        self, start: ArrayLike, end: ArrayLike, radius: float = 0.0, *, groups: Any = None
    ) -> Found:
        """The animals whose bodies a ray of this radius meets. Solids and the ground stop it."""
        given = _Arguments(start=start, end=end, radius=radius, groups=groups)
        if given.start is None or given.end is None or len(given.start) != len(given.end):
            raise TeemError("start and end should both be x, y and z, or both x and y")
        return self._search(
            search.RAY, given.start, point_from(np.subtract(given.end, given.start).tolist()), radius, given
        )

    def _search(
        self, shape: int, at: Sequence[float], way: Vec, radius: float | None, given: _Arguments
    ) -> Found:
        state, names = self._state, np.array(list(self._state.groups), str)
        for name in set(given.groups or ()) - state.groups.keys():
            raise SettingError(unknown("group", name, state.groups), ("groups",))
        state.environment.habitat.refresh()
        groups: Any = None if given.groups is None else encoded(list(given.groups))
        query = search.Query(shape, point_from(at), way, radius or 0.0, given.angle, groups)
        most = sum(len(group.table) for group in state.groups.values())
        numbers, places = np.empty((most, 2), np.int64), np.empty((2 * most, 3))
        count = _search_into(state.roster, state.environment, query, numbers, places)
        columns = (
            numbers[:count, 0],
            names[numbers[:count, 1]],
            places[: 2 * count : 2],
            places[1 : 2 * count : 2, 0],
        )
        return Found(*(read_only(each.copy()) for each in columns))

    def hold(self, ids: int | Iterable[int], at: Any = None) -> None:
        """Take hold of animals. They stay where they are, go to a point, or go along with a named thing."""
        self._handling().hold(ids_from(ids), self._spot(_Arguments(at=at).at, "at"))

    def release(self, ids: int | Iterable[int]) -> None:
        """Let animals that are held, struck or sent go about their lives again."""
        self._handling().release(ids_from(ids))

    def send(self, ids: int | Iterable[int], to: Any, *, radius: float | None = None) -> None:
        """Send animals to within `radius` of a point, or have them follow a marker, threat or solid."""
        given = _Arguments(to=to, radius=radius)
        self._handling().send(ids_from(ids), self._spot(given.to, "to"), np.nan if radius is None else radius)

    def strike(self, ids: int | Iterable[int], push: ArrayLike = (0, 0, 0)) -> None:
        """Strike animals, so that they fall and lie, or float up. `push` is added to their velocity."""
        way = vec64((*(_Arguments(push=push).push or (0, 0)), 0.0)[:3])
        if np.linalg.norm(way) > FASTEST_PUSH:
            raise SettingError(f"should be at most {FASTEST_PUSH:g} m/s", ("push",))
        self._handling().strike(ids_from(ids), way)

    def _handling(self) -> Any:
        self._state.clock.check_idle()
        self._state.environment.habitat.refresh()
        return self._state.play.handling

    def _spot(self, place: Any, key: str) -> Any:
        self._state.registry.check_named(place, (key,))
        return spot_from(place)


@native
def _search_into(
    roster: Roster, environment: EnvironmentData, query: search.Query, numbers: I64s, places: F64s
) -> int:
    finds = search.search(roster, environment, query)
    for index, each in enumerate(finds):
        numbers[2 * index], numbers[2 * index + 1], places[6 * index + 3] = each.id, each.group, each.distance
        put(places, 2 * index, each.position)
    return len(finds)
