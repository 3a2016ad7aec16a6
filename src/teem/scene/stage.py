"""One glTF file as a shot's solids, camera, markers and perches."""

import fnmatch
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Annotated, Any, Self

import numpy as np
import pydantic

from teem.errors import TeemError, unknown
from teem.files import PathLike, existing_file, keeps_sources, sources_of
from teem.habitat.shapes import Mesh, rotation_matrix
from teem.habitat.shapes.mesh import TO_Z_UP
from teem.habitat.shapes.settings import MeshFileSettings
from teem.readers.gltf.staging import Course, Staging, read_staging
from teem.scene.tables import within
from teem.settings import SettingError, setting
from teem.simulation.view import Camera, KeyframedCamera
from teem.simulation.world import World
from teem.typos import checks_keywords

_SIGHT_M = 20.0  # A glTF camera has no target, so it gets one this far ahead.
_ROOM_M, _ON_THE_EDGE_M = 20.0, 0.01
_STRAIGHT_DOWN = 1e-6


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


@dataclass(frozen=True)
class Stage:
    """What a glTF file holds for a shot. Give `solid` to the `Habitat`, and then call `add_to`."""

    solid: Mesh | None
    camera: Camera | KeyframedCamera | None
    points: Mapping[str, tuple[float, ...]]
    """Where each named empty is when the shot starts."""
    perch_names: tuple[str, ...]
    _paths: Mapping[str, tuple[np.ndarray, np.ndarray]] = field(repr=False)
    """The times and places of those that move."""

    @classmethod
    @keeps_sources
    def from_file(cls, file: PathLike, **options: Any) -> Self:
        """`options` are `camera`, `perch_names`, `start` and a mesh file's, which place it all."""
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
        courses = {name: _in_shot(course, placing, start) for name, course in staging.empties.items()}
        shape = {key: value for key, value in options.items() if key in MeshFileSettings.model_fields}
        patterns = [each.casefold().replace("[", "[[]") for each in settings.perch_names]
        return cls(
            Mesh.from_file(path, **shape) if staging.has_faces else None,
            camera,
            MappingProxyType(
                {name: tuple(each.matrices[0, :3, 3].tolist()) for name, each in courses.items()}
            ),
            tuple(
                name
                for name in courses
                if any(fnmatch.fnmatchcase(name.casefold(), each) for each in patterns)
            ),
            {
                name: (each.times, each.matrices[:, :3, 3])
                for name, each in courses.items()
                if np.ptp(each.matrices[:, :3, 3], axis=0).any()
            },
        )

    def widened(self, box: np.ndarray) -> np.ndarray:
        """`[min, max]`, with room to turn round any empty that lies beyond it."""
        points = np.vstack(
            [np.empty((0, 3)), *self.points.values(), *(path for _, path in self._paths.values())]
        )
        low = np.where(points < box[0] - _ON_THE_EDGE_M, points - _ROOM_M, box[0])
        high = np.where(points > box[1] + _ON_THE_EDGE_M, points + _ROOM_M, box[1])
        return np.array([np.vstack([box, low]).min(axis=0), np.vstack([box, high]).max(axis=0)])

    @checks_keywords
    def add_to(
        self, world: World, *, perches: Collection[str] = (), moving: Collection[str] | None = None
    ) -> None:
        """Add its markers and perches, and its camera. Those that the world has already stay.

        Args:
            perches: More names of empties to make perches of.
            moving: The empties whose animations join the timeline. By default, all.
        """
        world._sources = sources_of(world, self)
        world.camera = world.camera or self.camera
        for name, point in self.points.items():
            with within(f"empty {name!r}"):
                at = point[: world.dimensions]
                if name not in world.perches and (name in self.perch_names or name in perches):
                    world.add_perch(at, name=name)
                if any(name in named for named in (world.markers, world.threats, world.solids)):
                    continue
                world.add_marker(at, name=name)
                if name in self._paths and (moving is None or name in moving):
                    times, path = self._paths[name]
                    now = max(world._core.shot_time, 0)
                    world.schedule(
                        now,
                        "move",
                        thing=name,
                        path=path[:, : world.dimensions].tolist(),
                        times=(times - now).tolist(),
                    )


def _chosen(staging: Staging, wanted: bool | str) -> str | None:
    if isinstance(wanted, str) and wanted not in staging.cameras:
        cure = "" if staging.cameras else " (in Blender's exporter, tick Include > Cameras)"
        raise SettingError(unknown("camera", wanted, staging.cameras, lists=True) + cure, ("camera",))
    if isinstance(wanted, str):
        return wanted
    with_perspective = (name for name, each in staging.cameras.items() if each.fields_of_view is not None)
    return (staging.camera or next(with_perspective, None)) if wanted else None


def _in_shot(course: Course, placing: np.ndarray, start: float) -> Course:
    """In the world's frame, from the shot's start on."""
    times = np.append(0.0, course.times[course.times > start + 1e-4] - start)

    def sampled(values: np.ndarray) -> np.ndarray:
        columns = values.reshape(len(values), -1).T
        rows = np.column_stack([np.interp(times + start, course.times, each) for each in columns])
        return rows.reshape(-1, *values.shape[1:])

    views, shifts = (None if each is None else sampled(each) for each in course[2:])
    return Course(times, sampled(placing @ course.matrices), views, shifts)


def _camera(course: Course, name: str) -> Camera | KeyframedCamera:
    if course.fields_of_view is None or course.shifts is None:
        raise SettingError(f"{name!r} is orthographic; choose one with perspective, or false", ("camera",))
    right, up, back = (course.matrices[:, :3, axis] for axis in range(3))
    right, up, back = (
        each / np.maximum(np.linalg.norm(each, axis=1, keepdims=True), 1e-30) for each in (right, up, back)
    )
    # A file's 32-bit numbers leave a camera that looks straight down a hair off, in any direction.
    is_upright = np.hypot(back[:, 0], back[:, 1]) < _STRAIGHT_DOWN
    back[is_upright, :2] = 0
    rolls = np.where(
        is_upright, np.arctan2(right[:, 1] * back[:, 2], right[:, 0]), np.arctan2(right[:, 2], up[:, 2])
    )
    positions = course.matrices[:, :3, 3]
    lenses = np.degrees(course.fields_of_view), np.degrees(np.unwrap(rolls)).round(3) + 0.0, course.shifts
    columns = (course.times, positions, positions - _SIGHT_M * back, *lenses)
    keys = [
        dict(zip(("time", "position", "target", "field_of_view", "roll", "shift"), row, strict=True))
        for row in zip(*(each.tolist() for each in columns), strict=True)
    ]
    with within(f"camera {name!r}"):
        if len(keys) > 1:
            return KeyframedCamera(keyframes=keys)
        del keys[0]["time"]
        return Camera(**keys[0])
