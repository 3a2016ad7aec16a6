"""The world that is being watched: its clock, its scene file and the changes made to it."""

import contextlib
import io
import itertools
import math
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from teem.bodies import pose_table
from teem.errors import TeemError
from teem.export.playback import Playback, is_bake, play
from teem.files import PathLike, whole_output
from teem.readers.text import decoded
from teem.routines.base import REST
from teem.scene.loading import load
from teem.simulation.frames import warm_up
from teem.simulation.precompile import prepare_own
from teem.simulation.restoring import restore
from teem.simulation.storage.unpacking import is_pack
from teem.simulation.world import World
from teem.species.presets import built_in, locate
from teem.viewer.background import BackgroundTask
from teem.viewer.saving import Place, nested, relative_to, value_at, with_edits
from teem.viewer.takeoffs import HORIZON_S, LEAD_S, Takeoff, next_baked_takeoff, next_takeoff

SPEEDS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0, 2.0, 4.0, 8.0)
_LONGEST_FRAME_S = 0.125  # of real time. On a slower machine the world slows down, and the window keeps up.
_LONGEST_STRIDE_S = 1.0  # of the world's time in one frame, after which cameras would cut


def unused_path(stem: str, suffix: str) -> Path:
    """A path in the current folder that no file has yet."""
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := Path(name + suffix)).exists())


class Session:
    def __init__(
        self,
        scene: PathLike | World,
        seed: int | None,
        threads: int | None,
        warmup: float | None = None,
        device: str = "cpu",
    ) -> None:
        self._given = scene if isinstance(scene, World) else None
        for name, value in (("seed", seed), ("warmup", warmup)):
            if self._given is not None and value is not None:
                raise TeemError(f"{name}: a world has its {name} already; leave it out, or pass a scene")
            if (is_bake(scene) or is_pack(scene)) and value is not None:
                raise TeemError(
                    f"{name}: a bake or a pack is one run of its scene; leave it out, or pass the scene"
                )
        self.file = None if isinstance(scene, World) else locate("scene", scene)
        self._seed, self._warmup, self._threads, self._device = seed, warmup, threads, device
        self.world: World
        self.is_loaded = self.is_paused = False
        self.speed = 1.0
        self.task: BackgroundTask | None = None
        self.error: str | None = None
        """What is wrong with the scene file, until it is mended."""
        self.notice: str | None = None
        """News for the user, which whoever shows it takes away."""
        self.edits: dict[Place, Any] = {}
        """The changes since the scene was loaded, in the order made."""
        self.unsaved: dict[Place, Any] = {}
        self._start, self._text = b"", ""
        self._stamp = self._last_stamp = self._file_stamp()
        self._is_held = False
        self._skip_to = -math.inf

    @property
    def name(self) -> str:
        return self.file.stem if self.file else "world"

    @property
    def is_looking_ahead(self) -> bool:
        """Whether a take-off is being sought or skipped to. Meanwhile nothing may change the world."""
        return self._is_held or self.world.time < self._skip_to

    def load(self) -> None:
        """The old world, if there is one, runs on until the new one is ready."""
        self._stamp = self._file_stamp()
        self.task = BackgroundTask(f"Loading {self.name}", lambda _: self._built(), self._adopt)

    def poll(self) -> None:
        """Finish a job that is done, and notice a scene file that has been saved."""
        if self.task is None:
            # An editor may empty the file before it writes, so a change must first hold still.
            stamp, last = self._file_stamp(), self._last_stamp
            self._last_stamp = stamp
            if stamp == last != self._stamp:
                self.load()
        elif self.task.is_done:
            task, self.task, self._is_held = self.task, None, False
            try:
                task.finish()
            except TeemError as error:
                if not self.is_loaded:
                    raise
                self.error = str(error)

    def advance(self, dt: float) -> None:
        world = self.world
        if world.time < self._skip_to:
            world.run(max(min(self._skip_to - world.time, _LONGEST_STRIDE_S), 1 / world.tick_rate))
        elif not (self.is_paused or self._is_held):
            seconds = min(min(dt, _LONGEST_FRAME_S) * self.speed, _LONGEST_STRIDE_S)
            ticks = math.ceil(seconds * world.tick_rate)  # one at a time, which `max_catch_up` never drops
            for _ in range(ticks):
                world.step(seconds / ticks)
                if world.cues and "missed_cue" in world.events.kind:
                    missed = (repr(name) for name, cue in world.cues.items() if cue.is_missed)
                    self.notice = f"Missed the cue {', '.join(missed)}, so a film or a bake would fail"
            if isinstance(world, Playback) and not world.loop and world.elapsed >= world.duration:
                world.seek(0)

    def step(self) -> None:
        self.is_paused = True
        if not self.is_looking_ahead:
            self.world.run(1 / self.world.tick_rate)

    def shift_speed(self, notches: int) -> None:
        self.speed = SPEEDS[int(np.clip(SPEEDS.index(self.speed) + notches, 0, len(SPEEDS) - 1))]

    def reset(self) -> None:
        """Back to the start, with the settings as they are now."""
        self.stop_looking_ahead()
        if isinstance(self.world, Playback):
            self.world.seek(0)
            return
        self.world = self._restored(self._start)
        for place, value in self.edits.items():
            self._apply(place, value, blend=0.0)

    def tune(self, place: Place, value: Any) -> None:
        self._apply(place, value, blend=1.0)
        for edits in (self.edits, self.unsaved):
            for inner in [each for each in edits if each.group == place.group]:
                if inner.keys[: len(place.keys)] == place.keys:
                    del edits[inner]
            edits[place] = value

    def save(self) -> None:
        if isinstance(self.world, Playback):
            raise TeemError("a bake has no settings to save; open its scene to change it")
        if self.file is None or is_pack(self.file):
            raise TeemError("this world was made in Python or a game, and has no scene file to save to")
        if self.error or self._file_stamp() != self._stamp:
            raise TeemError(f"{self.file.name} has changed since it was loaded; mend it or let it reload")
        is_built_in = self.file in built_in("scene").values()
        target = unused_path(self.name, ".toml") if is_built_in else self.file
        edits = {
            place: relative_to(target.parent, place.keys[-1], each) for place, each in self.unsaved.items()
        }
        old = decoded(self.file.read_bytes())
        try:
            text = with_edits(old.replace("\r\n", "\n"), edits, list(self.world.groups))
        except (TeemError, tomllib.TOMLDecodeError) as error:
            raise TeemError(f"{target} was not saved: {error}") from None
        with whole_output(target.resolve()) as draft:
            draft.write_text(text, encoding="utf-8", newline="\r\n" if "\r\n" in old else "\n")
        self.file, self.unsaved, self.notice = target, {}, f"Saved {target}"
        self._stamp, self._text = self._file_stamp(), text

    def find_takeoff(self, near: np.ndarray, follow: Callable[[int], None]) -> None:
        """Call `follow` with the id of the next to take off, and skip to just before it does."""
        if self.task is not None:
            return
        if not any(REST in group.state_names for group in self.world.groups.values()):
            raise TeemError("no animal in this scene ever rests, so none takes off")
        now = _snapshot(self.world)
        playback = self.world if isinstance(self.world, Playback) else None

        def found(takeoff: Takeoff | None) -> None:
            if takeoff is None:
                self.notice = f"Nobody takes off in the next {HORIZON_S:g} seconds"
            else:
                self._skip_to, self.is_paused = takeoff.time - LEAD_S, False
                follow(takeoff.animal)

        if playback:
            found(next_baked_takeoff(playback, near))
            return
        self._is_held = True
        self.task = BackgroundTask(
            "Looking for the next take-off",
            lambda task: next_takeoff(self._restored(now), near, lambda: task.is_cancelled),
            found,
        )

    def stop_looking_ahead(self) -> None:
        if self._is_held and self.task:
            self.task.is_cancelled = True
            self.task, self._is_held = None, False
        self._skip_to = -math.inf

    def _built(self) -> tuple[World, bytes, str]:
        file = Path(str(self.file))
        world = self._given or (
            play(file)
            if is_bake(file)
            else restore(file, threads=self._threads, device=self._device)
            if is_pack(file)
            else load(file, seed=self._seed, warmup=self._warmup, threads=self._threads, device=self._device)
        )
        # A rule that an edit first calls for is compiled then, so that the window opens soon.
        prepare_own(world._state)
        warm_up(world)
        for group in world.groups.values():
            for body in group.bodies.values():
                pose_table(body)
        is_scene = self.file is not None and not (is_bake(file) or is_pack(file))
        return world, _snapshot(world), decoded(file.read_bytes()) if is_scene else ""

    def _adopt(self, built: tuple[World, bytes, str]) -> None:
        """The panel's unsaved changes carry over, but for settings that the file has changed too."""
        unsaved, before, groups = (
            self.unsaved,
            self._text,
            list(self.world.groups) if self.is_loaded else None,
        )
        self.world, self._start, self._text = built
        self.is_loaded, self.error, self.edits, self.unsaved = True, None, {}, {}
        self._skip_to = -math.inf
        if groups is None:
            return
        for place, value in unsaved.items():
            # Its group may be gone, or no longer take it.
            with contextlib.suppress(TeemError, KeyError, ValueError):
                if value_at(before, place, groups) == value_at(self._text, place, list(self.world.groups)):
                    self.tune(place, value)
        lost = len(unsaved) - len(self.unsaved)
        self.notice = f"Reloaded {self.file}" + f", which overrides {lost} of the panel's changes" * bool(
            lost
        )

    def _restored(self, snapshot: bytes) -> World:
        return restore(
            io.BytesIO(snapshot), habitat=self.world.habitat, threads=self._threads, device=self.world.device
        )

    def _apply(self, place: Place, value: Any, blend: float) -> None:
        world = self.world
        match place:
            case (None, ("camera",)):
                world.camera = value
            case (None, ("sky", key)):
                world.sky = world.sky.changed(**{key: value})
            case (str(group), ("mode",)):
                world.groups[group].set_mode(value, blend=blend)
            case (str(group), keys):
                world.groups[group].set(**nested(keys, value))

    def _file_stamp(self) -> tuple[int, int] | None:
        try:
            stat = self.file.stat() if self.file else None
        except OSError:
            return None
        return stat and (stat.st_mtime_ns, stat.st_size)


def _snapshot(world: World) -> bytes:
    """A bake needs none, as it can go to any time."""
    buffer = io.BytesIO()
    if not isinstance(world, Playback):
        world.save(buffer, habitat=False)
    return buffer.getvalue()
