"""What the routines that aim a body share: the hour, danger, neighbors, markers, timers and events."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.avoid_others import DODGE
from teem.behaviors.avoid_threats import FRIGHT
from teem.behaviors.others import Others
from teem.behaviors.resources import Threats
from teem.behaviors.seek_destination import Destinations, destinations_of
from teem.behaviors.unease import Unease, away_from, unease_of
from teem.engine.native.encoding import encoded
from teem.engine.native.kinds import Bools, F32s, F64s, I64s, Key, U8s
from teem.engine.native.marks import built_in, inline, native, shared
from teem.engine.random import Seed, random_vec
from teem.engine.runtime.arrays import part
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.rules import Bound
from teem.engine.runtime.schedule import PAIR, SENSE, Rows, Steps
from teem.engine.runtime.table import Column
from teem.engine.runtime.text import part_of_text
from teem.engine.spatial.point_tree import Lists
from teem.engine.vectors import NOWHERE, Vec, get, i64, length, offset, put, unit, widen
from teem.habitat.biome_map import BiomeMap
from teem.habitat.landmarks import MARKER, Landmarks
from teem.habitat.sight import can_see
from teem.locomotion.animals import Animals, is_due
from teem.locomotion.intent import Intent, intent_of
from teem.locomotion.resources import Mover, SolidTree
from teem.routines.base import Routine
from teem.routines.reserving import EventColumn, report_in_order
from teem.routines.resources import Report, Waking, note_hours
from teem.routines.surroundings import Surroundings

EVENTS = ("landed", "took_off", "splashed", "hid", "emerged", "flashed")
NO_EVENT, LANDED, TOOK_OFF, SPLASHED, HID, EMERGED, FLASHED = range(len(EVENTS) + 1)

MOST_PLACES = 256
"""A routine heeds the first so many markers of one kind."""
UNTIL = Column("until", np.int64, fill=-1)

_CONSIDERING_S = 0.1
# A fright of this many seconds is full danger. That of a threat grows from the second number at its rim.
_FULL_FRIGHT_S, _AT_THE_RIM = 0.6, 0.3


@built_in
def _event_names() -> bytes:
    return encoded(EVENTS)


class Aiming(Routine):
    """The base of routines that tell each animal where to aim, and when to stop."""

    keeps_hours: ClassVar[bool] = True
    uncarried_states: ClassVar[tuple[str, ...]] = ("rest", "hide")


class Senses(NamedTuple):
    key: Key
    considering: int
    rate: float
    """Ticks a second."""
    length: float
    width: float
    """The greater of its length and its span."""
    is_awake: Bools
    until: I64s
    """The tick at which its state is due to end, or -1 before its first."""
    events: U8s
    fright: F32s
    danger: F32s
    intent: Intent
    unease: Unease
    destinations: Destinations
    neighbors: Lists
    strangers: F32s
    """The push from the nearest animal of another group. It is empty but for walkers."""
    around: Surroundings


class Places(NamedTuple):
    """The markers whose names begin with some word."""

    points: F64s
    in_use: I64s


class Kit(Struct):
    """The resources that such a routine is bound to."""

    steps: Steps
    mover: Mover
    rows: Rows
    neighbors: Lists
    others: Others
    solids: SolidTree
    biomes: BiomeMap
    threats: Threats
    waking: Waking
    landmarks: Landmarks
    seed: Seed
    report: Report

    @native
    def senses(self, purpose: str) -> Senses:
        table, timing, is_awake = self.mover.table, self.mover.timing, self.heap.zeros(1, np.bool_)
        self.steps.call(note_hours, is_awake, self.waking, stage=SENSE)
        return Senses(
            self.seed.stream(purpose),
            timing.ticks_in(_CONSIDERING_S),
            1 / timing.dt,
            self.mover.size.length,
            2 * self.mover.size.radius,
            is_awake,
            table.flat(UNTIL.name),
            self.heap.zeros(table.capacity, np.uint8),
            table.flat(FRIGHT),
            table.flat("danger"),
            intent_of(table),
            unease_of(table),
            destinations_of(table),
            self.neighbors,
            table.flat(DODGE) if self.others.own.keeps_to_a_floor else part(table.flat(DODGE), 0, 0),
            Surroundings(self.mover.space, self.solids, self.biomes, self.threats),
        )

    @native
    def places(self, word: str) -> Places:
        places = Places(self.heap.zeros(3 * MOST_PLACES, np.float64), self.heap.zeros(1, np.int64))
        self.steps.call(_note_places, places, self.landmarks, word, stage=SENSE)
        return places

    @native
    def events(self, senses: Senses) -> EventColumn:
        return EventColumn(_event_names(), senses.events)

    @native
    def report_events(self, senses: Senses) -> None:
        self.steps.call(report_in_order, self.report, self.events(senses), stage=PAIR)

    def decide(self, rule: Bound, senses: Senses) -> None:
        self.steps.run(rule, self.rows)
        self.report_events(senses)


@inline
def _note_places(places: Places, landmarks: Landmarks, word: str) -> None:
    count = 0
    for each in landmarks.named:
        is_named = 0 < len(word) <= len(each.name) and part_of_text(each.name, 0, len(word)) == word
        if each.noun == MARKER and is_named and count < MOST_PLACES:
            put(places.points, count, each.point)
            count += 1
    places.in_use[0] = count


@inline
def nearest_place(places: Places, senses: Senses, position: Vec, reach: float) -> Vec:
    """It is `NOWHERE` if none is within reach. A marker with no height counts as level with `position`."""
    best = NOWHERE
    for index in range(places.in_use[0]):
        point = get(places.points, index)
        point = Vec(
            point.x, point.y, position.z if math.isnan(point.z) or senses.around.space.is_flat else point.z
        )
        if length(point - position) < reach:
            best, reach = point, length(point - position)
    return best


@inline
def chance_of(row: int, animals: Animals, senses: Senses, draw: int) -> Vec:
    """Three float64 from -1 up to 1, which are new at each tick and for each `draw` up to 15."""
    return widen(random_vec(senses.key, animals.ids[row], 16 * animals.tick[0] + draw))


@inline
def trait_of(row: int, animals: Animals, senses: Senses) -> Vec:
    """Three float64 from -1 up to 1, which an animal keeps for life."""
    return widen(random_vec(senses.key, animals.ids[row], -1))


@inline
def is_thinking(row: int, animals: Animals, senses: Senses) -> bool:
    return (
        animals.tick[0] == senses.until[row]
        or senses.until[row] < 0
        or is_due(animals, row, senses.considering)
    )


@inline
def is_over(row: int, animals: Animals, senses: Senses) -> bool:
    return animals.tick[0] >= senses.until[row]


@shared
def enter(row: int, animals: Animals, senses: Senses, state: int, seconds: float) -> None:
    """Enter a state, for half to one and a half times so long."""
    share = 1 + chance_of(row, animals, senses, 15).x / 2
    animals.state[row], senses.until[row] = state, animals.tick[0] + 1 + i64(seconds * share * senses.rate)


@inline
def way_from_danger(row: int, animals: Animals, senses: Senses) -> Vec:
    """The direction away from frights, threats and predators, times how pressing they are. 1 is very."""
    around, position = senses.around, get(animals.position, row)
    total, hunted = widen(get(senses.fright, row)) * (1 / _FULL_FRIGHT_S), widen(get(senses.danger, row))
    total = total + hunted * (length(hunted) > 1)
    for threat in range(around.threats.in_use[0]):
        away, radius = (
            widen(away_from(around.threats, threat, position, around.space.box.period)),
            np.float64(around.threats.radii[threat]),
        )
        if length(away) < radius and can_see(around.space, around.bvh, position, away * -1.0, radius):
            total = total + unit(away) * (_AT_THE_RIM + 2 * (1 - _AT_THE_RIM) * (1 - length(away) / radius))
    return total


@inline
def way_from_others(row: int, animals: Animals, senses: Senses, room: float) -> Vec:
    """A push from the neighbors in plain view within `room`, of up to 1 for each."""
    lists, position = senses.neighbors, get(animals.position, row)
    total = widen(get(senses.strangers, row)) if len(senses.strangers) else Vec(0.0, 0.0, 0.0)
    for slot in range(row * lists.width, row * lists.width + lists.counts[row]):
        other = lists.rows[slot]
        away = widen(offset(get(animals.position, other), position, senses.around.space.box.period))
        if length(away) < room and senses.intent.hidden[other] < 1:
            # Twins on one spot part by their traits.
            total = total + unit(away + trait_of(row, animals, senses) * (1e-3 * room)) * (
                1 - length(away) / room
            )
    return total
