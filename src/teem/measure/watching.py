"""Watching a running world as a camera would: at a frame rate, and only within the observed volume."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from teem.engine.vectors import Vec, shortest_ways
from teem.measure.history import Frame, History, frames_sampled, lag_in_frames
from teem.measure.moments import Moment, Sampling
from teem.simulation.group import Group
from teem.simulation.world import World

# Frame rates that were read from rounded times are whole ticks to this many digits.
_DIGITS = 2


def of_world(
    world: World,
    seconds: float,
    every: float,
    sampling: Sampling,
    progress: Callable[[int, int], object] | None,
) -> Iterator[Moment]:
    step = max(1, round(every * world.tick_rate))
    total, camera = round(seconds * world.tick_rate) // step + 1, _Camera(world, step, sampling)
    camera.take_frame()
    for done in range(total):
        world._state.after_tick = camera.take_frame
        try:
            world.run(bool(done) * step / world.tick_rate)
        finally:
            world._state.after_tick = None
        for name, group in world.groups.items():
            rows = camera.rows_in_view(positions := group.positions)
            arrays = group.ids[rows], np.array(positions[rows]), group.velocities[rows], group.states[rows]
            yield Moment(world.time, name, *arrays, group.state_names, world, camera.history(name))
        if progress:
            progress(done + 1, total)


class _Camera:
    """It keeps only the frames that the next moments need, until a user's measure asks for the past."""

    def __init__(self, world: World, step: int, sampling: Sampling) -> None:
        self._world, self._step, self._first = world, step, world.tick
        self._observed = world._environment.settings.observed
        fps = min(sampling.fps or (self._observed and self._observed.fps) or math.inf, world.tick_rate)
        # A frame that falls between two ticks is interpolated.
        self._ticks = round(world.tick_rate / fps, _DIGITS)
        self._span, self._lag = sampling.span, lag_in_frames(sampling.lag, fps, sampling.span)
        frames = frames_sampled(self._span, self._lag)
        ages = {
            whole((2 * self._span - each) * self._ticks)
            for each in frames
            for whole in (math.floor, math.ceil)
        }
        self._oldest, self._due, self._keeps_all = max(ages), {-age % step for age in ages}, False
        self._frames: dict[int, dict[str, Frame]] = {}

    def rows_in_view(self, positions: np.ndarray) -> np.ndarray | slice:
        return slice(None) if self._observed is None else self._observed._holds(positions)

    def take_frame(self) -> None:
        tick = self._world.tick
        if self._keeps_all or (tick - self._first) % self._step in self._due:
            self._frames[tick] = {name: self._frame_of(group) for name, group in self._world.groups.items()}
            while (first := next(iter(self._frames))) < tick - self._oldest:
                del self._frames[first]

    def _frame_of(self, group: Group) -> Frame:
        rows = self.rows_in_view(positions := group.positions)
        return Frame(self._world.time, np.array(group.ids[rows]), np.array(positions[rows]))

    def history(self, group: str) -> History:
        now, period = self._world.tick, self._world._environment.space.box.period

        def frame(number: int) -> Frame | None:
            tick, share = divmod(number * self._ticks, 1)
            early, late = (self._frames.get(now + int(tick) + each, {}).get(group) for each in (0, share > 0))
            return early if not share else _between(early, late, share, period) if early and late else None

        return History(
            frame,
            self._frames_back,
            period,
            self._span,
            self._lag,
            self._world.tick_rate / self._ticks,
            -2 * self._span,
        )

    def _frames_back(self, seconds: float) -> int:
        frames = round(seconds * self._world.tick_rate / self._ticks)
        self._keeps_all, self._oldest = (
            True,
            max(self._oldest, math.ceil((frames + 2 * self._span) * self._ticks)),
        )
        return -frames


def _between(early: Frame, late: Frame, share: float, period: Vec) -> Frame:
    ids, first, second = np.intersect1d(early.ids, late.ids, assume_unique=True, return_indices=True)
    ways = shortest_ways(late.positions[second] - early.positions[first], period)
    return Frame(early.time + share * (late.time - early.time), ids, early.positions[first] + share * ways)
