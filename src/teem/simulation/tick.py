"""The tick: take up the inputs, find neighbors, and run each stage of every group's schedule."""

import math

import numpy as np

from teem.behaviors.others import Extent
from teem.engine.native.intrinsics import address_of, call_c, stack_array
from teem.engine.native.marks import inline, native
from teem.engine.runtime.schedule import CALL_BACK, DECIDE, MOVE, PAIR, SENSE, STEER
from teem.engine.vectors import NOWHERE
from teem.simulation.groups import activity
from teem.simulation.groups.rates import SLOW
from teem.simulation.world_data import WorldData

# A careful step has this much scratch: to begin with, for each animal of the largest group, and more for each
# of the first so many, which may all be sub-flocks of their own.
_LEAST_SCRATCH, _SCRATCH_EACH, _SCRATCH_FOR_A_FLOCK, _MOST_FLOCKS = 2**17, 96, 320, 20_000
_SCRATCH_FOR_A_SOLID = 5000


@native
def step(world: WorldData, dt: float) -> None:
    """Take a frame's time, and run the ticks that it pays for. If this fails, call `end_step`."""
    clock, ticks = world.clock, world.clock.due(dt)
    clock.pay(dt)
    begin_step(world, ticks, dt)
    for _ in range(ticks):
        run_tick(world)
    end_step(world, ticks > 0)


@native
def begin_step(world: WorldData, ticks: int, frame_s: float) -> None:
    """If the ticks are those of one frame, `frame_s` is its length, and otherwise it is 0."""
    world.log.begin_step()
    if ticks:
        world.frame_moves.begin(world.clock.tick_rate, ticks, frame_s)


@native
def end_step(world: WorldData, is_done: bool) -> None:
    world.clock.is_ticking = False
    world.frame_moves.finish()
    if is_done:
        world.log.end_step()


@native
def run_tick(world: WorldData) -> None:
    clock, used = world.clock, world.heap.scratch_used
    clock.is_ticking = True
    _mark(world, 0)
    _take_inputs(world)
    _mark(world, 1)
    _find_neighbors(world)
    _run_stage(world, SENSE)
    _mark(world, 2)
    _run_stage(world, CALL_BACK)
    _run_stage(world, DECIDE)
    _run_stage(world, PAIR)
    _mark(world, 3)
    _run_stage(world, STEER)
    _mark(world, 4)
    _run_stage(world, MOVE)
    _mark(world, 5)
    world.play.after_moving()
    world.roster.drop_the_caught()
    clock.jump_to(clock.tick + 1)
    world.heap.scratch_used = used


@inline
def _take_inputs(world: WorldData) -> None:
    """Take up all that has been added, moved or switched."""
    clock, groups, observer = world.clock, world.roster.groups, world.landmarks.observer.point
    # When a user's function has failed, the tick is tried again, but its time mustn't pass twice.
    is_retry, clock.last_begun = clock.last_begun == clock.tick, clock.tick
    # Loading tiles and sorting rows can wait for a tick that has no other chore.
    is_busy = not math.isnan(observer.x) and activity.is_reviewing(clock, len(groups), world.environment)
    if world.stream_tiles is not None:
        is_busy |= world.stream_tiles(is_busy or is_retry)
    world.frame_moves.advance(1)
    if not is_retry:
        _direct(world)
        world.play.keep_populations()
    world.threats.flag_bodies()
    world.moving_things.update(world.frame_moves.longest_step, is_retry)
    world.threats.update(1 / clock.tick_rate, is_retry)
    world.triggers.watch()
    if not is_retry:
        world.play.before_moving()
    activity.review(groups, observer, world.environment, clock)
    world.pipelines.follow_groups()
    for pipeline in world.pipelines.all:
        pipeline.group.modes.update(clock.time)
        if pipeline.group.table.active:
            is_slowed = pipeline.partition is not None and pipeline.partition.slowest == SLOW
            is_busy |= pipeline.group.sort_if_due(clock.time, is_busy, is_slowed)
            pipeline.update(False)


@inline
def _direct(world: WorldData) -> None:
    """The timeline edits the world between ticks, as a host does."""
    is_directed = world.has_orders
    for group in world.roster.groups:
        is_directed |= group.tuning.is_directed
    if is_directed and world.direct is not None:
        world.clock.is_ticking = False
        world.direct()
        world.clock.is_ticking = True


@inline
def _find_neighbors(world: WorldData) -> None:
    for index, pipeline in enumerate(world.pipelines.all):
        presence, center, half = pipeline.group.presence, NOWHERE, NOWHERE
        if pipeline.group.table.active:
            used = world.heap.scratch_used
            pipeline.find_neighbors()
            (center, half), world.heap.scratch_used = presence.search.extent(), used
        world.roster.presences.extents[index] = Extent(center, half, presence.radius, presence.medium)


@native
def _run_stage(world: WorldData, stage: int) -> None:
    for pipeline in world.pipelines.all:
        if pipeline.starts[stage] < pipeline.starts[stage + 1] and pipeline.group.table.active:
            pipeline.run(stage, world.clock.tick)


@inline
def _mark(world: WorldData, index: int) -> None:
    if world.timer:
        now = stack_array(1, np.int64)
        now[0] = 0
        result = call_c(world.timer, address_of(now))
        world.stage_marks[index] = now[0] or result


@native
def prepare(world: WorldData) -> None:
    """Bind and allocate now what would otherwise wait for the next ticks."""
    solids, largest, sitters = world.environment.habitat_data.solids, 0, 0
    if world.is_careful:
        world.play.enlist()
    world.pipelines.follow_groups()
    for pipeline in world.pipelines.all:
        table = pipeline.group.table
        if len(table):
            if not world.is_careful:
                pipeline.group.sort_if_due(world.clock.time, False, False)
            pipeline.update(not math.isnan(world.landmarks.observer.point.x))
            pipeline.search.follow_rows()
            largest, sitters = (
                max(largest, table.capacity),
                sitters
                + len(table)
                * (len(pipeline.group.tuning.stands) > 1 or pipeline.group.circumstances.is_in_play),
            )
            pipeline.group.presence.caught.reserve(len(world.roster.presences.hunters))
            pipeline.group.presence.doomed.reserve(len(world.roster.presences.hunters))
    if world.is_careful:
        flocks = min(largest, _MOST_FLOCKS) * _SCRATCH_FOR_A_FLOCK
        world.heap.reserve_scratch(
            _LEAST_SCRATCH + largest * _SCRATCH_EACH + flocks + len(solids.changed) * _SCRATCH_FOR_A_SOLID
        )
        world.log.reserve(2 * sitters + 256, 16 * len(world.pipelines.all) + 64)
