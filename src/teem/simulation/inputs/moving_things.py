"""Solids and perches that the host moves, and the animals that they shove or carry."""

import math
from dataclasses import dataclass

import numpy as np

from teem.behaviors.stay_home import HOME
from teem.engine.processor import Processor
from teem.engine.spatial.bvh import FRAME_FLOATS
from teem.habitat.poses import Motion
from teem.habitat.solid_flags import MOVING
from teem.locomotion.animals import NO_STATE, animals_of
from teem.locomotion.collision.nearby import nearby_of
from teem.locomotion.collision.riding import RIDE, Riders, ride_along
from teem.locomotion.collision.shoving import Changes, meet_changes
from teem.simulation.clock import Clock
from teem.simulation.environment import Environment
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.sitters import Sitters, holding
from teem.simulation.groups.state import GroupState

# A turn is swept in steps of at most this angle.
_TURN_STEP = math.radians(4)
_HEADINGS = ("posture", "last_posture", "facing", "edge")
_NO_RIDES = np.empty(0)


@dataclass(frozen=True)
class MovingThings:
    environment: Environment
    clock: Clock
    processor: Processor
    groups: Groups
    sitters: Sitters

    def update(self, longest_step: float, *, is_retry: bool) -> None:
        """Have the animals take in what has come, gone or moved since the last tick."""
        habitat = self.environment.habitat
        solids, perches = habitat.solids, habitat.perches
        if is_retry and not (solids.changes or perches.changed):
            habitat.refresh()
            return
        motions = {serial: solids.motion_of(serial) for serial in sorted(solids.changes)}
        swept = {serial: each for serial, each in motions.items() if each and each.distance <= longest_step}
        solids.flag_only(MOVING, swept)
        habitat.refresh()
        if self.processor.is_gpu:
            habitat.upload_to(self.processor)
        changes = self._changes(list(motions), swept) if motions else None
        solids.changes, batches, perches.changed = {}, perches.changed, []
        props = habitat.found.props
        yaws = {
            props[serial][0]: each.yaw
            for serial, each in motions.items()
            if each and each.angle and serial in props
        }
        for group in self.groups.values():
            if len(solids):
                group.notice_solids()
            is_riding = "perch" in group.table and (batches or group.is_riding)
            ridden = self._ride(group, batches, yaws) if is_riding else _NO_RIDES
            if changes:
                self._meet_solids(group, changes, ridden)

    def _changes(self, serials: list[int], swept: dict[int, Motion]) -> Changes:
        solids, frames, travels = self.environment.habitat.solids, [], []
        parts = [solids.bvh[serial] for serial in serials]
        for serial, part in zip(serials, parts, strict=True):
            own, travel = [], 0.0
            if motion := swept.get(serial):
                before, steps = solids.changes[serial], max(math.ceil(motion.angle / _TURN_STEP), 1)
                assert before is not None
                between = (
                    part.tree.placed(*motion.pose_at(step / steps))[:FRAME_FLOATS] for step in range(1, steps)
                )
                own = [before, *between, part.frame]
                travel = motion.distance + motion.angle * (
                    part.tree.reach + float(np.linalg.norm(part.tree.center))
                )
            frames.append(own)
            travels.append(travel)
        return Changes(
            np.array([part.link_for(self.processor.address_of) for part in parts], np.int64),
            np.concatenate([part.box.ravel() for part in parts]),
            np.array(travels),
            np.concatenate([np.empty(0), *(frame for own in frames for frame in own)]),
            np.cumsum([0, *map(len, frames)]),
        )

    def _meet_solids(self, group: GroupState, changes: Changes, ridden: np.ndarray) -> None:
        """Those that sit take off if they are shoved, or if a solid is where they are."""
        table = group.table
        sitters = table.rows_by_id[group.is_standing(table.rows_by_id)] if group.rest != NO_STATE else None
        before = None if sitters is None else table["position"][sitters]
        animals, nearby = (
            animals_of(table, self.clock.counter, group.rest),
            nearby_of(table, self.environment.habitat.solids.bvh.current()),
        )
        hull = group.hull(1 / self.clock.tick_rate)
        self.processor.run(
            meet_changes,
            len(table),
            animals,
            self.environment.region(group.medium).space,
            nearby,
            hull,
            changes,
            ridden,
        )
        if sitters is not None:
            is_shoved = (table["position"][sitters] != before).any(axis=1)
            self.sitters.take_off(group, sitters[is_shoved | (table["is_trapped"][sitters] != 0)])

    def _ride(self, group: GroupState, batches: list[tuple[int, int]], yaws: dict[int, float]) -> np.ndarray:
        """Those whose perch has gone take off, and the rest go along. Returns each row's move, flattened."""
        table, rows = group.table, holding(group, batches)
        seats = self.sitters.seats_of(group, rows)
        is_gone = np.isnan(seats[:, 0])
        self.sitters.take_off(group, rows[is_gone])
        rows, seats = rows[~is_gone], seats[~is_gone]
        if not len(rows) and not group.is_riding:
            return _NO_RIDES
        shifts = np.zeros((len(table), 3))
        # One that walks or flies to its seat keeps its distance from it.
        anchors = np.where(
            table["state"][rows, None] == group.rest, table["position"][rows], table["target"][rows]
        )
        shifts[rows], table["target"][rows] = seats - anchors, seats
        riders = Riders(table.flat(RIDE.name), group.stands, shifts.flatten(), np.zeros(len(table), bool))
        animals, hull = (
            animals_of(table, self.clock.counter, group.rest),
            group.hull(1 / self.clock.tick_rate),
        )
        ride_along.run(
            len(table),
            1,
            animals,
            self.environment.region(group.medium).space,
            self.environment.habitat.solids.bvh.current(),
            hull,
            riders,
        )
        ridden = riders.shifts.reshape(-1, 3)
        group.species.routine.carry_plans(table, shifts, ridden)
        if group.is_among_solids:
            table["clearance"][ridden.any(axis=1)] = 0
        sitters = rows[group.is_standing(rows)]
        if HOME in table:
            table[HOME][sitters] += ridden[sitters]
        if not self.environment.space.is_side_view:
            for first, count in set(batches):
                if first in yaws:
                    held = table["perch"][sitters]
                    _turn(group, sitters[(held >= first) & (held < first + count)], yaws[first])
        self.sitters.take_off(group, sitters[riders.is_thrown[sitters]])
        group.is_riding = bool(table[RIDE.name].any())
        group.edits += 1
        return riders.shifts


def _turn(group: GroupState, rows: np.ndarray, yaw: float) -> None:
    turn = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
    for name in filter(group.table.__contains__, _HEADINGS):
        x, y = group.table[name][rows, :2].T
        group.table[name][rows, :2] = x[:, None] * turn[0] + y[:, None] * turn[1]
