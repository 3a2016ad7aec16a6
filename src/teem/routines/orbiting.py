"""Moths. One that passes near a lamp turns its back to the light, and so circles it, stalls and dives."""

import math
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import node_of
from teem.engine.native.kinds import F64s
from teem.engine.native.marks import inline, native
from teem.engine.random import smooth_noise
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.schedule import SENSE
from teem.engine.runtime.table import NO_ROW, Column
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import Vec, clamp, cross, get, length, put, unit, widen
from teem.habitat.perch_search import ANY_KIND, PerchArrays, nearest_free
from teem.habitat.perch_store import PerchStore
from teem.locomotion import intent
from teem.locomotion.animals import Animals, is_due
from teem.routines.aloft import UNSTEERED, Hovering, is_about
from teem.routines.base import PERCHING_COLUMNS
from teem.routines.senses import Kit, Places, Senses, enter, is_over, nearest_place, trait_of
from teem.routines.surroundings import is_open
from teem.settings import setting

_STATES = ("fly", "hide", "orbit")
_FLY, _ORBIT = 0, 2
_WHIM_S, _ESCAPED_S = 0.45, 3.0


class Orbiting(Hovering):
    """Wander, and circle any lamp that it passes. It is for species with a `hover` table."""

    name: ClassVar[str] = "orbiting"
    state_names: ClassVar[tuple[str, ...]] = _STATES
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {"orbit": {**UNSTEERED, "avoid_solids": 0.0}}
    columns: ClassVar[tuple[Column, ...]] = (
        *Hovering.columns,
        *PERCHING_COLUMNS,
        Column("lamp", np.float64, (3,)),
    )

    lamps: str = setting("lamp", "The markers whose names begin with this are lamps.")
    kinds: tuple[str, ...] = setting(("street_lamp",), "The perches of these kinds are lamps too.")
    capture: float = setting(2.0, "A lamp takes hold of it this near.", unit="m", gt=0, le=1e4)
    radius: float = setting(0.5, "The usual radius of its orbit.", unit="m", gt=0, le=1e4)
    orbit: float = setting(60.0, "How long it usually takes to get away.", unit="s", ge=0, le=1e9)

    @native
    def bind(self, kit: Kit, perches: PerchStore) -> None:
        mover, senses = kit.mover, kit.senses(self.name)
        kit.steps.call(_index, perches, stage=SENSE)
        lamps = _Lamps(
            mover.table.flat("lamp"),
            kit.places(self.lamps),
            perches.arrays(node_of(self.kinds), False),
            self.capture,
            self.radius,
            self.orbit,
            mover.flight.speed,
        )
        kit.decide(_orbit.bind(mover.animals, senses, lamps), senses)


class _Lamps(NamedTuple):
    own: F64s
    markers: Places
    perches: PerchArrays
    capture: float
    radius: float
    orbit: float
    speed: float


@inline
def _index(perches: PerchStore) -> None:
    perches.index()


@inline
def _lamp_near(senses: Senses, lamps: _Lamps, position: Vec) -> Vec:
    lamp = nearest_place(lamps.markers, senses, position, lamps.capture)
    perch = nearest_free(lamps.perches, position, lamps.capture, ANY_KIND) if math.isnan(lamp.x) else NO_ROW
    # Such a perch is on top of the lamp, whose light is just under it.
    return (
        lamp
        if perch == NO_ROW
        else get(lamps.perches.places, perch) - senses.around.space.up * (lamps.radius / 2)
    )


@Rule
def _orbit(row: int, animals: Animals, senses: Senses, lamps: _Lamps) -> None:
    if not is_about(row, animals, senses):
        return
    position, is_orbiting = get(animals.position, row), animals.state[row] == _ORBIT
    if is_due(animals, row, senses.considering):
        lamp = _lamp_near(senses, lamps, position)
        is_held = not math.isnan(lamp.x) and is_over(row, animals, senses) != is_orbiting
        # The light shines out of its own housing, but through no wall.
        sight = unit(lamp - position) * max(length(lamp - position) - lamps.radius / 2, 1e-6)
        if is_held != is_orbiting and (is_orbiting or is_open(senses.around, position, sight, 0.0)):
            enter(row, animals, senses, _ORBIT if is_held else _FLY, lamps.orbit if is_held else _ESCAPED_S)
        if is_held:
            put(lamps.own, row, lamp)
    if animals.state[row] != _ORBIT:
        intent.intend(senses.intent, row, intent.DRIFT, ORIGIN)
        return
    # It flies at right angles to the light, in a plane that keeps tipping.
    trait, out = trait_of(row, animals, senses), position - get(lamps.own, row)
    whim = widen(
        smooth_noise(senses.key, animals.ids[row], animals.tick[0] / (_WHIM_S * senses.rate) + trait.z)
    )
    upright = float(not senses.around.space.is_flat)
    axis = Vec(whim.x * upright, whim.y * upright, math.copysign(0.9, trait.x))
    inward = clamp(2 * (length(out) / (lamps.radius * (1 + 0.35 * trait.y + 0.3 * whim.z)) - 1), -1.0, 2.0)
    way = unit(unit(cross(axis, out)) - unit(out) * (inward + 0.3))
    intent.intend(senses.intent, row, intent.GO, way * (lamps.speed * (1 + 0.35 * whim.z)))
