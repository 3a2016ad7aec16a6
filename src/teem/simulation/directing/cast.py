"""Telling a group's animals what to do for one tick."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pydantic

from teem.behaviors.anchor import Place
from teem.behaviors.directed import ERRAND, ERRAND_DUE, GOAL, HEED, UNDIRECTED, WANTED, Directed
from teem.engine.vectors import shortest_ways
from teem.errors import unknown
from teem.habitat.perches import NO_PERCH, NOBODY
from teem.locomotion.flight import Flight
from teem.routines.base import Courier
from teem.routines.orders import NO_ORDER, ORDER, WAIT
from teem.settings import SettingError
from teem.simulation import perching
from teem.simulation.herd import Herd
from teem.simulation.inputs.markers import locate

if TYPE_CHECKING:
    from teem.simulation.core import Core

Name = Annotated[str, pydantic.BeforeValidator(lambda thing: getattr(thing, "name", thing))]
"""A group's or a handle's. The thing itself does as well."""


def herd_named(core: "Core", name: str) -> Herd:
    if name not in core.herds:
        raise SettingError(f"{unknown('group', name, core.herds)} (add it first)", ("group",))
    return core.herds[name]


def check_takes_orders(herd: Herd, key: str) -> None:
    species = herd.species
    if not species.routine.takes_orders:
        cure = (
            'give its group routine = "roosting" or "perching"' if species.swim is None else "fish never do"
        )
        raise SettingError(f"group {herd.name!r} can't be told to perch; {cure}", (key,))


def due_tick(core: "Core", time: float) -> int:
    return core.first_tick + round(time * core.clock.tick_rate)


def check_to_come(core: "Core", time: float) -> None:
    if due_tick(core, time) < core.clock.tick:
        raise SettingError(f"{time:g} s has passed; it is now {core.shot_time:g} s", ("time",))


def point_of(core: "Core", place: Place) -> np.ndarray | None:
    """With a z of NaN for any height, or None for a name that has gone."""
    point = locate(core, place) if isinstance(place, str) else place
    return None if point is None else np.array((*point[: core.settings.dimensions], np.nan)[:3])


def ways_to(core: "Core", point: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return shortest_ways(np.nan_to_num(point - positions), core.space.box.period)


def enlist(herd: Herd) -> None:
    """Only groups that are directed pay for it."""
    if Directed.name not in herd.behaviors:
        herd.retune(herd.species.changed(behaviors={Directed.name: {}}))


def directed_herds(core: "Core") -> list[Herd]:
    return [herd for herd in core.herds.values() if Directed.name in herd.behaviors]


def stand_down(core: "Core", herd: Herd) -> None:
    table = herd.table
    table[HEED][:] = UNDIRECTED
    if ORDER.name in table:
        table[ORDER.name][:] = NO_ORDER
        errands = table[ERRAND]
        core.habitat.perches.assign(errands[(errands != NO_PERCH) & (errands != table["perch"])], NOBODY)
        errands[:] = NO_PERCH


def is_free(herd: Herd, rows: np.ndarray) -> np.ndarray:
    return herd.table[ERRAND][rows] == NO_PERCH


def steer(herd: Herd, rows: np.ndarray, wanted: np.ndarray, goal: np.ndarray, heed: Any) -> None:
    herd.table[WANTED][rows], herd.table[GOAL][rows], herd.table[HEED][rows] = wanted, goal, heed


def head_for(herd: Herd, rows: np.ndarray, ways: np.ndarray, heed: int) -> None:
    distances = np.linalg.norm(ways, axis=1, keepdims=True)
    steer(herd, rows, ways * (flight_of(herd, rows).speed / np.maximum(distances, 1e-9)), ways, heed)


def keep_aloft(core: "Core", herd: Herd, rows: np.ndarray) -> None:
    """`rows` are in id order."""
    if herd.species.routine.takes_orders:
        perching.take_off(core, herd, rows[herd.table["has_target"][rows] != 0])
        herd.table[ORDER.name][rows] = WAIT


def send(core: "Core", herd: Herd, rows: np.ndarray, perches: Any, due: int) -> None:
    """To perches that nobody else holds."""
    table = herd.table
    table[ERRAND][rows], table[ERRAND_DUE][rows], table[ORDER.name][rows] = perches, due, WAIT
    core.habitat.perches.assign(table[ERRAND][rows], table["id"][rows])


def send_on_errands(core: "Core", herd: Herd) -> None:
    if (herd.table[ERRAND] != NO_PERCH).any():
        for courier in filter(None, _couriers(core, herd)):
            courier.run()


def seconds_to_land(core: "Core", herd: Herd, row: int, feet: np.ndarray) -> float:
    """If it left now. NaN where it sees no way."""
    courier = _couriers(core, herd)[herd.table["cohort"][row]]
    return courier.seconds_needed(row, feet) if courier else np.nan


def is_punctual(core: "Core", herd: Herd) -> bool:
    return all(courier.is_punctual for courier in filter(None, _couriers(core, herd)))


def takes_orders(herd: Herd, rows: np.ndarray) -> np.ndarray:
    return herd.by_cohort(lambda cohort: cohort.species.routine.takes_orders, rows)


def flight_of(herd: Herd, rows: np.ndarray) -> Flight:
    """That of the slowest species among them, which sets what they can do together."""
    numbers = np.unique(herd.table["cohort"][rows]) if len(herd.cohorts) > 1 and len(rows) else [0]
    return min((herd.cohorts[number].scaled.flight for number in numbers), key=lambda flight: flight.speed)


def _couriers(core: "Core", herd: Herd) -> list[Courier | None]:
    """Directing comes before a tick takes up its inputs, so the solids and tiles may be out of date."""
    core.habitat.refresh()
    return [plan.courier for plan in core.plan(herd).cohorts]
