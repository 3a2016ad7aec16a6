"""The timeline: what happens at set times."""

import bisect
import itertools
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pydantic

from teem.behaviors.anchor import Place, place_setting
from teem.behaviors.directed import LEG, NO_LEG, WITH_THE_OTHERS
from teem.behaviors.stay_home import HAS_HOME, HOME
from teem.errors import unknown
from teem.habitat.shapes.rotation import Rotation, rotation_at
from teem.routines.orders import ORDER, SETTLE, WAIT
from teem.settings import SettingError, Settings, setting
from teem.simulation.directing import cast, landing
from teem.simulation.directing.cast import Name
from teem.simulation.herd import Herd
from teem.simulation.inputs.handles import Handle, Movable, Perch, Solid
from teem.simulation.inputs.markers import check_named
from teem.simulation.inputs.threats import Danger, frighten, startle
from teem.species.presets import plain_name

if TYPE_CHECKING:
    from teem.simulation.core import Core

MOST_POINTS = 100_000
_MOVABLE_NOUNS = ("marker", "threat", "solid", "trigger", "perch")
# An animal turns for the next point of a path this long before it would be at this one.
_CORNER_S = 0.25

_Path = Annotated[tuple[Place, ...], pydantic.Field(max_length=MOST_POINTS)]


class Step(Settings):
    do: ClassVar[str]
    time: float = setting(about="From the end of the warm-up.", unit="s", ge=-1e6, le=1e9)

    def check(self, core: "Core") -> None:
        raise NotImplementedError

    def run(self, core: "Core", ticks: int) -> None:
        """Called at each tick from its time on, with the ticks since then."""


class Mode(Step):
    """Switch a group's mode."""

    do: ClassVar[str] = "mode"
    group: Name = setting(about="Its name.")
    mode: str = setting(about='One of its modes, "cluster" or "free".')
    blend: float = setting(1.0, "How long the switch takes.", unit="s", ge=0, le=1e6)
    around: Place | None = place_setting("where it is")

    def check(self, core: "Core") -> None:
        names = cast.herd_named(core, self.group).mode_names
        if self.mode not in names:
            raise SettingError(
                f"{unknown('mode', self.mode, names, lists=True)} (add it to the group)", ("mode",)
            )
        check_named(core, self.around, ("around",))

    def run(self, core: "Core", ticks: int) -> None:
        herd = core.herds.get(self.group) if ticks == 0 else None
        if herd is not None and self.mode in herd.mode_names:
            herd.set_mode(self.mode, core.clock.time, self.blend, self.around)


class Startle(Step):
    """Frighten a group, or whoever is near a point."""

    do: ClassVar[str] = "startle"
    group: Name | None = setting(None, "By default, all.")
    at: Place | None = place_setting("the group's center")
    radius: float | None = setting(None, "By default, as far as the group reaches.", unit="m", gt=0, le=1e9)

    def check(self, core: "Core") -> None:
        if self.group is not None:
            cast.herd_named(core, self.group)
        elif self.at is None or self.radius is None:
            raise SettingError("give a group, or both `at` and `radius`")
        check_named(core, self.at, ("at",))

    def run(self, core: "Core", ticks: int) -> None:
        if ticks:
            return
        point = None if self.at is None else cast.point_of(core, self.at)
        if self.group is None and point is not None:
            startle(core, Danger(at=point[~np.isnan(point)], radius=self.radius))
        elif (herd := core.herds.get(self.group or "")) and len(herd.table):
            positions = herd.table.by_id("position")
            point = positions.mean(axis=0) if point is None else point
            reach = np.linalg.norm(cast.ways_to(core, point, positions), axis=1).max() + herd.scaled.radius
            danger = Danger(at=point[~np.isnan(point)], radius=self.radius or reach)
            frighten(core, herd, herd.table.rows_by_id, danger)


class _Staggered(Step):
    group: Name = setting(about="Its name.")
    stagger: float = setting(1.0, "From the first animal's turn to the last's.", unit="s", ge=0, le=1e6)

    def check(self, core: "Core") -> None:
        herd = cast.herd_named(core, self.group)
        cast.check_takes_orders(herd, "do")
        cast.enlist(herd)

    def ticks_since(self, core: "Core", herd: Herd) -> np.ndarray:
        """Since each one's own turn, in id order."""
        shares = (herd.variation("stagger", herd.table.by_id("id")) + 1) / 2
        delays = np.rint(shares * self.stagger * core.clock.tick_rate).astype(np.int64)
        return core.clock.tick - cast.due_tick(core, self.time) - delays

    def before(self, herd: Herd, rows: np.ndarray) -> None:
        """Order those for whom this is the next of its kind."""
        raise NotImplementedError

    def after(self, core: "Core", herd: Herd, rows: np.ndarray, ticks: np.ndarray) -> None:
        """And those for whom it was the last."""
        raise NotImplementedError


class Land(_Staggered):
    """Bring a group down to stay. Until then, those in the air stay there."""

    do: ClassVar[str] = "land"
    at: Place | None = place_setting("their home. They take the free perches nearest to it")

    def check(self, core: "Core") -> None:
        check_named(core, self.at, ("at",))
        super().check(core)

    def before(self, herd: Herd, rows: np.ndarray) -> None:
        if not herd.species.flutter:
            herd.table[ORDER.name][rows[herd.table["has_target"][rows] == 0]] = WAIT

    def after(self, core: "Core", herd: Herd, rows: np.ndarray, ticks: np.ndarray) -> None:
        herd.table[ORDER.name][rows] = SETTLE
        if self.at is not None:
            point = cast.point_of(core, self.at)
            _move_home(herd, rows[ticks == 0], point)
            landing.land_around(core, herd, rows, ticks, point)


class Release(_Staggered):
    """Let a group go. Until then, those that sit are held, whatever comes near."""

    do: ClassVar[str] = "release"
    path: _Path = setting((), "Points or names that each flies through. The last is its new home.", unit="m")
    seconds: float = setting(8.0, "They stay up for at least this long.", unit="s", ge=0, le=1e9)

    def check(self, core: "Core") -> None:
        for place in self.path:
            check_named(core, place, ("path",))
        super().check(core)

    def before(self, herd: Herd, rows: np.ndarray) -> None:
        herd.table[ORDER.name][rows[herd.is_standing(rows)]] = WAIT

    def after(self, core: "Core", herd: Herd, rows: np.ndarray, ticks: np.ndarray) -> None:
        legs, points = herd.table[LEG], _points(core, self.path)
        legs[rows[ticks == 0]] = 0
        legs[rows[legs[rows] >= len(points)]] = NO_LEG
        on_path = rows[legs[rows] != NO_LEG]
        cast.keep_aloft(
            core, herd, rows[(ticks <= self.seconds * core.clock.tick_rate) | (legs[rows] != NO_LEG)]
        )
        if len(on_path):
            _move_home(herd, rows[ticks == 0], points[-1])
            _lead_along(core, herd, on_path, points)


class Move(Step):
    """Move a marker, threat, solid, trigger or perch along straight legs, at an even speed or by `times`."""

    do: ClassVar[str] = "move"
    thing: Name = setting(about="Its name.")
    path: _Path = setting(about="Points or names. It jumps to the first.", unit="m", min_length=1)
    seconds: float = setting(0.0, "How long the whole path takes.", unit="s", ge=0, le=1e9)
    times: tuple[float, ...] = setting(
        (), "Instead, when it is at each point, counted from `time`.", unit="s"
    )
    repeat: bool = setting(False, "Start over at the end.")
    rotations: tuple[Rotation, ...] = setting(
        (), "A solid's, at each of `times` or spread evenly over `seconds`.", unit="°", max_length=MOST_POINTS
    )
    kind: Literal["marker", "threat", "solid", "trigger", "perch"] | None = setting(
        None, "Which is meant, if several things have the name."
    )

    def check(self, core: "Core") -> None:
        if (handle := self._handle(core)) is None:
            known = [name for noun in self._nouns for name in core.handles[noun]]
            fault = unknown(self.kind or "marker, threat, solid, trigger or perch", self.thing, known)
            raise SettingError(f"{fault} (add it first)", ("thing",))
        if isinstance(handle, Perch) and len(handle.ids) > 1:
            raise SettingError("has several places; add each that moves as a perch of its own", ("thing",))
        if self.rotations:
            self._check_rotations(handle)
        for place in self.path:
            check_named(core, place, ("path",))
        if self.thing in self.path:
            raise SettingError(f"can't name {self.thing!r}, which is what moves; give its place", ("path",))
        if len(set(np.isnan(_points(core, self.path)[:, 2]))) > 1:
            raise SettingError("should all have two numbers, or all three", ("path",))
        if self.times:
            is_rising = all(early < late for early, late in itertools.pairwise(self.times))
            if len(self.times) != len(self.path) or not is_rising or not abs(self.times[-1]) < 1e9:
                raise SettingError(
                    "should be one for each point of the path, each later than the last", ("times",)
                )
            if self.seconds:
                raise SettingError("give either `seconds` or `times`")
        elif len(self.path) > 1 and not self.seconds:
            raise SettingError("is required for a path of several points", ("seconds",))

    def _check_rotations(self, handle: Movable) -> None:
        if not isinstance(handle, Solid):
            raise SettingError(f"are for solids, and {self.thing!r} is a {handle.noun}", ("rotations",))
        if len({np.shape(each) for each in self.rotations}) > 1:
            raise SettingError("should all have one number, all three, or all four", ("rotations",))
        if self.times and len(self.times) != len(self.rotations):
            raise SettingError("should be one for each of `times`", ("rotations",))
        if len(self.rotations) > 1 and not (self.times or self.seconds):
            raise SettingError("is required for several rotations", ("seconds",))

    def run(self, core: "Core", ticks: int) -> None:
        whole = round(max(self.times[-1] if self.times else self.seconds, 0) * core.clock.tick_rate)
        handle = self._handle(core) if ticks <= whole or self.repeat else None
        if handle is None:
            return
        share = (ticks % whole if self.repeat else ticks) / whole if whole else 1.0
        if self.times:
            reached = share * self.times[-1]
            late = bisect.bisect(self.times, reached)
            leg = slice(max(late - 1, 0), late + 1)
            points, marks = _points(core, self.path[leg]), np.array(self.times[leg])
        else:
            points = _points(core, self.path)
            marks = np.cumsum([0, *np.linalg.norm(np.nan_to_num(np.diff(points, axis=0)), axis=1)])
            reached = share * marks[-1]
        if len(points) != len(marks):  # a point that it names is gone
            return
        place = np.array([np.interp(reached, marks, axis) for axis in points.T])
        if not isinstance(handle, Solid):
            handle.move(place[~np.isnan(place)])
            return
        # In 2D a path has no z, and a mesh that is cut by the plane must stay at its own.
        usual_z = handle.at[2] if core.space.is_flat else 0.0
        handle.move(np.nan_to_num(place, nan=usual_z), rotation=self._rotation(share))

    def _rotation(self, share: float) -> np.ndarray | None:
        if not self.rotations:
            return None
        times = self.times or range(len(self.rotations))
        return rotation_at(share * times[-1], times, self.rotations)

    @property
    def _nouns(self) -> tuple[str, ...]:
        return (self.kind,) if self.kind else _MOVABLE_NOUNS

    def _handle(self, core: "Core") -> Movable | None:
        named = (core.handles[noun] for noun in self._nouns)
        return next((each[self.thing] for each in named if self.thing in each), None)


STEPS: dict[str, type[Step]] = {kind.do: kind for kind in (Mode, Startle, Land, Release, Move)}


class Action(Handle):
    """An entry of the timeline, made by `World.schedule`."""

    noun = "action"

    def __init__(self, core: "Core", name: str, *, do: Any, **settings: Any) -> None:
        super().__init__(core, name)
        if plain_name(str(do)) not in STEPS:
            raise SettingError(unknown("action", do, STEPS, lists=True), ("do",))
        self._step = STEPS[plain_name(do)](**settings)

    @classmethod
    def checked(cls, core: "Core", name: Any, **settings: Any) -> Self:
        action = cls(core, core.free_name(cls.noun, name), **settings)
        cast.check_to_come(core, action.time)
        action._step.check(core)
        return action

    @property
    def time(self) -> float:
        return self._step.time

    @property
    def do(self) -> str:
        return self._step.do

    def _facts(self) -> dict[str, Any]:
        return {"do": self.do} | self._step.model_dump(mode="json")


def run_timeline(core: "Core") -> None:
    steps = sorted(
        (action._step for action in core.handles[Action.noun].values()), key=lambda step: step.time
    )
    for step in itertools.takewhile(lambda step: cast.due_tick(core, step.time) <= core.clock.tick, steps):
        step.run(core, core.clock.tick - cast.due_tick(core, step.time))
    if steps:
        for herd in cast.directed_herds(core):
            if herd.species.routine.takes_orders:
                _give_orders(
                    core,
                    herd,
                    [each for each in steps if isinstance(each, _Staggered) and each.group == herd.name],
                )


def _give_orders(core: "Core", herd: Herd, steps: list[_Staggered]) -> None:
    rows, ticks = herd.table.rows_by_id, [step.ticks_since(core, herd) for step in steps]
    last = np.full(len(rows), -1)
    for index, since in enumerate(ticks):
        last[since >= 0] = index
    last[~cast.is_free(herd, rows)] = len(steps)
    for index, step in enumerate(steps):
        step.after(core, herd, rows[last == index], ticks[index][last == index])
    for index, step in enumerate(steps):
        # A second landing doesn't put off the first.
        if index == 0 or type(step) is not type(steps[index - 1]):
            step.before(herd, rows[last == index - 1])


def _points(core: "Core", path: tuple[Place, ...]) -> np.ndarray:
    points = (cast.point_of(core, place) for place in path)
    return np.array([point for point in points if point is not None]).reshape(-1, 3)


def _move_home(herd: Herd, rows: np.ndarray, point: np.ndarray | None) -> None:
    if HOME in herd.table and point is not None:
        herd.table[HOME][rows], herd.table[HAS_HOME][rows] = np.nan_to_num(point), 1


def _lead_along(core: "Core", herd: Herd, rows: np.ndarray, points: np.ndarray) -> None:
    table, flight = herd.table, herd.scaled.flight
    legs = table[LEG][rows]
    ways = cast.ways_to(core, points[legs], table["position"][rows])
    distances = np.linalg.norm(ways, axis=1)
    # Going round again for a point that it has just missed would take it off the path.
    is_behind = np.einsum("ij,ij->i", ways, table["velocity"][rows]) < 0
    turn = 2 * flight.speed**2 / flight.agility
    is_reached = (distances < flight.speed * _CORNER_S) | (is_behind & (distances < turn / 2))
    table[LEG][rows[is_reached]] += 1
    cast.head_for(herd, rows, ways, WITH_THE_OTHERS)
