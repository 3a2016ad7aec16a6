"""Giving tracks a body: from bare positions to a bake, with headings, banks and wing beats."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.random import Seed, stream, uniform
from teem.engine.runtime.heap import new_heap
from teem.engine.vectors import put
from teem.errors import TeemError
from teem.export.info import BakeInfo, GroupInfo
from teem.export.live import origin_for
from teem.export.npz import write_npz
from teem.export.tracks import FIELDS, Frame, Frames, Tracks, no_rows, unflipped
from teem.files import PathLike, note_inputs
from teem.locomotion.animals import PHASE, Posture
from teem.locomotion.clips import FASTEST_SHOWN_BEAT, IDLE_LOOP_S, STRIDE
from teem.locomotion.flight import GRAVITY
from teem.measure.history import History
from teem.measure.moments import Film, Sampling
from teem.measure.recordings import is_track_file, open_recording
from teem.readers.tracking.selection import TrackOptions
from teem.simulation.groups.posing import orientations
from teem.simulation.groups.state import Authored
from teem.simulation.groups.traits import Traits
from teem.simulation.groups.tuning import Tuning
from teem.simulation.world import World
from teem.species.moving import locomotion_of
from teem.species.species import Species, SpeciesSource, read_species

MOST_FRAMES = 2_000_000
_SPAN = 2
_PHASE_KEY = stream(0, "phase")
# A heading is kept below this share of the cruising speed, where noise would spin it.
_STANDING = 0.05
_LEANING_S = 0.1


@contextlib.contextmanager
def as_a_bake(
    source: PathLike, species: Species | SpeciesSource | None = None, **reading: Any
) -> Iterator[PathLike]:
    """A scene or a bake as it is, and otherwise a temporary bake of the tracks."""
    is_table = is_track_file(source) and Path(source).suffix.lower() != ".npz"
    if species is None and not reading and not is_table:
        yield source
        return
    if not is_track_file(source):
        raise TeemError(
            f"{source}: {next(iter(reading), 'species')} is for tracks in a CSV or an NPZ; leave it out"
        )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield _baked(source, species, TrackOptions(**reading), Path(folder))


def _baked(
    source: PathLike, species: Species | SpeciesSource | None, options: TrackOptions, folder: Path
) -> Path:
    """Write the tracks into the folder as a bake in which every animal is of this species."""
    if species is None:
        raise TeemError(
            f"{source}: is not a teem bake; to play it as tracks, give them a body (--species bat)"
        )
    species = species if isinstance(species, Species) else read_species(species)
    tracks, files = open_recording(source, options, is_whole=True)
    note_inputs(files)
    film, is_flat = Film(tracks, Sampling(_SPAN)), not np.ptp(tracks.positions[:, 2])
    numbers = np.flatnonzero(film.times >= film.start + (options.start or 0))
    if not len(numbers):
        raise TeemError(
            f"{source}: start: the tracks last only {film.times[-1] - film.start:g} s; start earlier"
        )
    places = np.rint((film.times[numbers] - film.times[numbers[0]]) * film.fps)
    if places[-1] >= MOST_FRAMES or not 1e-3 <= film.fps <= 1e3:
        raise TeemError(
            f"{source}: would be {places[-1] + 1:,.0f} frames at {film.fps:.3g} a second, and a bake "
            f"holds {MOST_FRAMES:,} at 0.001 to 1,000; cut out its long gaps, or check its times"
        )
    poser = _Poser(species, film.fps, is_flat)
    groups = tuple(
        GroupInfo(name, species, ("tracked",), poser.clip_names, poser.bodies) for name in tracks.group_names
    )

    def frames() -> Frames:
        at_place = dict(zip(places.astype(int).tolist(), numbers.tolist(), strict=True))
        for place in range(int(places[-1]) + 1):
            yield Frame(
                place / film.fps,
                [
                    poser.posed(film.history(at_place[place], group), group, len(groups))
                    if place in at_place
                    else no_rows(FIELDS)
                    for group in range(len(groups))
                ],
            )

    stage, path = World(dimensions=2 if is_flat else 3), folder / f"{Path(source).stem.replace('*', '')}.npz"
    write_npz(
        path,
        BakeInfo(float(film.fps), groups, lambda: stage, origin_for(tracks.positions)),
        unflipped(frames()),
    )
    return path


class _Poser:
    """It remembers how each animal held itself in the last frame in which it was seen."""

    def __init__(self, species: Species, fps: float, is_flat: bool) -> None:
        self._species, self._dt, self._is_flat, authored = species, 1 / fps, is_flat, Authored(species)
        self.clip_names, self.bodies = (
            locomotion_of(species).clip_names,
            dict(zip(authored.mix.names, authored.mix.bodies, strict=True)),
        )
        moving = next(name for name in ("flap", "walk", "swim") if name in self.clip_names)
        self._moving, self._is_walking = self.clip_names.index(moving), moving == "walk"
        heap = new_heap()
        self._tuning = Tuning(heap, authored.node_in(heap), False, Seed("0"))
        self._postures: dict[int, np.ndarray] = {}

    def posed(self, history: History, group: int, groups: int) -> Tracks:
        frame, flight = history.frame(0), self._species.flight
        if frame is None or not len(frame.ids):
            return no_rows(FIELDS)
        ids = frame.ids * groups + group
        kind, size, tempo = np.empty((3, len(ids)))
        _describe(self._tuning.traits, ids, kind, size, tempo, color := np.empty((len(ids), 3)))
        phases = uniform(_PHASE_KEY, ids)[:, 0].tolist()
        held = np.array(
            [
                self._postures.get(each, Posture(1, 0, 0, 0, phase, 1))
                for each, phase in zip(ids.tolist(), phases, strict=True)
            ],
            float,
        )
        first, early, now, late, last = (
            history.sighting(step, frame.ids) for step in (-2 * _SPAN, -_SPAN, 0, _SPAN, 2 * _SPAN)
        )
        velocity = history.velocity(early, late)
        # At the ends of a track there is only one side to look at.
        for pair in ((now, late), (early, now)):
            velocity = np.where(np.isnan(velocity), history.velocity(*pair), velocity)
        velocity = np.nan_to_num(velocity)
        push = np.nan_to_num(
            (history.velocity(now, last) - history.velocity(first, now)) / (late[0] - early[0])
        )
        speed, level = np.linalg.norm(velocity, axis=1), np.hypot(*velocity.T[:2])
        goes = level > _STANDING * flight.speed * self._species.scale
        held[goes, :2] = velocity[goes, :2] / level[goes, None]
        held[goes, 2] = velocity[goes, 2] / speed[goes]
        most = np.tan(np.radians(flight.max_bank)) * (not self._is_flat and not self._is_walking)
        bank = ((held[:, 0] * push[:, 1] - held[:, 1] * push[:, 0]) / GRAVITY).clip(-most, most)
        held[:, 3] += (bank - held[:, 3]) * min(self._dt / _LEANING_S, 1)
        clip, beat = (
            np.full(len(ids), self._moving),
            min(flight.beat, FASTEST_SHOWN_BEAT) * tempo,
        )
        if self._is_walking:
            clip[~goes] = self.clip_names.index("idle")
            beat = np.where(goes, speed / (STRIDE * self._species.body.length * size), 1 / IDLE_LOOP_S)
        held[:, PHASE] = (held[:, PHASE] + beat * self._dt) % 1
        self._postures |= dict(zip(ids.tolist(), held, strict=True))
        own = {
            "id": ids,
            "position": frame.positions,
            "velocity": velocity,
            "beat": beat,
            "clip": clip,
            "blend_clip": clip,
        }
        own |= {
            "orientation": orientations(np.ascontiguousarray(held, np.float32)),
            "phase": held[:, PHASE] * (1 - 1e-6),
        }
        own |= {"kind": kind, "size": size, "color": color}
        return {name: own.get(name, np.zeros(len(ids))).astype(dtype) for name, (dtype, _) in FIELDS.items()}


@native
def _describe(traits: Traits, ids: I64s, kinds: F64s, sizes: F64s, tempos: F64s, colors: F64s) -> None:
    for index, identity in enumerate(ids):
        own, number = traits.of(identity), traits.kind_of(identity)
        kinds[index], sizes[index], tempos[index] = (
            number,
            own.size * traits.kinds[number].drawn_size,
            own.tempo,
        )
        put(colors, index, traits.color_of(traits.kinds[number], identity))
