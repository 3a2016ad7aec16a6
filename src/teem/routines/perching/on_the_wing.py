"""What a perching bird decides on a trip, and while it flies freely."""

from teem.behaviors.seek_destination import has_destination
from teem.engine.native.marks import inline
from teem.engine.vectors import ZERO, dot, get, length, put
from teem.habitat.perch_search import PerchArrays
from teem.locomotion import clips
from teem.locomotion.alighting.piloting import get_trip, is_descending, put_trip, time_left
from teem.locomotion.alighting.rules import (
    CIRCLE,
    FLY,
    GLIDE,
    LAND,
    REST,
    ROAM,
    TAKE_OFF,
)
from teem.locomotion.animals import (
    Animals,
    get_posture,
    heading,
    is_due,
)
from teem.routines.orders import SETTLE, WAIT
from teem.routines.perching.bird import (
    LANDED,
    MEANS_TO_GIVE_UP,
    NO_EVENT,
    ON_TRIPS,
    ROAMING,
    SETTLING,
    Birds,
    across,
    chance_of,
    enter,
    has_arrived,
    has_lost_footing,
    is_safe_at,
    look_for_perch,
    own_motion,
    settle,
    wants_to_fly,
)
from teem.routines.perching.choosing import Preferences
from teem.routines.perching.trips import (
    is_way_clear,
    journey_to,
    planned,
)
from teem.routines.perching.visiting import fly_to_destination, is_off_course
from teem.routines.reserving import (
    GIVE_BACK,
    Requests,
)
from teem.routines.surroundings import Surroundings

# A glide shorter than this isn't begun.
_LEAST_GLIDE_S = 0.35
_WAYS_AROUND = 8
# After so many times `CONSIDERING_S` a landing has stalled, and any stage of a trip is late.
_STALLED, _LATE = 30, 900


@inline
def _check_the_way(
    row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings
) -> None:
    """Go around what is in the way, or else give the perch up for another."""
    bird, memory, habits, flier = birds
    goal, trip = get(animals.target, row), get_trip(bird.trip, row)
    journey = journey_to(
        own_motion(row, animals, birds, around),
        get(animals.position, row),
        goal,
        get(animals.seat, row),
        memory.stature[row],
        0.0,
    )
    is_safe = is_safe_at(row, birds, around, goal) and not has_lost_footing(
        row, animals, birds, requests, around
    )
    is_late = animals.tick[0] - memory.state_since[row] > _LATE * habits.considering
    if is_safe and not is_late:
        if is_way_clear(around, flier, journey, trip):
            return
        trip = planned(around, flier, journey, chance_of(row, animals, habits), _WAYS_AROUND)
        if trip.top >= ZERO:
            put_trip(bird.trip, row, trip)
            if animals.state[row] == GLIDE and trip.top > -dot(journey.motion.way, journey.motion.side):
                enter(row, animals, memory, FLY, NO_EVENT)
            return
    requests.asked[row], memory.intent[row] = GIVE_BACK, MEANS_TO_GIVE_UP


@inline
def on_a_trip(
    row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings, perches: PerchArrays
) -> None:
    bird, memory, habits, flier = birds
    state, motion, trip = (
        animals.state[row],
        own_motion(row, animals, birds, around),
        get_trip(bird.trip, row),
    )
    left = time_left(motion, trip, flier.limits)
    if state == TAKE_OFF:
        if bird.act[row] == clips.FLAP:
            enter(row, animals, memory, FLY, NO_EVENT)
    elif state == LAND:
        is_footed = (
            bird.act[row] == clips.LANDING
            and get_posture(animals.posture, row).phase > clips.TOUCHDOWN_PHASE - 0.05
        )
        if is_footed and has_arrived(row, animals, habits):
            enter(row, animals, memory, REST, LANDED)
            settle(row, animals, birds)
            return
    elif left < habits.flaring_s:
        enter(row, animals, memory, LAND, NO_EVENT)
        put(bird.facing, row, across(get(memory.edge, row), heading(animals, row)))
    elif state == FLY and left > habits.flaring_s + _LEAST_GLIDE_S and is_descending(motion, trip):
        enter(row, animals, memory, GLIDE, NO_EVENT)
    # It is too late to go around, unless the landing has stalled.
    is_committed = state == LAND and animals.tick[0] - memory.state_since[row] < _STALLED * habits.considering
    if is_due(animals, row, habits.looking) and state != TAKE_OFF and not is_committed:
        if is_off_course(row, animals, birds, around):
            fly_to_destination(row, animals, birds, requests, around, perches)
        if not memory.intent[row]:
            _check_the_way(row, animals, birds, requests, around)


@inline
def aloft(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    perches: PerchArrays,
    preferences: Preferences,
) -> None:
    memory, habits, tick = birds.memory, birds.habits, animals.tick[0]
    birds.bird.hangs[row] = memory.was_seated[row] = 0
    state = ROAM if habits.mood[0] == ROAMING else CIRCLE
    if animals.state[row] != state:
        enter(row, animals, memory, state, NO_EVENT)
    has_lost_perch = memory.state_since[row] >= tick and length(get(memory.fright, row)) == ZERO
    stays_up = memory.order[row] >= WAIT or (
        memory.order[row] != SETTLE
        and habits.mood[0] != ON_TRIPS
        and (habits.mood[0] != SETTLING or wants_to_fly(row, animals, habits))
    )
    if has_destination(memory.destinations, row) and memory.order[row] < WAIT:
        is_ready = tick >= memory.leaves_at[row] and is_due(animals, row, habits.considering)
        if is_ready and memory.destinations.lands[row]:
            fly_to_destination(row, animals, birds, requests, around, perches)
            memory.leaves_at[row] = tick
    elif has_lost_perch or stays_up:
        memory.leaves_at[row] = tick
    elif tick >= memory.leaves_at[row] and is_due(animals, row, habits.considering):
        look_for_perch(row, animals, birds, requests, around, perches, preferences)
