"""A bake that stands in for the world that it was made from, so that whatever draws a world can draw it."""

import contextlib
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from teem.engine.runtime.table import read_only
from teem.errors import TeemError, TeemWarning
from teem.export.bake_file import BakeFile
from teem.export.posed_tracks import as_a_bake
from teem.export.solids import show_solids
from teem.export.tracks import Tracks
from teem.files import PathLike, noting_inputs
from teem.readers.tracking.selection import TrackOptions
from teem.settings import Settings, check_keys, scaled, setting
from teem.simulation.clock import TICK_TOLERANCE
from teem.simulation.events import EventBatch, Events
from teem.simulation.frames import shown_time
from teem.simulation.group import Group
from teem.simulation.poses import Poses
from teem.simulation.storage.snapshot import functions_by_name
from teem.simulation.world import World
from teem.species.body import Body
from teem.species.neighbors import search_now
from teem.species.species import USUAL_MODE, Species, SpeciesSource

_POSE_FIELDS = (
    "id",
    "position",
    "orientation",
    "clip",
    "blend_clip",
    "blend",
    "phase",
    "size",
    "color",
    "kind",
)


class _Moment(Settings):
    seconds: float = setting(unit="s", ge=0, le=1e9)


def is_bake(source: object) -> bool:
    """Whether it is the path of an NPZ."""
    return isinstance(source, str | Path) and Path(source).suffix.lower() == ".npz"


def play(
    file: PathLike,
    *,
    functions: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]] = (),
    species: Species | SpeciesSource | None = None,
    **reading: Any,
) -> "Playback":
    """Open an NPZ bake or a file of tracks as a world, at its first frame.

    Args:
        file: A bake, or tracks as `measure` reads them.
        functions: Those of a bake's `Tiles`, if any.
        species: The species whose body the tracks get.
        reading: For tracks, `fps`, `start`, `ids`, `region`, `axes`, `unit`, `columns`, `body_part` and
            `likelihood`, as for `measure`.
    """
    check_keys(reading, (*TrackOptions.model_fields, "functions", "species"))
    with contextlib.ExitStack() as stack:
        inputs = stack.enter_context(noting_inputs())
        playback = Playback(
            BakeFile(stack.enter_context(as_a_bake(file, species, **reading)), functions_by_name(functions))
        )
    playback._sources = {*playback._sources, *inputs}
    return playback


class Playback(World):
    """A world whose animals follow a bake. It steps and draws as any other, and its animals can't be edited.

    A loop goes round for ever, and any other bake holds its last frame.
    """

    def __init__(self, file: BakeFile) -> None:
        self._file = file
        file.set_up(self)
        if self._missing_habitat:
            warnings.warn(f"only the animals are shown: {self._missing_habitat}", TeemWarning, stacklevel=2)
        self._first_tick = self.tick
        self.seek(0)
        self._shown: tuple[float, list[Tracks]] = (0.0, file.at(0))
        self._groups = {each.name: _PlayedGroup(self, index) for index, each in enumerate(file.info.groups)}

    @property
    def duration(self) -> float:
        """The bake's length in seconds."""
        return self._file.duration

    @property
    def fps(self) -> float:
        return self._file.info.fps

    @property
    def loop(self) -> bool:
        return self._file.info.loop

    @property
    def elapsed(self) -> float:
        """The seconds from the bake's first frame to what shows now."""
        return max(shown_time(self) - (self._first_tick - self._state.clock.first_tick) / self.tick_rate, 0.0)

    @property
    def events(self) -> Events:
        """Those of the frames that the last `step` or `run` reached."""
        return events_between(self, *self._stepped)

    def seek(self, seconds: float) -> None:
        """Jump to so long after the first frame."""
        clock, moment = self._state.clock, _Moment(seconds=seconds).seconds * self.tick_rate
        ticks = int(np.ceil(moment - TICK_TOLERANCE))
        clock.jump_to(self._first_tick + ticks)
        clock.blend = min(1 - (ticks - moment), 1.0)
        clock.carry, self._stepped = clock.blend, (0.0, 0.0)
        self._place_solids()

    def step(self, dt: float) -> None:
        before = self.elapsed
        super().step(dt)
        self._stepped = before, max(self.elapsed, before)
        self._place_solids()

    def run(self, seconds: float) -> None:
        before = self.elapsed
        super().run(seconds)
        self._stepped = before, self.elapsed
        self._place_solids()

    def close(self) -> None:
        """Let go of its file, which on Windows can't be replaced until then."""
        self._file.close()

    def prepare(self) -> None:
        """There is nothing to simulate."""

    def _refuse(self, *_given: Any, **_options: Any) -> NoReturn:
        raise TeemError(f"{self._file.path}: a bake only plays back; load its scene to change or save it")

    add = remove = startle = save = pack = state_hash = _refuse

    def _place_solids(self) -> None:
        show_solids(self, self._file.solid_tracks, self._file.solids_at(self.elapsed))

    def _tracks(self) -> list[Tracks]:
        if self._shown[0] != self.elapsed:
            self._shown = self.elapsed, self._file.at(self.elapsed)
        return self._shown[1]


class _PlayedGroup(Group):
    """All its arrays show the same moment as its poses."""

    def __init__(self, playback: Playback, index: int) -> None:
        self._playback, self._index, self._info = playback, index, playback._file.info.groups[index]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def name(self) -> str:
        return self._info.name

    @property
    def species(self) -> Species:
        return self._info.species

    @property
    def state_names(self) -> tuple[str, ...]:
        return self._info.state_names

    @property
    def clip_names(self) -> tuple[str, ...]:
        return self._info.clip_names

    @property
    def bodies(self) -> Mapping[str, Body]:
        return dict(self._info.bodies)

    @property
    def mode(self) -> str:
        return USUAL_MODE

    @property
    def velocities(self) -> np.ndarray:
        return self._column("velocity")

    @property
    def orientations(self) -> np.ndarray:
        return self._column("orientation")

    @property
    def is_awake(self) -> np.ndarray:
        return np.ones(len(self), bool)

    @property
    def targets(self) -> np.ndarray:
        return np.full((len(self), 3), np.nan)

    @property
    def pulls(self) -> np.ndarray:
        return np.zeros(len(self))

    @property
    def neighbors(self) -> np.ndarray:
        settings, state = scaled(self.species.neighbors, self.species.scale), self._playback._state
        return search_now(
            settings, self.positions, self.ids, state.environment.space.box.period, state.processor.threads
        )

    @property
    def flock_labels(self) -> np.ndarray:
        raise TeemError("a bake holds no sub-flocks; `teem measure` finds them in its file")

    @property
    def memory(self) -> dict[str, np.ndarray]:
        return {}

    @property
    def contacts(self) -> int:
        return 0

    def forces(self) -> dict[str, np.ndarray]:
        return {}

    def poses(self) -> Poses:
        return Poses(*map(self._column, _POSE_FIELDS))

    def _check_editable(self) -> None:
        self._playback._refuse()

    def _column(self, name: str) -> np.ndarray:
        return read_only(self._playback._tracks()[self._index][name])


def events_between(playback: Playback, since: float, until: float) -> Events:
    """The events of the frames after one `elapsed` time, up to another."""
    events = playback._file.events(since, until)
    kinds, groups, counts = events["kind"], events["group"], events["count"]
    times = events["time"] + playback._first_tick / playback.tick_rate
    changes = np.any([each[1:] != each[:-1] for each in (kinds, groups, times, counts)], axis=0)
    runs = np.split(np.arange(len(times)), np.flatnonzero(changes) + 1) if len(times) else []
    return Events(
        [
            EventBatch(
                kinds[row],
                groups[row],
                times[row],
                events["id"][run],
                events["position"][run],
                counts[row],
            )
            for run in runs
            for row in run[:1]
        ]
    )
