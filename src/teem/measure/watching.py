"""Watching a running world as a camera would: at a frame rate, and only within the observed volume."""

from collections.abc import Callable, Iterator

import numpy as np

from teem.errors import TeemError
from teem.measure.history import Frame, History, frames_sampled, lag_in_frames
from teem.measure.moments import Moment, Sampling
from teem.simulation.group import Group
from teem.simulation.world import World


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
        fps = sampling.fps or (self._observed and self._observed.fps) or world.tick_rate
        self._ticks = max(round(world.tick_rate / fps), 1)
        if abs(self._ticks * fps / world.tick_rate - 1) > 0.02:
            raise TeemError(
                f"fps: frames must be whole ticks apart, and the scene has {world.tick_rate:g} a second; "
                f"set its tick_rate to a multiple of {fps:g}"
            )
        self._span, self._lag = sampling.span, lag_in_frames(sampling.lag, fps, sampling.span)
        ages = {(2 * self._span - each) * self._ticks for each in frames_sampled(self._span, self._lag)}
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
            return self._frames.get(now + number * self._ticks, {}).get(group)

        return History(frame, self._frames_back, period, self._span, self._lag, -2 * self._span)

    def _frames_back(self, seconds: float) -> int:
        frames = round(seconds * self._world.tick_rate / self._ticks)
        self._keeps_all, self._oldest = True, max(self._oldest, (frames + 2 * self._span) * self._ticks)
        return -frames
