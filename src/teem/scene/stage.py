"""One glTF file as a shot's solids, camera, markers and perches."""

import fnmatch
import math
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import pydantic

from teem.errors import TeemError, TeemWarning, unknown
from teem.files import PathLike, existing_file, keeps_sources, sources_of
from teem.habitat.habitat import Habitat, state_of
from teem.habitat.shapes import Mesh, rotation_matrix
from teem.habitat.shapes.mesh import TO_Z_UP, mesh_of, warn_of_omissions
from teem.habitat.shapes.rotation import quaternion_of
from teem.habitat.shapes.settings import MeshFileSettings
from teem.readers.gltf.moving_meshes import Scenery, read_scenery
from teem.readers.gltf.nodes import quaternion_matrices
from teem.readers.gltf.staging import NodeTrack, Staging, read_staging
from teem.scene.tables import within
from teem.settings import SettingError, setting
from teem.simulation.view import Camera, KeyframedCamera
from teem.simulation.world import World
from teem.typos import checks_keywords

_SIGHT_M = 20.0  # A glTF camera has no target, so it gets one this far ahead.
_ROOM_M, _ON_THE_EDGE_M = 20.0, 0.01
_STRAIGHT_DOWN = 1e-6
_MOST_NAMES_LISTED = 5


def _as_list(names: Any) -> Any:
    return [names] if isinstance(names, str) else names


class StageSettings(MeshFileSettings):
    camera: bool | str = setting(True, "The name of the one to use, or false for none.")
    perch_names: Annotated[tuple[str, ...], pydantic.BeforeValidator(_as_list)] = setting(
        ("perch*",), "The empties that are perches too. * stands for anything, and case is ignored."
    )
    start: float | None = setting(
        None, "When the shot starts in the file's animations.", unit="s", ge=-1e6, le=1e6
    )
    animate: bool = setting(True, "False leaves its meshes and perches where they are at the start.")


class _Path(NamedTuple):
    times: np.ndarray
    places: np.ndarray
    rotations: np.ndarray | None = None


@dataclass(frozen=True)
class Stage:
    """What a glTF file holds for a shot. Give `solid` to the `Habitat`, and then call `add_to`."""

    solid: Mesh | None
    """The meshes that stand still. `add_to` adds the others."""
    camera: Camera | KeyframedCamera | None
    points: Mapping[str, tuple[float, ...]]
    """Where each named empty is when the shot starts."""
    perch_names: tuple[str, ...]
    _paths: Mapping[str, _Path] = field(repr=False)
    """The paths of the empties that move, by name."""
    _movers: Mapping[str, tuple[Mesh, _Path]] = field(repr=False)
    _perches_move: bool = field(repr=False)

    @classmethod
    @keeps_sources
    def from_file(cls, file: PathLike, **options: Any) -> Self:
        """Read a glTF or GLB file as a stage.

        `options` are `camera`, `perch_names`, `start`, `animate` and those of a mesh file, which place it
        all.
        """
        settings, path = StageSettings(**options), existing_file(file)
        placing = np.eye(4)
        placing[:3, :3] = rotation_matrix(settings.rotation) @ TO_Z_UP[settings.up] * settings.scale
        placing[:3, 3] = settings.at
        with within(str(path)):
            if path.suffix.lower() not in (".glb", ".gltf"):
                raise TeemError("a stage is a .glb or .gltf file; for other meshes use [[mesh]]")
            staging = read_staging(path)
            if not (staging.has_faces or staging.empties or staging.cameras):
                raise TeemError("has no meshes, cameras or empties; export it again with them included")
            start, name = (
                staging.start if settings.start is None else settings.start,
                _chosen(staging, settings.camera),
            )
            camera = None if name is None else _camera(_in_shot(staging.cameras[name], placing, start), name)
            solid, movers = None, {}
            if staging.has_faces:
                scenery = read_scenery(path, start, is_animated=settings.animate)
                solid = mesh_of(scenery.still, path.name, settings) if scenery.still.parts else None
                movers = _movers(scenery, path.name, settings, placing)
                warn_of_omissions(path, () if settings.allow_missing_textures else scenery.still.omissions)
                _warn_of_deforming(path, scenery.deforming)
        tracks = {name: _in_shot(track, placing, start) for name, track in staging.empties.items()}
        patterns = [each.casefold().replace("[", "[[]") for each in settings.perch_names]
        return cls(
            solid,
            camera,
            MappingProxyType(
                {name: tuple(each.matrices[0, :3, 3].tolist()) for name, each in tracks.items()}
            ),
            tuple(
                name
                for name in tracks
                if any(fnmatch.fnmatchcase(name.casefold(), each) for each in patterns)
            ),
            {
                name: _Path(each.times, each.matrices[:, :3, 3])
                for name, each in tracks.items()
                if np.ptp(each.matrices[:, :3, 3], axis=0).any()
            },
            movers,
            settings.animate,
        )

    def _moving_extent(self) -> np.ndarray | None:
        """The default bounds for its moving meshes at the start, if it has any."""
        return state_of(Habitat(solids=[mesh for mesh, _ in self._movers.values()])).extent()

    def _widened(self, box: np.ndarray) -> np.ndarray:
        """The box `[min, max]`, with room to turn round any empty or moving mesh that gets beyond it."""
        points = np.vstack(
            [
                np.empty((0, 3)),
                *self.points.values(),
                *(path.places for path in self._paths.values()),
                *(_swept_corners(*mover) for mover in self._movers.values()),
            ]
        )
        low = np.where(points < box[0] - _ON_THE_EDGE_M, points - _ROOM_M, box[0])
        high = np.where(points > box[1] + _ON_THE_EDGE_M, points + _ROOM_M, box[1])
        return np.array([np.vstack([box, low]).min(axis=0), np.vstack([box, high]).max(axis=0)])

    @checks_keywords
    def add_to(
        self, world: World, *, perches: Collection[str] = (), moving: Collection[str] | None = None
    ) -> None:
        """Add its moving solids, markers and perches, and its camera. Those that the world has already stay.

        Args:
            perches: More names of empties to make perches of.
            moving: The markers whose animations join the timeline. By default, all.
        """
        world._sources = sources_of(world, self)
        world.camera = world.camera or self.camera
        for name, point in self.points.items():
            with within(f"empty {name!r}"):
                at = point[: world.dimensions]
                path = self._paths.get(name)
                if name not in world.perches and (name in self.perch_names or name in perches):
                    world.add_perch(at, name=name)
                    if path and self._perches_move:
                        _schedule(world, "perch", name, path)
                if any(name in named for named in (world.markers, world.threats, world.solids)):
                    continue
                world.add_marker(at, name=name)
                if path and (moving is None or name in moving):
                    _schedule(world, "marker", name, path)
        for name, (mesh, path) in self._movers.items():
            if name not in world.solids:
                with within(f"mesh {name!r}"):
                    world.add_solid(mesh, name=name)
                    _schedule(world, "solid", name, path)


def _schedule(world: World, kind: str, name: str, path: _Path) -> None:
    now, rate = max(world._state.clock.shot_time, 0), world._state.clock.tick_rate
    # The timeline runs as a tick begins, and a frame shows where things are when it has ended.
    times = path.times - now - 1 / rate
    times[-1] = math.ceil(times[-1] * rate) / rate
    turns = {} if path.rotations is None else {"rotations": path.rotations.tolist()}
    places = path.places[:, : world.dimensions].tolist()
    world.schedule(now, "move", thing=name, kind=kind, path=places, times=times.tolist(), **turns)


def _movers(
    scenery: Scenery, source: str, settings: StageSettings, placing: np.ndarray
) -> dict[str, tuple[Mesh, _Path]]:
    """The moving meshes and their paths, by name. Each turns about the origin of the node that carries it."""
    movers: dict[str, tuple[Mesh, _Path]] = {}
    for name, parts, (times, matrices, *_) in scenery.movers:
        places, linear = (placing @ matrices)[:, :3, 3], matrices[:, :3, :3]
        to_own = TO_Z_UP[settings.up].T
        turns = placing[:3, :3] @ linear @ np.linalg.pinv(linear[0]) @ to_own / settings.scale
        # What is scaled to nothing faces no way, and keeps its last.
        last_whole = np.maximum.accumulate(np.arange(len(turns)) * (np.abs(np.linalg.det(turns)) > 1e-9))
        rotations = quaternion_of(turns[last_whole])
        posed = settings.changed(at=places[0], rotation=rotations[0])
        mesh = mesh_of(scenery.still._replace(parts=parts), source, posed, matrices[0, :3, 3])
        free_name = name
        while free_name in movers:
            free_name = f"{free_name} {len(movers) + 1}"
        movers[free_name] = mesh, _Path(times - times[0], places, rotations)
    return movers


def _swept_corners(mesh: Mesh, path: _Path) -> np.ndarray:
    """The low and high corners of the box around all of a mesh's poses."""
    assert path.rotations is not None
    points = np.vstack([surface.positions for surface in mesh._surfaces])
    low, high, turns = points.min(axis=0), points.max(axis=0), quaternion_matrices(path.rotations)
    middles, halves = path.places + turns @ (low + high) / 2, np.abs(turns) @ (high - low) / 2
    return np.array([(middles - halves).min(axis=0), (middles + halves).max(axis=0)])


def _warn_of_deforming(path: Path, names: list[str]) -> None:
    if names:
        listed = ", ".join(map(repr, names[:_MOST_NAMES_LISTED])) + ", …" * (len(names) > _MOST_NAMES_LISTED)
        warnings.warn(
            f"{path}: solids are rigid, so what bends, morphs or changes size ({listed}) moves and turns in "
            "the shape that it has at the start; give it rigid stand-ins, or hide it from the export",
            TeemWarning,
            stacklevel=4,
        )


def _chosen(staging: Staging, wanted: bool | str) -> str | None:
    if isinstance(wanted, str) and wanted not in staging.cameras:
        cure = "" if staging.cameras else " (in Blender's exporter, tick Include > Cameras)"
        raise SettingError(unknown("camera", wanted, staging.cameras, lists=True) + cure, ("camera",))
    if isinstance(wanted, str):
        return wanted
    with_perspective = (name for name, each in staging.cameras.items() if each.fields_of_view is not None)
    return (staging.camera or next(with_perspective, None)) if wanted else None


def _in_shot(track: NodeTrack, placing: np.ndarray, start: float) -> NodeTrack:
    """A node's track in the world's frame, from the shot's start on."""
    times = np.append(0.0, track.times[track.times > start + 1e-4] - start)

    def sampled(values: np.ndarray) -> np.ndarray:
        columns = values.reshape(len(values), -1).T
        rows = np.column_stack([np.interp(times + start, track.times, each) for each in columns])
        return rows.reshape(-1, *values.shape[1:])

    views, shifts = (None if each is None else sampled(each) for each in track[2:])
    return NodeTrack(times, sampled(placing @ track.matrices), views, shifts)


def _camera(track: NodeTrack, name: str) -> Camera | KeyframedCamera:
    if track.fields_of_view is None or track.shifts is None:
        raise SettingError(f"{name!r} is orthographic; choose one with perspective, or false", ("camera",))
    right, up, back = (track.matrices[:, :3, axis] for axis in range(3))
    right, up, back = (
        each / np.maximum(np.linalg.norm(each, axis=1, keepdims=True), 1e-30) for each in (right, up, back)
    )
    # A file's 32-bit numbers leave a camera that looks straight down a hair off, in any direction.
    is_upright = np.hypot(back[:, 0], back[:, 1]) < _STRAIGHT_DOWN
    back[is_upright, :2] = 0
    rolls = np.where(
        is_upright, np.arctan2(right[:, 1] * back[:, 2], right[:, 0]), np.arctan2(right[:, 2], up[:, 2])
    )
    positions = track.matrices[:, :3, 3]
    lenses = np.degrees(track.fields_of_view), np.degrees(np.unwrap(rolls)).round(3) + 0.0, track.shifts
    columns = (track.times, positions, positions - _SIGHT_M * back, *lenses)
    keys = [
        dict(zip(("time", "position", "target", "field_of_view", "roll", "shift"), row, strict=True))
        for row in zip(*(each.tolist() for each in columns), strict=True)
    ]
    with within(f"camera {name!r}"):
        if len(keys) > 1:
            return KeyframedCamera(keyframes=keys)
        del keys[0]["time"]
        return Camera(**keys[0])
