"""All that follows from a group's species. A new one is made whole before it takes the place of the old."""

from typing import NamedTuple

import numpy as np

from teem.behaviors.others import Member
from teem.engine.native.encoding import NONE
from teem.engine.native.intrinsics import node_of
from teem.engine.native.kinds import Bools
from teem.engine.native.marks import native
from teem.engine.random import Seed
from teem.engine.runtime.documents import Node, unless_none
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.table import Columns
from teem.engine.runtime.text import Count, refuse
from teem.engine.runtime.writing import are_equal
from teem.locomotion.animals import NO_STATE
from teem.routines.base import REST
from teem.simulation.groups.cohorts import CohortData, with_cluster_mode
from teem.simulation.groups.profiles import NEIGHBORS, Profile, facts_of, profile_at, usual_columns
from teem.simulation.groups.traits import Traits
from teem.species.neighbors import Neighbors, list_width

MOST_NEIGHBOR_SLOTS = 500_000_000


class Circumstances(NamedTuple):
    """What a group's surroundings add to its columns."""

    is_in_a_flow: bool
    is_among_solids: bool
    lives_on_tiles: bool
    is_in_play: bool
    """Whether the game has lured, sent or handled its animals, or come near as a wary threat."""


class Tuning(Struct):
    species: Node
    has_cluster_mode: bool
    lead: Profile
    """The whole group's profile."""
    cohorts: List[CohortData]
    traits: Traits
    members: List[Member]
    state_names: Node
    rest: int = NO_STATE
    stands: Bools
    """For each state, whether an animal in it is on its feet."""
    leaving_state: int
    medium: int
    is_directed: bool
    is_steered: bool
    is_kept_near: bool
    """Whether it has a population."""
    is_heard: bool

    @native
    def __init__(self, heap: Heap, species: Node, has_cluster_mode: bool, seed: Seed) -> None:
        """The node must be in the heap."""
        self.species, self.has_cluster_mode, self.lead = (
            species,
            has_cluster_mode,
            profile_at(species["lead"]),
        )
        routine = facts_of(node_of(self.lead.routine))
        self.state_names, self.leaving_state = routine["state_names"], routine["leaving_state"].whole()
        self.medium, self.stands = (
            facts_of(node_of(self.lead.locomotion))["medium"].whole(),
            heap.zeros(len(self.state_names), np.bool_),
        )
        for number, state in enumerate(self.state_names):
            self.stands[number] = state.text() in routine["standing_states"]
            self.rest = number if state.text() == REST else self.rest
        for each in species["cohorts"]:
            node = species["lead"] if each.form == NONE else each
            cohort = CohortData(
                heap, with_cluster_mode(heap, node) if has_cluster_mode else node, len(self.stands)
            )
            own = node_of(cohort.profile.routine)
            self.cohorts.append(cohort)
            self.members.append(
                Member(
                    cohort.profile.body.length,
                    facts_of(own)["is_predatory"].whole() != 0,
                    unless_none(own["prey"]),
                )
            )
            self.is_directed |= cohort.named("directed") is not None
            self.is_heard |= cohort.profile.voice.range > 0
        self.is_steered = facts_of(node_of(self.lead.moves_by))["is_steered"].whole() != 0
        self.is_kept_near = self.is_steered and self.lead.population.count > 0
        self.traits = Traits(heap, species["kinds"], self.lead, self.cohorts, seed)

    @property
    def ball_radius(self) -> float:
        """That of the ball which stands for a body of size 1 in collisions."""
        return self.lead.locomotion.ball(self.lead.body.radius, self.lead.body.foot_depth).radius

    @native
    def columns(self, list_width: int, around: Circumstances) -> Columns:
        columns = Columns(self.heap)
        columns.add(usual_columns("first"))
        columns.add_lists_of_rows(NEIGHBORS.name, list_width)
        columns.add(usual_columns("counts"))
        for index in range(len(self.cohorts) - 1, -1, -1):
            for each in self.cohorts[index].behaviors:
                columns.add(facts_of(node_of(each.behavior))["columns"])
        columns.add(facts_of(node_of(self.lead.locomotion))["columns"])
        columns.add(facts_of(node_of(self.lead.routine))["columns"])
        columns.add(usual_columns("flow") if around.is_in_a_flow else None)
        columns.add(usual_columns("solids") if around.is_among_solids else None)
        columns.add(usual_columns("tiles") if around.lives_on_tiles else None)
        columns.add(usual_columns("play") if around.is_in_play else None)
        return columns

    @native
    def has_rules_of(self, other: "Tuning") -> bool:
        """Whether the two differ at most in looks."""
        are_alike = are_equal(self.species["lead"], other.species["lead"]) and are_equal(
            self.species["cohorts"], other.species["cohorts"]
        )
        return are_alike and self.has_cluster_mode == other.has_cluster_mode and self.has_sizes_of(other)

    @native
    def has_sizes_of(self, other: "Tuning") -> bool:
        ours, theirs = self.traits.kinds, other.traits.kinds
        are_alike = len(ours) == len(theirs) and are_equal(node_of(self.lead.body), node_of(other.lead.body))
        for index in range(len(ours) if are_alike else 0):
            own, old = self.cohorts[ours[index].cohort].profile, other.cohorts[theirs[index].cohort].profile
            are_alike &= ours[index].limit == theirs[index].limit and ours[index].size == theirs[index].size
            are_alike &= own.scale == old.scale and are_equal(node_of(own.body), node_of(old.body))
        return are_alike

    @native
    def has_routines_of(self, other: "Tuning") -> bool:
        are_alike = len(self.cohorts) == len(other.cohorts)
        for index in range(len(self.cohorts) if are_alike else 0):
            are_alike &= self.cohorts[index].profile.routine.name == other.cohorts[index].profile.routine.name
        return are_alike


@native
def check_room(neighbors: Neighbors, count: int) -> None:
    if count * list_width(neighbors) > MOST_NEIGHBOR_SLOTS:
        refuse(
            f"{Count(count)} animals with {list_width(neighbors)} neighbors each exceed the limit of "
            f"{Count(MOST_NEIGHBOR_SLOTS)} in all; lower neighbors.count or neighbors.most"
        )
