"""Stepping a world from frame to frame of a film or a bake."""

import math
from collections.abc import Iterator

from teem.errors import TeemError
from teem.settings import Settings, setting
from teem.simulation.clock import TICK_TOLERANCE
from teem.simulation.world import World

MOST_FRAMES = 10_000_000


class _Timing(Settings):
    seconds: float = setting(unit="s", ge=0)
    fps: float = setting(unit="1/s", ge=0.001, le=1000)


def frame_count(seconds: float, fps: float) -> int:
    """`seconds × fps`, rounded, and at least one."""
    timing = _Timing(seconds=seconds, fps=fps)
    if timing.seconds * timing.fps > MOST_FRAMES:
        raise TeemError(
            f"{seconds:g} seconds at {fps:g} a second is over {MOST_FRAMES:,} frames; lower seconds or fps"
        )
    return max(1, round(timing.seconds * timing.fps))


def frames(world: World, seconds: float, fps: float) -> Iterator[int]:
    """Yield each frame's number, with the world's poses at exactly that frame's time. Frame 0 is now,
    or the end of the warm-up if that is still to come. A cue that is missed meanwhile is an error."""
    return _frames(world, frame_count(seconds, fps), fps)


def _frames(world: World, count: int, fps: float) -> Iterator[int]:
    warm_up(world)
    state, start = world._state, world.tick
    # Those of a game that was under way are no part of the shot.
    earlier = [cue for cue in world.cues.values() if cue.is_missed and start > state.clock.first_tick]
    for frame in range(count):
        moment = frame * world.tick_rate / fps
        ticks = math.ceil(moment - TICK_TOLERANCE)
        # A film or a bake can wait for ground that a game would show a moment late.
        world.load_tiles()
        state.advance(start + ticks - world.tick)
        for cue in world.cues.values():
            if cue not in earlier:
                cue._check_kept()
        state.clock.blend = 1.0 if ticks - moment < TICK_TOLERANCE else 1 - (ticks - moment)
        yield frame


def warm_up(world: World) -> None:
    state = world._state
    if world.tick < state.clock.first_tick:
        state.advance(state.clock.first_tick - world.tick)
        state.advance(0)  # What happened meanwhile is no part of the shot.


def shown_time(world: World) -> float:
    """The shot's time that poses show, which lies between the last two ticks."""
    state = world._state
    return max(world.tick - state.clock.first_tick - 1 + state.clock.blend, 0.0) / world.tick_rate
