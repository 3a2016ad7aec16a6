"""The tick: take up the inputs, find neighbors, and run each stage of every group's schedule."""

from time import perf_counter

from teem.engine.runtime.schedule import Stage, run_stage
from teem.simulation.directing.direct import direct
from teem.simulation.events import Events
from teem.simulation.groups import activity
from teem.simulation.inputs.frame_moves import FrameMoves
from teem.simulation.pipeline.pipeline import GroupPipeline
from teem.simulation.world_state import WorldState


def advance(world: WorldState, ticks: int, frame_s: float | None = None) -> None:
    """If the ticks are those of one frame, `frame_s` is its length."""
    world.clock.check_idle()
    world.log.last_step = Events()
    if not ticks:
        return
    moves = FrameMoves(world.environment.habitat, world.clock.tick_rate, ticks, frame_s)
    world.clock.is_ticking = True
    try:
        for tick in range(1, ticks + 1):
            world.stage_marks[0] = perf_counter()
            _run_stages(world, _take_inputs(world, moves, tick))
        world.processor.wait()
    finally:
        moves.finish()
        world.clock.is_ticking = False
    world.log.end_step()


def _take_inputs(world: WorldState, moves: FrameMoves, tick: int) -> list[GroupPipeline]:
    """Take up all that has been added, moved or switched, and return the pipelines of the waking groups."""
    clock, groups, observer = world.clock, world.groups.values(), world.registry.observer
    # When a user's function has failed, the tick is tried again, but its time mustn't pass twice.
    is_retry, clock.last_begun = clock.last_begun == clock.tick, clock.tick
    # Loading tiles and sorting rows can wait for a tick that has no other chore.
    is_busy = observer is not None and activity.is_reviewing(clock, len(groups))
    is_busy |= world.streamer is not None and world.streamer.work(is_busy or is_retry)
    moves.advance(tick)
    if not is_retry:
        # The timeline edits the world between ticks, as a host does.
        clock.is_ticking = False
        direct(world.director, world.lap_leader)
        clock.is_ticking = True
    world.threats.flag_bodies()
    world.moving_things.update(moves.longest_step, is_retry=is_retry)
    world.threats.update(groups, is_retry=is_retry)
    for trigger in world.registry["trigger"].values():
        trigger._watch()
    activity.review(groups, observer, world.environment, clock, world.processor)
    for group in groups:
        for cohort in group.cohorts:
            cohort.modes.update(clock.time)
        if group.table.active:
            is_busy |= group.sort_if_due(clock.time, is_busy=is_busy)
    return [world.pipelines[group] for group in groups if group.table.active]


def _run_stages(world: WorldState, pipelines: list[GroupPipeline]) -> None:
    marks, tick, threads = world.stage_marks, world.clock.tick, world.processor.threads
    schedules = [each.schedule() for each in pipelines]
    marks[1] = perf_counter()
    if sum(each.find_neighbors() for each in pipelines):
        schedules = [each.schedule() for each in pipelines]
    run_stage(Stage.SENSE, schedules, tick, threads)
    marks[2] = perf_counter()
    with world.environment.habitat.perches.all_or_nothing():
        run_stage(Stage.CALL_BACK, schedules, tick, threads)
    run_stage(Stage.DECIDE, schedules, tick, threads)
    run_stage(Stage.PAIR, schedules, tick, threads)
    marks[3] = perf_counter()
    run_stage(Stage.STEER, schedules, tick, threads)
    marks[4] = perf_counter()
    run_stage(Stage.MOVE, schedules, tick, threads)
    marks[5] = perf_counter()
    world.groups.drop_the_caught()
    world.clock.counter[0] += 1
