"""A group as compiled code has it: its species, and the table that holds its animals."""

import math

import numpy as np

from teem.behaviors.others import Presence
from teem.behaviors.resources import ActiveMode
from teem.engine.native.intrinsics import narrowed, node_of
from teem.engine.native.kinds import I64s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.processor import Processor
from teem.engine.random import Seed
from teem.engine.runtime.arrays import fill, part
from teem.engine.runtime.documents import Node, text_of
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.table import ACTIVE, INACTIVE, NO_ROW, Columns, Table
from teem.engine.runtime.text import Count, refuse
from teem.engine.runtime.writing import are_equal
from teem.engine.spatial.point_tree import MOST_NEIGHBORS, UNSEARCHED
from teem.engine.vectors import NOWHERE, Vec
from teem.habitat.landmarks import Spot
from teem.locomotion.animals import NO_STATE
from teem.locomotion.collision.hull import Hull
from teem.routines.resources import SeatOffsets
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.cohorts import CohortData
from teem.simulation.groups.modes import Modes
from teem.simulation.groups.profiles import facts_of
from teem.simulation.groups.row_order import RowOrder
from teem.simulation.groups.tuning import MOST_NEIGHBOR_SLOTS, Circumstances, Tuning, check_room
from teem.species.neighbors import list_width
from teem.species.species import CLUSTER_MODE

NEAR, FIRST_FAR, ASLEEP = 0, 1, 255
"""The values of the column `activity`. A far animal's is `FIRST_FAR` plus the turn at which it ticks."""
HELD, DROPPED, FALLING, LYING = range(ASLEEP - 4, ASLEEP)
"""The activities of animals that the game has set aside. As for those that sleep, no rules run for them."""
THICKNESS = 0.12
"""A body that lies on its side is a ball of this share of its length."""
CONDITIONS = ("free", "held", "struck")


@inline
def is_set_aside(activity: int) -> bool:
    return (activity >= HELD) & (activity != ASLEEP)


@inline
def condition_of(activity: int) -> int:
    """Its place in `CONDITIONS`."""
    return 0 if activity == DROPPED or not is_set_aside(activity) else 1 if activity == HELD else 2


class GroupData(Struct):
    """The table's active rows are the animals that are awake and free."""

    name: str
    number: int
    """It is unique in the world, and never reused."""
    table: Table
    processor: Processor
    seed: Seed
    tuning: Tuning
    modes: Modes
    presence: Presence
    seats: SeatOffsets
    order: RowOrder
    circumstances: Circumstances
    list_width: int
    past_contacts: int
    """The contacts that were made by animals that are gone."""
    rules_revision: int
    """Grows when its rules have to be bound anew, because its settings or its columns have changed."""
    edits: int
    """Grows when values change between ticks."""
    reviewed_from: Vec = NOWHERE
    """Where the observer was when activity was last reviewed."""
    is_riding: bool
    """Whether some may still have a velocity from a perch that moved."""

    @native
    def __init__(
        self,
        heap: Heap,
        name: str,
        species: Node,
        environment: EnvironmentData,
        processor: Processor,
        lives_on_tiles: bool,
    ) -> None:
        """The node must be in the heap."""
        self.name, self.processor, self.seed = heap.keep(name), processor, environment.seed
        self.table = table = Table(heap, device=processor.device)
        self.modes, self.order = Modes(heap, active=ActiveMode(heap)), RowOrder(heap, table, processor)
        self.presence = Presence(heap, self.name, table)
        self.seats = SeatOffsets(heap, table, environment.habitat_data.perches, environment.space.up)
        tuning = Tuning(heap, species, False, self.seed)
        environment.region_for(tuning.medium)
        self.circumstances = Circumstances(
            environment.has_flow(tuning.medium),
            len(environment.habitat_data.solids) > 0,
            lives_on_tiles,
            False,
        )
        self.take(tuning, self.columns_for(tuning))

    @property
    def rest(self) -> int:
        return self.tuning.rest

    @property
    def is_among_solids(self) -> bool:
        return self.circumstances.is_among_solids

    @property
    def is_in_a_flow(self) -> bool:
        return self.circumstances.is_in_a_flow

    def _width_for(self, tuning: Tuning) -> int:
        is_same = self.tuning is not None and are_equal(
            node_of(tuning.lead.neighbors), node_of(self.tuning.lead.neighbors)
        )
        return self.list_width if is_same else list_width(tuning.lead.neighbors)

    @native
    def columns_for(self, tuning: Tuning) -> Columns:
        """Get ready to `take` a tuning."""
        check_room(tuning.lead.neighbors, len(self.table))
        columns = tuning.columns(self._width_for(tuning), self.circumstances)
        self.table.furnish(columns)
        self.seats.foot_depths.reserve(len(tuning.cohorts))
        self.seats.hanging_depths.reserve(len(tuning.cohorts))
        return columns

    @native
    def take(self, tuning: Tuning, columns: Columns) -> None:
        """Change to another tuning. This can't fail."""
        before, table, presence = self.tuning, self.table, self.presence
        self.edits += 1
        if before is not None and tuning.has_rules_of(before):
            # Only its looks have changed, so its rules stay bound.
            before.species, before.traits = tuning.species, tuning.traits
            tuning.traits.write(table, 0, len(table))
            return
        self.list_width, self.tuning, self.rules_revision = (
            self._width_for(tuning),
            tuning,
            self.rules_revision + 1,
        )
        self.modes.take_cohorts(tuning.cohorts)
        table.declare(columns)
        presence.medium, presence.radius, presence.members = (
            tuning.medium,
            tuning.lead.body.radius,
            tuning.members,
        )
        presence.species = text_of(tuning.species["name"], self.name)
        moving = facts_of(node_of(tuning.lead.locomotion))
        presence.is_usual_prey = moving["is_usual_prey"].whole() != 0
        presence.keeps_to_a_floor = moving["keeps_to_a_floor"].whole() != 0
        self.seats.foot_depths.clear()
        self.seats.hanging_depths.clear()
        for cohort in tuning.cohorts:
            self.seats.foot_depths.append(cohort.profile.body.foot_depth)
            self.seats.hanging_depths.append(cohort.profile.body.hanging_depth)
        if before is not None:
            self._forget(before)
        tuning.traits.write(table, 0, len(table))

    @native
    def _forget(self, before: Tuning) -> None:
        """Reset the columns that are stale."""
        tuning, table = self.tuning, self.table
        for index, cohort in enumerate(tuning.cohorts):
            for each in cohort.behaviors:
                old = before.cohorts[min(index, len(before.cohorts) - 1)].named(each.name)
                if old is not None and each.behavior.forgets(old.behavior):
                    self._reset_columns_of(node_of(each.behavior))
        if not tuning.has_routines_of(before):
            self._reset_columns_of(node_of(tuning.lead.routine))
            table.reset("state")
            table.reset("is_tucked" if tuning.rest == NO_STATE else "")
        if tuning.lead.scale != before.lead.scale or not are_equal(
            node_of(tuning.lead.neighbors), node_of(before.lead.neighbors)
        ):
            table.reset("neighbor_count")
        if not tuning.has_sizes_of(before):
            fill(table.edit("is_trapped"), 1)

    def _reset_columns_of(self, settings: Node) -> None:
        for column in facts_of(settings)["columns"]:
            self.table.reset(column.key)

    @native
    def set_mode(self, mode: str, time: float, blend: float, around: Spot) -> None:
        """The mode must be one that it `knows`."""
        if mode == CLUSTER_MODE:
            self.add_cluster_mode()
        # The last fade may have begun from weights that it no longer has.
        self.rules_revision += self.modes.set(mode, time, blend, around)

    @native
    def add_cluster_mode(self) -> None:
        lacks_it = False
        for cohort in self.tuning.cohorts:
            lacks_it |= CLUSTER_MODE not in cohort.profile.modes
        if lacks_it:
            tuning = Tuning(self.heap, self.tuning.species, True, self.seed)
            self.take(tuning, self.columns_for(tuning))

    def sort_if_due(self, time: float, is_busy: bool, is_slowed: bool) -> bool:
        if not self.order.is_due(time, is_busy, is_slowed):
            return False
        kinds = self.table.flat("cohort") if len(self.tuning.cohorts) > 1 else self.table.flat("state")
        has_kinds = len(self.tuning.cohorts) + len(self.tuning.stands) > 2
        self.order.sort(time, kinds if has_kinds else part(kinds, 0, 0), not math.isnan(self.reviewed_from.x))
        return True

    @native
    def declare(self, circumstances: Circumstances, width: int) -> None:
        """Only animals among solids, or in a flow, carry the columns for that."""
        columns = self.tuning.columns(width, circumstances)
        self.table.furnish(columns)
        self.table.declare(columns)
        if width != self.list_width:
            self.table.reset("neighbor_count")
        self.circumstances, self.list_width, self.rules_revision = (
            circumstances,
            width,
            self.rules_revision + 1,
        )

    def notice_solids(self) -> None:
        if not self.is_among_solids:
            self.declare(self.circumstances._replace(is_among_solids=True), self.list_width)

    def bring_into_play(self) -> None:
        if not self.circumstances.is_in_play:
            self.declare(self.circumstances._replace(is_in_play=True), self.list_width)

    @native
    def widen_full_lists(self) -> bool:
        """Without a cap, a full list may have left somebody out. Says whether all must be searched again."""
        table, width, longest = self.table, self.list_width, 0
        if width >= table.active - 1:
            return False
        for count in part(table.read("neighbor_count"), 0, table.active):
            longest = max(longest, count)
        if longest < width:
            return False
        if width >= MOST_NEIGHBORS or 2 * width * len(table) > MOST_NEIGHBOR_SLOTS:
            refuse(
                f"group '{self.name}': an animal has {Count(width)} or more within neighbors.radius, "
                "which is all that its list can hold; lower the radius, or give neighbors.most a number"
            )
        self.declare(self.circumstances, 2 * width)
        return True

    def stands(self, row: int) -> bool:
        return self.tuning.stands[self.table.read("state")[row]]

    @native
    def hull(self, dt: float, own: CohortData | None) -> Hull:
        """Without a cohort, the hull is one that suits all: the most tightly folded, and the fastest."""
        radius, foot_depth, max_speed = self.tuning.lead.body.radius, math.inf, 0.0
        for cohort in self.tuning.cohorts:
            if own is None or cohort is own:
                body = cohort.profile.body
                foot_depth, max_speed = (
                    min(foot_depth, body.foot_depth * (radius / body.radius)),
                    max(max_speed, cohort.profile.flight.max_speed),
                )
        ball = self.tuning.lead.locomotion.ball(radius, foot_depth)
        return Hull(
            self.table.flat("size"),
            self.table.flat("contacts"),
            *narrowed((ball.radius, foot_depth, max_speed, dt, ball.standing_height)),
        )

    @native
    def drop(self, rows: I64s) -> None:
        contacts = self.table.read("contacts")
        for row in rows:
            self.past_contacts += contacts[row]
        self.table.remove(rows)
        self.order.strays += len(rows)
        self._forget_lost_neighbors()

    @native
    def set_activity(self, activity: U8s) -> None:
        table, strays, is_changed = self.table, 0, False
        table.reserve_moves()
        fates = self.heap.scratch(len(table), np.uint8)
        levels, self.edits = table.edit("activity"), self.edits + 1
        for row, level in enumerate(activity):
            strays, levels[row] = strays + (level < HELD and level != levels[row]), level
            fates[row] = INACTIVE if level >= HELD else ACTIVE
            is_changed |= (level >= HELD) == (row < table.active)
        self.order.strays += strays
        if is_changed:
            counts = table.edit("neighbor_count")
            for row in range(table.active):
                counts[row] = UNSEARCHED if fates[row] == INACTIVE else counts[row]
            table.arrange(fates)
            self._forget_lost_neighbors()

    @native
    def _forget_lost_neighbors(self) -> None:
        lists, counts = self.table.read("neighbors"), self.table.edit("neighbor_count")
        for row in range(self.table.active):
            listed = 0
            for other in part(lists, row * self.list_width, (row + 1) * self.list_width):
                listed += other != NO_ROW
            counts[row] = counts[row] if listed == counts[row] else UNSEARCHED
