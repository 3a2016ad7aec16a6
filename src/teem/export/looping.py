"""A running world as a source of frames that repeat with no seam."""

import contextlib
import itertools
import math
from collections.abc import Callable

import numpy as np

from teem.errors import TeemError
from teem.export.live import live_frames
from teem.export.seam import RECORD, Seam
from teem.export.solids import solids_of
from teem.export.tracks import EVENT_FIELDS, FIELDS, Frame, Frames, Tracks, counterparts, no_rows, some_rows
from teem.locomotion.clips import IDLE_LOOP_S
from teem.simulation.directing.actions import Move
from teem.simulation.directing.guidance import reach_of
from teem.simulation.directing.laps import Laps
from teem.simulation.frames import frame_count
from teem.simulation.groups.state import GroupState
from teem.simulation.world import World
from teem.spool import Spool

MOST_LAPS = 7
_FEWEST_LAPS = 3
_SHORTEST_S, _FEWEST_FRAMES = 2.0, 8
# With this share of every group closing, one more lap is the last.
_GOOD_SHARE = 0.97
# Sorties all start together, and are then spread over this many times in the loop.
_SORTIE_STARTS = 12
# One whose lap doesn't close flies in another's track, up to so many times this long behind it.
_FOLLOWING_S, _MOST_FOLLOWERS = 0.25, 4
# A lap closes in this share of the time that a flock takes to circle at ease.
_TIGHTEST_ROUND = 0.9


def shortest_loop(world: World) -> float:
    """The whole seconds in which all its groups can come round."""
    return max(map(_shortest_lap, world._state.groups.values()), default=_SHORTEST_S)


def _shortest_lap(group: GroupState) -> float:
    return math.ceil(_TIGHTEST_ROUND * reach_of(group.scaled.flight).circle_s) if len(group.table) else 0


def check_loop(world: World, seconds: float, fps: float, each_frame: object) -> None:
    if each_frame is not None:
        raise TeemError("loop: what each_frame does can't repeat; leave out one or the other")
    if seconds < _SHORTEST_S or frame_count(seconds, fps) < _FEWEST_FRAMES:
        raise TeemError(f"loop: needs at least {_SHORTEST_S:g} s and {_FEWEST_FRAMES} frames; raise seconds")
    times = [each.time for each in world.timeline.values()] + [each.time for each in world.cues.values()]
    for move in (each._step for each in world.timeline.values() if isinstance(each._step, Move)):
        times.append(
            math.inf if move.repeat else move.time + (move.times[-1] if move.times else move.seconds)
        )
    if any(time >= world._state.clock.shot_time for time in times):
        raise TeemError(
            "loop: a timeline and cues happen once, so they can't repeat; leave out one or the other "
            "(a stage's meshes move on the timeline, unless it has animate = false)"
        )


def looped_frames(
    world: World, seconds: float, fps: float, progress: Callable[[int, int], object] | None
) -> Frames:
    """The world is left at the end of the last lap."""
    state, count = world._state, frame_count(seconds, fps)
    laps = Laps(state.director, max(1, round(count / fps * world.tick_rate)))
    done, total = itertools.count(1), (MOST_LAPS + 1) * count

    def note_frame() -> None:
        if progress:
            progress(next(done), total)

    with contextlib.ExitStack() as stack:
        stack.callback(laps.close)
        spools = [
            [stack.enter_context(contextlib.closing(Spool(RECORD, len(each.ids)))) for _ in range(2)]
            for each in laps.groups
        ]
        state.lap_leader = laps.lead
        stack.callback(setattr, state, "lap_leader", None)
        for lap in range(MOST_LAPS):
            for pair in spools:
                pair.reverse()
            events = _run_lap(world, laps, [pair[0] for pair in spools], count, note_frame)
            if not lap:
                looks = [pair[0].read(0) for pair in spools]
            if lap + 1 < _FEWEST_LAPS:
                continue
            seams = [
                Seam(state.environment, each.group, (pair[0], pair[1]), count, fps)
                for each, pair in zip(laps.groups, spools, strict=True)
            ]
            sound = [seam.sound_rows() for seam in seams]
            if laps.has_sorties:
                break
            is_good = all(rows.sum() >= _GOOD_SHARE * len(rows) for rows in sound)
            laps.has_sorties = is_good or lap + 2 == MOST_LAPS
        loops = [
            _Loop(seam, each.group, look, rows, each.makes_sortie, count, fps)
            for seam, each, look, rows in zip(seams, laps.groups, looks, sound, strict=True)
        ]
        events = _retimed(events, loops, count, fps)
        frames_of_events = np.ceil(events["time"] * fps - 1e-6) % count
        solids = solids_of(world)
        done = itertools.count(MOST_LAPS * count + 1)
        for number in range(count):
            tracks = [loop.tracks(number) for loop in loops]
            yield Frame(number / fps, tracks, some_rows(events, frames_of_events == number), solids)
            note_frame()


def _run_lap(
    world: World, laps: Laps, spools: list[Spool], count: int, progress: Callable[[], object]
) -> Tracks:
    """Returns its events. A lap is whole ticks, so it is shown up to half a tick quicker or slower."""
    lap_s, end, events = laps.ticks / world.tick_rate, world.tick + laps.ticks, [no_rows(EVENT_FIELDS)]
    for number, frame in enumerate(live_frames(world, lap_s, count / lap_s)):
        for own, tracks, spool in zip(laps.groups, frame.groups, spools, strict=True):
            rows, is_here = counterparts(own.ids, tracks["id"])
            records = np.zeros(len(own.ids), RECORD)
            if is_here.any():
                for name in FIELDS:
                    records[name] = tracks[name][rows]
            records["id"], records["is_here"] = own.ids, is_here
            spool.write(number, records)
        events.append(frame.events)
        progress()
    world._state.advance(end - world.tick)
    return {name: np.concatenate([each[name] for each in events]) for name in EVENT_FIELDS}


class _Loop:
    """One group's. Each animal shows a sound track, its own if it can, some frames late."""

    def __init__(
        self,
        seam: Seam,
        group: GroupState,
        looks: np.ndarray,
        is_sound: np.ndarray,
        makes_sortie: np.ndarray,
        count: int,
        fps: float,
    ) -> None:
        """`looks` are the records from before the laps, in which some may have been caught."""
        self._seam, self._count, self._fps = seam, count, fps
        self._first = first = seam.frame(0)
        for name in ("color", "kind", "size"):
            first[name] = np.where(first["is_here"], first[name].T, looks[name].T).T
        self.ids, self.is_sound = first["id"], is_sound
        starts = ((group.variation("sortie start", self.ids) + 1) / 2 * _SORTIE_STARTS).astype(int)
        self.delays = starts * makes_sortie * count // _SORTIE_STARTS
        self._sources = np.arange(len(first))
        self._keeps_seat = ~is_sound & seam.sits & first["is_here"]
        self._is_shown = is_sound | self._keeps_seat
        self._follow(np.flatnonzero(~self._is_shown), np.flatnonzero(is_sound & ~seam.sits))
        if left_out := np.count_nonzero(~self._is_shown):
            seconds = count / fps
            longer = _shortest_lap(group) if _shortest_lap(group) > seconds else math.ceil(2 * seconds)
            raise TeemError(
                f"loop: {left_out:,} of group {group.name!r} can't come round in {seconds:g} s; "
                f"raise seconds to {longer:g} or more, or give them more room"
            )

    def _follow(self, strays: np.ndarray, leaders: np.ndarray) -> None:
        """Each takes the track of the next by id, which mostly started near it."""
        strays = strays[: len(leaders) * _MOST_FOLLOWERS]
        if len(strays):
            places = np.maximum.accumulate(np.searchsorted(leaders, strays) - np.arange(len(strays)))
            turns = places + np.arange(len(strays))
            self._sources[strays], self._is_shown[strays] = leaders[turns % len(leaders)], True
            ranks = 1 + (turns - turns[0]) // len(leaders)
            self.delays[strays] = ranks * max(1, round(_FOLLOWING_S * self._fps))

    def tracks(self, number: int) -> Tracks:
        records = self._first.copy()
        moves = ~self._keeps_seat
        for delay in np.unique(self.delays[moves]):
            rows = np.flatnonzero(moves & (self.delays == delay))
            records[rows] = self._seam.frame((number - delay) % self._count)[self._sources[rows]]
        for name in ("id", "color", "kind"):
            records[name] = self._first[name]
        records["size"] = np.minimum(records["size"], self._first["size"])
        cycles = max(1, round(self._count / self._fps / IDLE_LOOP_S))
        idling = ((self._first["phase"] + cycles * number / self._count) % 1).astype(np.float32) % 1
        records["phase"][self._keeps_seat] = idling[self._keeps_seat]
        records["beat"][self._keeps_seat] = cycles * self._fps / self._count
        return {name: records[name] for name in FIELDS}


def _retimed(events: Tracks, loops: list[_Loop], count: int, fps: float) -> Tracks:
    """Those of the animals that show their own tracks, when they show."""
    delays = np.where(events["id"] < 0, 0.0, np.nan)
    for loop in loops:
        rows, is_its = counterparts(events["id"], loop.ids[loop.is_sound])
        if is_its.any():
            delays[is_its] = loop.delays[loop.is_sound][rows][is_its] / fps
    times = (events["time"] + delays) % (count / fps)
    return some_rows(events | {"time": times}, np.argsort(times, kind="stable")[: np.isfinite(times).sum()])
