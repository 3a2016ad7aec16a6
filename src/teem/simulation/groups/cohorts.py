"""The animals of a group that share one species' settings. A mix has several, and any other group one."""

import math
from functools import cached_property

import numpy as np

from teem.behaviors.base import Behavior
from teem.engine.native.intrinsics import node_of, viewed
from teem.engine.native.kinds import F32s, F64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import fill
from teem.engine.runtime.documents import Node, is_among
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.writing import Writer, with_value
from teem.locomotion.flight import Flight
from teem.routines.base import REST
from teem.settings import KIND_KEY, scaled
from teem.simulation.groups.profiles import Profile, facts_of, profile_at
from teem.species.species import CLUSTER_MODE, Species

# Without a cluster mode of its own, a species circles with this share of its agility, at a radius that takes
# a quarter of that, and heeds none of these.
_CLUSTERING_SHARE = 0.6
_LEFT_TO_CLUSTER = "stay_home roam seek arrive follow_path follow_leader flock_shape"


class Weighted(Struct):
    """One behavior of a cohort, and its weights."""

    behavior: Behavior
    name: str
    own: float
    in_states: F64s
    """The weight that each state gives it, or NaN for one that leaves it to the mode."""
    usual_greatest: float
    """The greatest weight that it has by itself, in a mode or in a state."""
    before: float = math.nan
    """Its weight when the last change of mode began."""
    before_replaced: float = math.nan
    """The same for the change that the last tick saw, if another has been made since."""
    now: F32s
    """Its weight in each state. The array changes in place, so bound rules follow."""

    @property
    def greatest(self) -> float:
        return self.before if self.before > self.usual_greatest else self.usual_greatest


class CohortData(Struct):
    profile: Profile
    behaviors: List[Weighted]
    minds_frights: bool
    minds_threats: bool
    avoidance: Weighted | None

    @native
    def __init__(self, heap: Heap, node: Node, states: int) -> None:
        """`states` is the number of the whole group's states, which begin with those of its own routine."""
        self.profile = profile = profile_at(node)
        routine = facts_of(node_of(profile.routine))
        for each in node_of(profile.behaviors):
            behavior, name = viewed(Behavior, each, profile.scale), each.key
            own = Weighted(
                heap,
                behavior,
                name,
                each.get("weight", 0.0),
                heap.zeros(states, np.float64),
                now=heap.zeros(states, np.float32),
            )
            fill(own.in_states, math.nan)
            greatest = own.own
            for number, state in enumerate(routine["state_names"]):
                usual = routine["state_weights"][state.text()].get(name, math.nan)
                weight = (
                    0.0 if state.text() == REST else node_of(profile.states)[state.text()].get(name, usual)
                )
                own.in_states[number], greatest = weight, weight if weight > greatest else greatest
            for mode in node_of(profile.modes):
                greatest = max(greatest, mode.get(name, 0.0))
            own.usual_greatest = greatest
            self.behaviors.append(own)
        self.avoidance, self.minds_frights = self.named("avoid_threats"), not profile.routine.is_still
        self.minds_threats = node_of(profile.behaviors)["avoid_threats"]["shy"].whole(1) != 0

    @native
    def named(self, name: str) -> Weighted | None:
        for each in self.behaviors:
            if each.name == name:
                return each
        return None

    @property
    def avoids_threats(self) -> bool:
        return self.avoidance is not None and self.avoidance.greatest > 0

    @property
    def is_frightenable(self) -> bool:
        return self.minds_frights and self.avoids_threats

    @property
    def is_shy(self) -> bool:
        return self.minds_threats and self.avoids_threats


@native
def with_cluster_mode(heap: Heap, profile: Node) -> Node:
    """A profile that has the mode in which it circles a point. Only groups that use that pay for it."""
    if CLUSTER_MODE in profile["modes"]:
        return profile
    flight, writer = viewed(Flight, profile["flight"], 1.0), Writer(heap)
    weight = _CLUSTERING_SHARE * flight.agility
    if "circle" not in profile["behaviors"]:
        circle = Writer(heap)
        circle.begin("")
        circle.text(KIND_KEY, "circle")
        circle.text("name", "circle")
        circle.real("weight", 0.0)
        circle.real(
            "radius", max(4 * flight.speed**2 / weight, 2 * flight.speed / math.radians(flight.max_turn))
        )
        circle.end()
        profile = with_value(heap, profile, "behaviors.circle", circle.document)
    writer.begin("")
    for each in profile["behaviors"]:
        if is_among(each["name"], _LEFT_TO_CLUSTER):
            writer.real(each.key, 0.0)
    writer.real("circle", weight)
    writer.end()
    return with_value(heap, profile, "modes.cluster", writer.document)


class Cohort:
    """A cohort's settings, as Python has them."""

    def __init__(self, species: Species) -> None:
        self.species, self.scaled = species, scaled(species, species.scale)

    @cached_property
    def behaviors(self) -> dict[str, Behavior]:
        return {name: scaled(each, self.species.scale) for name, each in self.species._all_behaviors.items()}
