"""What a perching bird decides while it sits or walks."""

from teem.behaviors.seek_destination import has_destination
from teem.engine.native.marks import inline
from teem.engine.random import random_vec
from teem.engine.runtime.table import NO_ROW
from teem.engine.vectors import NOTHING, ONE, TINY, ZERO, Vec, dot, f32, get, i64, length, put, unit
from teem.habitat.perch_search import PerchArrays
from teem.locomotion import clips
from teem.locomotion.alighting.rules import (
    REST,
    WALK,
)
from teem.locomotion.animals import (
    Animals,
    heading,
    is_due,
    turned,
)
from teem.routines.orders import FREEZE, NO_ORDER, WAIT
from teem.routines.perching import choosing
from teem.routines.perching.bird import (
    CLUSTERING,
    MEANS_TO_FLEE,
    MEANS_TO_FLY,
    MEANS_TO_WALK,
    NO_EVENT,
    ON_TRIPS,
    SETTLING,
    Birds,
    Habits,
    Memory,
    across,
    chance_of,
    choice_of,
    enter,
    has_arrived,
    has_lost_footing,
    is_safe_at,
    look_for_perch,
    wants_to_fly,
)
from teem.routines.perching.choosing import Preferences
from teem.routines.perching.trips import (
    into_the_wind,
)
from teem.routines.perching.visiting import is_in_the_way, keeps_its_distance, make_room, visit
from teem.routines.reserving import (
    GIVE_BACK,
    NO_CLAIM,
    NOTHING_ASKED,
    TO_WALK,
    Requests,
    claim_seat,
)
from teem.routines.surroundings import Surroundings

# After so many fruitless tries from a perch, it goes to look from the air.
_TRIES_TO_LEAVE = 150
# After a visit it stays for a share of its usual rest, or of this many tries if that is less.
_LINGERING = 200
# A fright, in seconds, that is passed on is this much weaker, and one weaker than the least alarms nobody.
_ALARM_LOSS, _LEAST_ALARM = f32(0.08), f32(0.5)
# The chances a second that it turns, shuffles along, strolls on open ground, pecks, and grooms.
_TURNING, _SHUFFLING, _STROLLING, _PECKING, _GROOMING = 0.15, 0.03, 0.3, 0.7, 0.08


@inline
def _is_held(row: int, birds: Birds) -> bool:
    return birds.habits.is_still or birds.memory.order[row] >= WAIT


@inline
def _alarm(row: int, animals: Animals, memory: Memory, habits: Habits) -> Vec:
    """The fright that it catches from a neighbor, or zero."""
    lists, caught, wildness = memory.neighbors, NOTHING, memory.unease.wildness
    least = _LEAST_ALARM / (min(wildness[row], ONE) + TINY) if len(wildness) > 0 else _LEAST_ALARM
    for slot in range(row * lists.width, row * lists.width + lists.counts[row]):
        other = lists.rows[slot]
        fright = get(memory.fright, other)
        if dot(fright, fright) > max(least * least, dot(caught, caught)) and (
            length(get(animals.position, other) - get(animals.position, row)) < habits.alarm
        ):
            caught = fright
    return caught - unit(caught) * _ALARM_LOSS


@inline
def _pass_time(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    perches: PerchArrays,
) -> None:
    bird, memory, habits, flier = birds
    chance, edge = chance_of(row, animals, habits), get(memory.edge, row)
    per_s, is_open_ground = (chance.x + 1) / 2 / habits.considering_s, memory.is_on_open_ground[row] != 0
    is_open_ground = is_open_ground and habits.mood[0] == ON_TRIPS
    stepping = _STROLLING if is_open_ground else _SHUFFLING
    if per_s < stepping and not (_is_held(row, birds) or bird.hangs[row]):
        choice = choice_of(row, animals, birds)
        perch, goal, is_found = choosing.next_steps(
            animals, choice, flier, around, perches, requests.perch[row], chance
        )
        if is_found and is_safe_at(row, birds, around, goal):
            claim_seat(requests, row, TO_WALK, goal, NOTHING_ASKED if perch == NO_ROW else perch)
            memory.intent[row] = MEANS_TO_WALK
    elif per_s < stepping + _TURNING:
        forward, upwind = heading(animals, row), into_the_wind(flier)
        is_on_edge = dot(edge, edge) > ZERO
        facing = (
            across(edge, forward * (chance.z + f32(0.6)) + upwind)
            if is_on_edge
            else unit(forward + upwind * f32(3))
        )
        swing = 0.3 if is_on_edge else 1.2 if around.space.up.y == 0 else 2.4
        put(bird.facing, row, turned(facing, chance.y * f32(swing)))
    elif per_s < stepping + _TURNING + _PECKING and is_open_ground:
        bird.wants_to_peck[row] = 1
    elif 1 / habits.considering_s - per_s < _GROOMING and not (bird.hangs[row] or bird.is_afloat[row]):
        bird.wants_to_peck[row] = clips.PREEN if chance.y < 0.5 else clips.STRETCH


@inline
def on_foot(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    perches: PerchArrays,
    preferences: Preferences,
) -> None:
    bird, memory, habits, _ = birds
    if animals.state[row] == WALK and has_arrived(row, animals, habits):
        enter(row, animals, memory, REST, NO_EVENT)
    if not is_due(animals, row, habits.considering) or bird.act[row] == clips.LANDING:
        return
    is_visiting = has_destination(memory.destinations, row) and not _is_held(row, birds)
    if is_visiting:
        # It lingers once its visit is over.
        lingering = min(habits.rest, _LINGERING * habits.considering) * (
            0.4 + 0.25 * random_vec(habits.key, animals.ids[row], -2).x
        )
        memory.leaves_at[row] = animals.tick[0] + i64(lingering) + habits.considering
    alarm, overdue = _alarm(row, animals, memory, habits), animals.tick[0] - memory.leaves_at[row]
    is_free = memory.order[row] == NO_ORDER
    is_rested = overdue >= 0 and habits.mood[0] == ON_TRIPS and is_free
    if overdue >= 0 or habits.mood[0] == CLUSTERING:
        memory.was_seated[row] = 0
    if overdue >= 0 and not is_rested:
        # So that they don't all leave at once in the morning.
        memory.leaves_at[row] += i64(habits.rest * (chance_of(row, animals, habits).y + 1)) + overdue
    is_restless = wants_to_fly(row, animals, habits) and habits.mood[0] != SETTLING and is_free
    # One that hangs has to drop before it can look for a way.
    is_restless = (is_restless and not (memory.was_seated[row] or is_visiting)) or (
        is_rested and bird.hangs[row] != 0
    )
    if (
        is_rested
        and overdue < habits.considering
        and (chance_of(row, animals, habits).z + 1) / 2 < habits.wheeling
    ):
        is_restless, memory.leaves_at[row] = True, animals.tick[0] + i64(habits.circle)
    is_lost = (is_rested and overdue > _TRIES_TO_LEAVE * habits.considering) or (
        animals.state[row] == WALK
        and animals.tick[0] - memory.state_since[row] > _TRIES_TO_LEAVE * habits.considering
    )
    has_cause = (dot(alarm, alarm) > ZERO or is_lost or is_restless) and not _is_held(row, birds)
    if has_cause or has_lost_footing(row, animals, birds, requests, around):
        requests.asked[row], memory.intent[row] = GIVE_BACK, MEANS_TO_FLEE
        put(memory.alarm, row, alarm)
    elif not _is_held(row, birds) and keeps_its_distance(row, animals, birds, requests, around):
        memory.leaves_at[row] = max(memory.leaves_at[row], animals.tick[0])
    elif is_visiting or (not _is_held(row, birds) and is_in_the_way(row, animals, birds, around)):
        is_stuck = (
            visit(row, animals, birds, requests, around, perches)
            if is_visiting
            else make_room(row, animals, birds, requests, around)
        )
        if is_stuck and memory.intent[row] != MEANS_TO_FLY:
            requests.asked[row], requests.claim[row], memory.intent[row] = GIVE_BACK, NO_CLAIM, MEANS_TO_FLEE
            memory.leaves_at[row] = animals.tick[0]
            put(memory.alarm, row, NOTHING)
    elif animals.state[row] == REST and clips.is_at_ease(bird.act[row]):
        if is_rested and not habits.is_still:
            look_for_perch(row, animals, birds, requests, around, perches, preferences)
        elif memory.order[row] != FREEZE and bird.act[row] == clips.IDLE:
            _pass_time(row, animals, birds, requests, around, perches)
