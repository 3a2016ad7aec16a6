"""Wavefront OBJ: polygons with their normals, texture coordinates, vertex colors and materials.

teem reads it itself, as the libraries get a level wrong. trimesh refuses decimal commas and fills in concave
polygons. tinyobjloader reads 1,5 as 1, and its current version has no stable release. Both take a file that
is cut short for a whole one.
"""

import math
import reprlib
from array import array
from pathlib import Path

import numpy as np

from teem.errors import TeemError
from teem.readers.companions import read_whole
from teem.readers.model import (
    WHITE,
    Model,
    NamedObject,
    Part,
    check_positions,
    check_triangle_count,
    distinct_rows,
    unit_vectors,
)
from teem.readers.mtl import Library, MappedMaterial
from teem.readers.polygons import triangulate_polygons
from teem.readers.wavefront import name_in, numbers, statements, text_of

_ABSENT = -1
_NEEDS = {
    "v": "a vertex needs three numbers",
    "vt": "a texture coordinate needs one to three numbers",
    "vn": "a normal needs three numbers",
    "f": "a face needs three or more corners such as 7 or 7/2/5, counted from 1",
}


def read_obj(path: Path) -> Model:
    text = _Contents()
    source = text_of(read_whole(path))
    is_stray = False
    for number, keyword, rest in statements(source):
        # Exporters leave these where they have merged vertices. They are points and lines, and block nothing.
        is_stray = keyword == "f" and len(rest.partition("#")[0].split(None, 2)) < 3
        try:
            if not is_stray:
                text.take(keyword, rest)
        except (ValueError, OverflowError):
            raise _bad_line(number, keyword, rest) from None
    ends_in_a_stray = is_stray and not source.endswith(("\n", "\r")) and source.endswith(rest or keyword)
    if ends_in_a_stray and text.may_be_cut_at(rest):
        raise _bad_line(number, keyword, rest)
    omissions: list[str] = []
    library = Library(path, text.libraries, omissions)
    parts = [_part(text, faces, library.look(name)) for name, faces in text.faces.items() if faces.sizes]
    return Model(parts, omissions, tuple(text.objects))


def _bad_line(number: int, keyword: str, rest: str) -> TeemError:
    line = reprlib.repr(f"{keyword} {rest}".strip())
    return TeemError(
        f"line {number}: {_NEEDS[keyword]}, not {line}; the file is cut short or damaged, so export it again"
    )


class _Faces:
    """The polygons of one material."""

    def __init__(self) -> None:
        self.sizes = array("q")
        self.objects = array("i")
        self.corners = array("q")
        """For each corner, the rows of its position, texture coordinate and normal."""

    def edges(self) -> np.ndarray:
        """The polygons' edges as (corners, 2) rows of positions, each the way that its polygon runs."""
        rows, sizes = np.asarray(self.corners)[::3], np.asarray(self.sizes)
        following = np.arange(1, len(rows) + 1)
        following[sizes.cumsum() - 1] -= sizes
        return np.column_stack([rows, rows[following]])


class _Contents:
    """What the statements so far have said, in flat arrays."""

    def __init__(self) -> None:
        self.positions, self.uvs, self.normals = array("d"), array("d"), array("d")
        self.colors, self.colored_rows = array("d"), array("q")
        self.libraries: list[str] = []
        self.faces: dict[str | None, _Faces] = {None: _Faces()}
        self._current = self.faces[None]
        self._triangles = 0
        self.objects = [NamedObject("", -1)]
        """The objects so far. The last takes the next faces, and a group is part of the object before it."""
        self._last_object = -1

    def take(self, keyword: str, rest: str) -> None:
        if keyword == "v":
            self._vertex(rest)
        elif keyword == "f":
            self._face(rest.partition("#")[0].split())
        elif keyword == "vt":
            u, v = [*_lenient_numbers(rest), 0.0][:2]
            self.uvs.extend((u, v))
        elif keyword == "vn":
            x, y, z = _lenient_numbers(rest)[:3]
            self.normals.extend((x, y, z))
        elif keyword == "usemtl":
            self._current = self.faces.setdefault(name_in(rest), _Faces())
        elif keyword == "o":
            self._last_object = len(self.objects)
            self.objects.append(NamedObject(name_in(rest), -1))
        elif keyword == "g":
            self.objects.append(NamedObject(name_in(rest), self._last_object))
        elif keyword == "mtllib" and name_in(rest):
            self.libraries.append(name_in(rest))

    def may_be_cut_at(self, stray: str) -> bool:
        """Whether a last face of under three corners, with no newline, can be the start of a whole one.

        It can't if the faces before it use every vertex and close up, or if one of them has its edge already.
        """
        count = len(self.positions) // 3
        edges = np.concatenate([faces.edges() for faces in self.faces.values()])
        try:
            rows = [_row(corner.partition("/")[0], count) for corner in stray.partition("#")[0].split()]
        except ValueError:
            return True
        if len(rows) == 2 and (rows[0] == rows[1] or any(edges[edges[:, 0] == rows[0], 1] == rows[1])):
            return False
        is_closed = np.array_equal(np.unique(edges, axis=0), np.unique(edges[:, ::-1], axis=0))
        return not (is_closed and len(np.unique(edges)) == count)

    def _vertex(self, rest: str) -> None:
        x, y, z, *more = _lenient_numbers(rest)
        if len(more) >= 3:
            self.colored_rows.append(len(self.positions) // 3)
            self.colors.extend(more[:3])
        self.positions.extend((x, y, z))

    def _face(self, corners: list[str]) -> None:
        self._triangles += len(corners) - 2
        check_triangle_count(self._triangles)
        counts = len(self.positions) // 3, len(self.uvs) // 2, len(self.normals) // 3
        rows = self._current.corners
        for corner in corners:
            position, uv, normal = (corner + "//").split("/")[:3]
            row = _row(position, counts[0])
            if row < 0:
                raise ValueError
            rows.extend(
                (row, _row(uv, counts[1]) if uv else _ABSENT, _row(normal, counts[2]) if normal else _ABSENT)
            )
        self._current.sizes.append(len(corners))
        self._current.objects.append(len(self.objects) - 1)


def _row(word: str, count: int) -> int:
    """The row for an OBJ index, which counts from 1, or back from the latest."""
    index = int(word)
    return index - 1 if index >= 0 else max(count + index, _ABSENT)


def _lenient_numbers(rest: str) -> list[float]:
    """Read numbers, with the NaN and infinity of Microsoft's C library: -1.#IND00, 1.#INF00, -nan(ind)."""
    if ".#" in rest or "(" in rest:
        return [math.nan if ".#" in word or "nan(" in word else float(word) for word in rest.split()]
    return numbers(rest)


def _part(text: _Contents, faces: _Faces, look: MappedMaterial) -> Part:
    corners = np.asarray(faces.corners).reshape(-1, 3)
    positions = np.asarray(text.positions).reshape(-1, 3)
    if corners[:, 0].max() >= len(positions):
        raise TeemError(
            f"a face uses vertex {corners[:, 0].max() + 1:,}, but there are only {len(positions):,}; "
            "the file is cut short or damaged, so export it again"
        )
    vertices, vertex_of_corner = distinct_rows(corners)
    points = positions[vertices[:, 0]]
    check_positions(points)
    triangles = _triangles(points, vertex_of_corner, np.asarray(faces.sizes))

    normals = _looked_up(np.asarray(text.normals).reshape(-1, 3), vertices[:, 2])
    uvs = _looked_up(np.asarray(text.uvs).reshape(-1, 2), vertices[:, 1])
    if uvs is not None:
        uvs = (uvs * look.uv_scale + look.uv_offset) * (1, -1) + (0, 1)
    colors = _colors(text, vertices[:, 0])
    material = look.material
    if colors is not None and material is MappedMaterial().material:
        material = material._replace(color=WHITE)
    # The triangles come in the order of their polygons' sizes.
    order = np.argsort(faces.sizes, kind="stable")
    objects = np.asarray(faces.objects)[order].repeat(np.asarray(faces.sizes)[order] - 2)[:, None]
    normals = None if normals is None else unit_vectors(normals)
    return Part(points, triangles, normals, uvs, colors, material, objects)


def _triangles(points: np.ndarray, vertex_of_corner: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    starts = np.cumsum(sizes) - sizes
    triangles = []
    for size in np.unique(sizes):
        polygons = vertex_of_corner[starts[sizes == size, None] + np.arange(size)]
        triangles.append(polygons.ravel()[triangulate_polygons(points[polygons])])
    return np.concatenate(triangles)


def _looked_up(table: np.ndarray, rows: np.ndarray) -> np.ndarray | None:
    """The table's rows, with zeros for corners that name none, or None if no corner names one."""
    is_known = (rows >= 0) & (rows < len(table))
    if not is_known.any():
        return None
    return np.where(is_known[:, None], np.nan_to_num(table[rows * is_known], posinf=0, neginf=0), 0)


def _colors(text: _Contents, rows: np.ndarray) -> np.ndarray | None:
    colored_rows = np.asarray(text.colored_rows)
    if not len(colored_rows):
        return None
    places = np.minimum(np.searchsorted(colored_rows, rows), len(colored_rows) - 1)
    is_colored = colored_rows[places] == rows
    if not is_colored.any():
        return None
    colors = np.nan_to_num(np.asarray(text.colors).reshape(-1, 3)[places])
    # Scanners write bytes. A fraction may overshoot 1 a little.
    white = 255 if colors.max() >= 2 else 1
    return np.where(is_colored[:, None], np.clip(colors / white, 0, 1), 1)
