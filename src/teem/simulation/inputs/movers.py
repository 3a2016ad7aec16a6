"""Solids and perches that the host moves, and the animals that they shove or carry.

A host moves them once a frame, and a slow frame has several ticks. So the move is spread over those ticks.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from teem.behaviors.stay_home import HOME
from teem.engine.spatial.bvh import FRAME_FLOATS
from teem.habitat.poses import Motion, Pose
from teem.habitat.solid_flags import MOVING
from teem.locomotion.animals import NO_STATE, animals_of
from teem.locomotion.nearby import nearby_of
from teem.locomotion.riding import RIDE, Riders, ride_along
from teem.locomotion.shoving import Changes, meet_changes
from teem.simulation import perching
from teem.simulation.herd import Herd

if TYPE_CHECKING:
    from teem.simulation.core import Core

# What moves farther than this in a tick, and faster than this, has jumped, and sweeps up nobody on its way.
_LONGEST_SHOVE_M, _FASTEST_SHOVE_M_PER_S = 3.0, 180.0
# A turn is swept in steps of at most this angle.
_TURN_STEP = math.radians(4)
_HEADINGS = ("posture", "last_posture", "facing", "edge")
_NO_RIDES = np.empty(0)


class Glides:
    """The moves made since the last tick, on their way through the `ticks` of one frame."""

    def __init__(self, core: "Core", ticks: int, paid_ticks: float) -> None:
        """`paid_ticks` is the frame's true length, which may be more than the clock catches up."""
        self._habitat, self._ticks = core.habitat, ticks
        usual = max(_LONGEST_SHOVE_M, _FASTEST_SHOVE_M_PER_S / core.clock.tick_rate)
        self.longest_step = usual * max(paid_ticks / ticks, 1)
        self._solids: dict[int, tuple[object, Motion]] = {}
        self._perches: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        solids, perches = core.habitat.solids, core.habitat.perches
        if ticks > 1:
            for serial in solids.changes:
                motion = solids.motion_of(serial)
                if motion and motion.distance <= self.longest_step * ticks:
                    self._solids[serial] = solids.by_serial[serial], motion
            for first, start in perches.moved_from.items():
                end = perches.positions_in(first)
                if np.linalg.norm(end - start, axis=1).max() <= self.longest_step * ticks:
                    self._perches[first] = start, end
        perches.moved_from.clear()

    def advance(self, tick: int) -> None:
        """Put them where they are once this many of the frame's ticks have begun."""
        solids, share = self._habitat.solids, tick / self._ticks
        for serial, (shape, motion) in self._solids.items():
            # The timeline may have moved it since.
            if solids.by_serial[serial] is shape:
                pose = Pose.of(shape) if share == 1 else motion.pose_at(share)  # type: ignore[arg-type]
                solids.changes.setdefault(serial, solids.bvh[serial].frame)
                solids.stand_at(serial, pose)
                self._habitat.found.move_prop(serial, pose)
        for first, (start, end) in self._perches.items():
            self._habitat.perches.move(first, end if share == 1 else start + (end - start) * share)
        if share == 1:
            self._solids, self._perches = {}, {}

    def finish(self) -> None:
        self.advance(self._ticks)


def meet_movers(core: "Core", longest_step: float) -> None:
    """Have the animals take in what has come, gone or moved since the last tick."""
    habitat = core.habitat
    solids, perches = habitat.solids, habitat.perches
    motions = {serial: solids.motion_of(serial) for serial in sorted(solids.changes)}
    swept = {serial: each for serial, each in motions.items() if each and each.distance <= longest_step}
    solids.flag_only(MOVING, swept)
    habitat.refresh()
    if core.processor.is_gpu:
        habitat.lend_to(core.processor)
    changes = _changes(core, list(motions), swept) if motions else None
    solids.changes, batches, perches.changed = {}, perches.changed, []
    props = habitat.found.props
    yaws = {
        props[serial][0]: each.yaw
        for serial, each in motions.items()
        if each and each.angle and serial in props
    }
    for herd in core.herds.values():
        if len(solids):
            herd.notice_solids()
        is_riding = "perch" in herd.table and (batches or herd.is_riding)
        ridden = _ride(core, herd, batches, yaws) if is_riding else _NO_RIDES
        if changes:
            _meet_solids(core, herd, changes, ridden)


def _changes(core: "Core", serials: list[int], swept: dict[int, Motion]) -> Changes:
    solids, frames, travels = core.habitat.solids, [], []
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
        np.array([part.link_for(core.processor.address_of) for part in parts], np.int64),
        np.concatenate([part.box.ravel() for part in parts]),
        np.array(travels),
        np.concatenate([np.empty(0), *(frame for own in frames for frame in own)]),
        np.cumsum([0, *map(len, frames)]),
    )


def _meet_solids(core: "Core", herd: Herd, changes: Changes, ridden: np.ndarray) -> None:
    """Those that sit take off if they are shoved, or if a solid is where they are."""
    table = herd.table
    sitters = table.rows_by_id[herd.is_standing(table.rows_by_id)] if herd.rest != NO_STATE else None
    before = None if sitters is None else table["position"][sitters]
    animals, nearby = (
        animals_of(table, core.clock.counter, herd.rest),
        nearby_of(table, core.habitat.solids.bvh.current()),
    )
    hull = herd.hull(1 / core.clock.tick_rate)
    core.processor.run(meet_changes, len(table), animals, core.space_for(herd), nearby, hull, changes, ridden)
    if sitters is not None:
        is_shoved = (table["position"][sitters] != before).any(axis=1)
        perching.take_off(core, herd, sitters[is_shoved | (table["is_trapped"][sitters] != 0)])


def _ride(core: "Core", herd: Herd, batches: list[tuple[int, int]], yaws: dict[int, float]) -> np.ndarray:
    """Those whose perch has gone take off, and the rest go along. Returns each row's move, flattened."""
    table, rows = herd.table, perching.holding(herd, batches)
    seats = perching.seats_of(core, herd, rows)
    is_gone = np.isnan(seats[:, 0])
    perching.take_off(core, herd, rows[is_gone])
    rows, seats = rows[~is_gone], seats[~is_gone]
    if not len(rows) and not herd.is_riding:
        return _NO_RIDES
    shifts = np.zeros((len(table), 3))
    # One that walks or flies to its seat keeps its distance from it.
    anchors = np.where(
        table["state"][rows, None] == herd.rest, table["position"][rows], table["target"][rows]
    )
    shifts[rows], table["target"][rows] = seats - anchors, seats
    riders = Riders(table.flat(RIDE.name), herd.stands, shifts.flatten(), np.zeros(len(table), bool))
    animals, hull = animals_of(table, core.clock.counter, herd.rest), herd.hull(1 / core.clock.tick_rate)
    ride_along.run(
        len(table), 1, animals, core.space_for(herd), core.habitat.solids.bvh.current(), hull, riders
    )
    ridden = riders.shifts.reshape(-1, 3)
    herd.species.routine.carry_plans(table, shifts, ridden)
    if herd.is_among_solids:
        table["clearance"][ridden.any(axis=1)] = 0
    sitters = rows[herd.is_standing(rows)]
    if HOME in table:
        table[HOME][sitters] += ridden[sitters]
    if not core.space.is_side_view:
        for first, count in set(batches):
            if first in yaws:
                held = table["perch"][sitters]
                _turn(herd, sitters[(held >= first) & (held < first + count)], yaws[first])
    perching.take_off(core, herd, sitters[riders.is_thrown[sitters]])
    herd.is_riding = bool(table[RIDE.name].any())
    herd.edits += 1
    return riders.shifts


def _turn(herd: Herd, rows: np.ndarray, yaw: float) -> None:
    turn = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
    for name in filter(herd.table.__contains__, _HEADINGS):
        x, y = herd.table[name][rows, :2].T
        herd.table[name][rows, :2] = x[:, None] * turn[0] + y[:, None] * turn[1]
