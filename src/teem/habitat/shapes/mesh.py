"""Any triangles, from arrays or from a file."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.runtime.heap import new_heap
from teem.errors import TeemError, TeemWarning, unknown
from teem.files import PathLike, existing_file, keeps_sources
from teem.habitat.shapes.pieces import Pieces
from teem.habitat.shapes.rotation import rotation_matrix
from teem.habitat.shapes.settings import MeshFileSettings, Options, ShapeSettings
from teem.habitat.shapes.shape import REQUIRED, Shape, plain_triangles
from teem.habitat.shapes.shells import find_shells
from teem.habitat.shapes.stored_parts import locked, objects_from_stored, parts_from_stored, parts_to_stored
from teem.readers.mesh import read_mesh
from teem.readers.model import (
    Model,
    NamedObject,
    Part,
    check_positions,
    check_triangle_count,
    compacted,
    placed,
)
from teem.readers.polygons import triangulate_polygons

TO_Z_UP = {"y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), "z": np.eye(3)}
_MOST_OMISSIONS_LISTED = 5


class Mesh(Shape[ShapeSettings]):
    """Triangles, open or closed. Each closed shell is solid inside, unless it faces inward or is `hollow`.

    Args:
        vertices: (v, 3) points with Z up, or (n, 3, 3) triangles if there are no `faces`.
        faces: (f, 3) rows of `vertices`, counterclockwise seen from outside. Wider rows are polygons.
    """

    _kind = "mesh"
    _settings_type = ShapeSettings

    def __init__(
        self, vertices: ArrayLike = REQUIRED, faces: ArrayLike | None = None, **options: Unpack[Options]
    ) -> None:
        super().__init__(**options)
        self._adopt([_part_from_arrays(vertices, faces)], source="", objects=())

    @classmethod
    @keeps_sources
    def from_file(
        cls,
        file: PathLike,
        *,
        up: str = "y",
        scale: float = 1.0,
        allow_missing_textures: bool = False,
        **options: Unpack[Options],
    ) -> "Mesh":
        """Read OBJ, glTF or GLB. One `TeemWarning` tells of any missing materials and textures.

        Those stop a film or a bake, unless they are allowed.
        The mesh keeps the file's coordinates, turned so that its `up` axis is Z and multiplied by `scale`.
        """
        settings = MeshFileSettings(
            up=up, scale=scale, allow_missing_textures=allow_missing_textures, **options
        )
        path = existing_file(file)
        try:
            mesh = mesh_of(read_mesh(path), path.name, settings)
        except TeemError as error:
            raise TeemError(f"{path}: {error}") from None
        warn_of_omissions(path, mesh._omissions)
        return mesh

    @property
    def object_names(self) -> tuple[str, ...]:
        """The names of its file's objects, groups and nodes that have faces, and that of the file itself."""
        owners = [np.unique(part.objects) for part in self._own_parts if part.objects is not None]
        has_faces = np.isin(np.arange(len(self._objects)), np.concatenate([[], *owners]))
        for row, each in reversed(list(enumerate(self._objects))):
            if each.parent >= 0:
                has_faces[each.parent] |= has_faces[row]
        names = [self._objects[row].name for row in np.flatnonzero(has_faces)]
        return tuple(filter(None, dict.fromkeys([self._source, *names])))

    def _to_stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        facts, _ = super()._to_stored()
        materials, arrays = parts_to_stored(self._own_parts)
        return {
            **facts,
            "source": self._source,
            "parts": materials,
            "objects": list(map(list, self._objects)),
        }, arrays

    @classmethod
    def _from_stored(
        cls, settings: dict[str, Any], facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
    ) -> Self:
        parts, source = parts_from_stored(facts.get("parts"), arrays), str(facts.get("source", ""))
        mesh = cls._of(parts, source, objects_from_stored(facts.get("objects", ())), settings)
        mesh._omissions = [*map(str, facts.get("omissions", ()))]
        return mesh

    @classmethod
    def _of(
        cls, parts: list[Part], source: str, objects: tuple[NamedObject, ...], options: Mapping[str, Any]
    ) -> Self:
        mesh = cls.__new__(cls)
        Shape.__init__(mesh, **options)
        mesh._adopt(parts, source, objects)
        return mesh

    def _adopt(self, parts: list[Part], source: str, objects: tuple[NamedObject, ...]) -> None:
        self._own_parts = [locked(part) for part in parts]
        self._source, self._objects = source, objects

    def _parts(self) -> list[Part]:
        return self._own_parts

    def _pieces(self) -> Pieces:
        # One shell may have several materials.
        positions = np.concatenate([part.positions for part in self._own_parts])
        starts = np.cumsum([0] + [len(part.positions) for part in self._own_parts])
        faces = np.concatenate([part.faces + starts[index] for index, part in enumerate(self._own_parts)])
        if self.hollow:
            return plain_triangles(positions[faces], encloses=False)
        corners = np.ascontiguousarray(positions[faces], np.float64)
        return plain_triangles(corners, find_shells(new_heap(), corners) != 0)

    def _described(self) -> str:
        count = sum(len(part.faces) for part in self._own_parts)
        extent = np.ptp(np.concatenate([part.positions for part in self._own_parts]), axis=0)
        size = " × ".join(f"{side:,.0f}" if side >= 100 else f"{side:.3g}" for side in extent)
        return f"{f'mesh {self._source}'.strip()} of {count:,} triangle{'s' * (count > 1)}, {size} m"


def object_triangles(mesh: Mesh, name: str) -> np.ndarray:
    """The (n, 3, 3) triangles of the objects of this name and their parts, in the world's frame."""
    if name not in mesh.object_names:
        raise TeemError(unknown("object", name, mesh.object_names))
    if name == mesh._source:
        return mesh.triangles()
    rows: set[int] = set()
    for row, each in enumerate(mesh._objects):
        if each.name == name or each.parent in rows:
            rows.add(row)
    corners = [
        part.positions[part.faces[np.isin(part.objects[:, 0], list(rows))]]
        for part in mesh._own_parts
        if part.objects is not None
    ]
    return np.concatenate(corners) @ rotation_matrix(mesh.rotation).T + mesh.at


def mesh_of(model: Model, source: str, settings: MeshFileSettings, pivot: ArrayLike = (0, 0, 0)) -> Mesh:
    """Make a mesh of a file's model. `pivot` is the point of the model that becomes the mesh's origin."""
    matrix = np.eye(4)
    matrix[:3, :3] = TO_Z_UP[settings.up] * settings.scale
    matrix[:3, 3] -= matrix[:3, :3] @ np.asarray(pivot)
    parts = [placed(part, matrix[None]) for part in model.parts]
    for part in parts:
        check_positions(part.positions)
    mesh = Mesh._of(
        parts, source, model.objects, settings.model_dump(include=set(ShapeSettings.model_fields))
    )
    mesh._omissions = () if settings.allow_missing_textures else model.omissions
    return mesh


def warn_of_omissions(path: Path, omissions: Sequence[str]) -> None:
    if omissions:
        unlisted = len(omissions) - _MOST_OMISSIONS_LISTED
        notes = [*omissions[:_MOST_OMISSIONS_LISTED], *[f"{unlisted} more like these"] * (unlisted > 0)]
        warnings.warn(f"{path}: {'. Also, '.join(notes)}", TeemWarning, stacklevel=4)


def _part_from_arrays(vertices: ArrayLike, faces: ArrayLike | None) -> Part:
    if vertices is REQUIRED:
        raise TeemError("vertices: is required; to read a file, use Mesh.from_file")
    if isinstance(vertices, str | os.PathLike):
        raise TeemError("vertices: should be an array; to read a file, use Mesh.from_file")
    points = _numbers(vertices, "vertices").astype(np.float64)
    if points.shape[1:] != ((3, 3) if faces is None else (3,)):
        raise TeemError(
            f"vertices: should be shaped (v, 3) with faces, or (n, 3, 3) without them, not {points.shape}"
        )
    points = points.reshape(-1, 3)
    polygons = np.arange(len(points)).reshape(-1, 3) if faces is None else _polygons(faces, len(points))
    try:
        check_triangle_count(len(polygons) * (polygons.shape[1] - 2))
        check_positions(points)
    except TeemError as error:
        raise TeemError(f"the mesh {error}") from None
    return compacted(Part(points, polygons.ravel()[triangulate_polygons(points[polygons])]))


def _polygons(faces: ArrayLike, vertex_count: int) -> np.ndarray:
    polygons = _numbers(faces, "faces")
    if polygons.dtype.kind == "f" or polygons.ndim != 2 or polygons.shape[1] < 3:
        raise TeemError(f"faces: should be integers shaped (f, 3), not {polygons.dtype} {polygons.shape}")
    if polygons.min() < 0 or polygons.max() >= vertex_count:
        raise TeemError(
            f"faces: should count the vertices from 0 to {vertex_count - 1}, "
            f"not from {polygons.min()} to {polygons.max()}"
        )
    return polygons


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError):
        array = np.array(None)
    if array.dtype.kind not in "iuf":
        raise TeemError(f"{name}: should be an array of numbers, with rows of equal length")
    if not array.size:
        raise TeemError(f"{name}: is empty; a mesh needs at least one triangle")
    return array
