"""What every mesh reader returns: triangles in parts, each with one material."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np

from teem.errors import TeemError
from teem.settings import MAX_COORDINATE_M

MAX_TRIANGLES = 5_000_000
MAX_FILE_BYTES = 2**30
MOST_RUNS = 250_000
"""Of solid cells along the rows of a tile map."""

AlphaMode = Literal["opaque", "mask", "blend"]
Wrap = Literal["repeat", "clamp", "mirror"]
Rgba = tuple[float, float, float, float]

WHITE: Rgba = (1.0, 1.0, 1.0, 1.0)
STONE_GRAY: Rgba = (0.7, 0.69, 0.67, 1.0)


class Material(NamedTuple):
    color: Rgba = STONE_GRAY
    """The base color in sRGB, with its alpha."""
    texture: np.ndarray | None = None
    """The texture's sRGB bytes, as (rows, columns, 3 or 4)."""
    double_sided: bool = True
    alpha_mode: AlphaMode = "opaque"
    alpha_cutoff: float = 0.5
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    name: str = ""


class Part(NamedTuple):
    positions: np.ndarray
    """The vertices as (v, 3) float64."""
    faces: np.ndarray
    """The triangles as (f, 3) int32, counterclockwise seen from the front."""
    normals: np.ndarray | None = None
    uvs: np.ndarray | None = None
    """Texture coordinates as (v, 2), with (0, 0) at the texture's top left."""
    colors: np.ndarray | None = None
    """The vertices' sRGB colors, as (v, 3 or 4)."""
    material: Material = Material()
    objects: np.ndarray | None = None
    """Each face's row in the model's `objects`, as (f, 1) int32."""


class NamedObject(NamedTuple):
    name: str
    """The object's name, which may be empty, or the same as another's."""
    parent: int
    """The row of the object that it is part of, which is an earlier one, or −1."""


class Model(NamedTuple):
    parts: list[Part]
    omissions: list[str]
    """What had to be left out, in words."""
    objects: tuple[NamedObject, ...] = ()


VERTEX_COLUMNS = ("positions", "normals", "uvs", "colors")


def check_triangle_count(count: int) -> None:
    if count > MAX_TRIANGLES:
        raise TeemError(f"has more than {MAX_TRIANGLES:,} triangles; simplify it, or split it into several")


def check_positions(positions: np.ndarray) -> None:
    broken = np.count_nonzero(~np.isfinite(positions).all(axis=-1))
    if broken:
        raise TeemError(f"has NaN or infinite vertices ({broken:,}); delete or mend them")
    if positions.size and np.abs(positions).max() > MAX_COORDINATE_M:
        raise TeemError(f"has vertices more than {MAX_COORDINATE_M:g} m from the origin; check its scale")


def compacted(part: Part) -> Part:
    """The part without the vertices that no face uses."""
    used, faces = np.unique(part.faces, return_inverse=True)
    return with_vertices(part, used, faces.reshape(-1, 3))


def with_vertices(part: Part, rows: np.ndarray, faces: np.ndarray) -> Part:
    """The part with these of its vertices, and new faces that count among them."""
    columns = {name: getattr(part, name) for name in VERTEX_COLUMNS}
    chosen = {name: column[rows] for name, column in columns.items() if column is not None}
    return part._replace(faces=faces.astype(np.int32), **chosen)


def placed(part: Part, matrices: np.ndarray) -> Part:
    """A copy of the part for each of (k, 4, 4) matrices. Mirrored copies still face outward."""
    linear, copies = matrices[:, :3, :3], len(matrices)
    with np.errstate(all="ignore"):
        positions = part.positions @ linear.transpose(0, 2, 1) + matrices[:, None, :3, 3]
        turns, is_mirrored = normal_matrices(linear)
        normals = None if part.normals is None else part.normals @ turns
    first_vertex = np.arange(copies, dtype=np.int32)[:, None, None] * len(part.positions)
    return part._replace(
        positions=positions.reshape(-1, 3),
        faces=(np.where(is_mirrored, part.faces[:, ::-1], part.faces) + first_vertex).reshape(-1, 3),
        normals=None if normals is None else unit_vectors(normals.reshape(-1, 3)),
        uvs=None if part.uvs is None else np.tile(part.uvs, (copies, 1)),
        colors=None if part.colors is None else np.tile(part.colors, (copies, 1)),
        objects=None if part.objects is None else np.tile(part.objects, (copies, 1)),
    )


def normal_matrices(linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What turns rows of normals under each of (k, 3, 3) matrices, and (k, 1, 1) whether it mirrors."""
    # The cofactors turn normals as the inverse transpose does, and exist for a flattened copy too.
    axes = linear.transpose(0, 2, 1)
    cofactors = np.cross(np.roll(axes, -1, axis=1), np.roll(axes, -2, axis=1))
    is_mirrored = ((cofactors[:, 0] * axes[:, 0]).sum(axis=1) < 0)[:, None, None]
    return np.where(is_mirrored, -cofactors, cofactors), is_mirrored


def merged(parts: Iterable[Part]) -> list[Part]:
    """One part for each material object and set of vertex columns, so that there are few to draw."""
    alike: dict[tuple[object, ...], list[Part]] = {}
    for part in parts:
        widths = (np.shape(getattr(part, name))[1:] for name in VERTEX_COLUMNS)
        alike.setdefault((id(part.material), *widths), []).append(part)
    return [_joined(group) for group in alike.values()]


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, and where each row is among them. Several times as fast as `np.unique`."""
    order = np.lexsort(table.T[::-1])
    ordered = table[order]
    is_new = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    places = np.empty(len(table), np.int32)
    places[order] = np.cumsum(is_new) - 1
    return ordered[is_new], places


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    """The vectors at length 1, in float32. A vector with no direction becomes zero."""
    with np.errstate(all="ignore"):
        units = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(np.isfinite(units).all(axis=-1, keepdims=True), units, 0).astype(np.float32)


def srgb_from_linear(colors: np.ndarray) -> np.ndarray:
    """Encode RGB or RGBA by the sRGB curve. Alpha stays as it is."""
    encoded = np.clip(np.nan_to_num(np.asarray(colors, np.float64)), 0, 1)
    light = encoded[..., :3]
    encoded[..., :3] = np.where(light <= 0.0031308, 12.92 * light, 1.055 * (light ** (1 / 2.4) - 1) + 1)
    return encoded


def _joined(parts: list[Part]) -> Part:
    first = parts[0]
    if len(parts) == 1:
        return first
    starts = np.cumsum([0] + [len(part.positions) for part in parts[:-1]])
    faces = np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)])
    names = [name for name in (*VERTEX_COLUMNS, "objects") if getattr(first, name) is not None]
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in names
    }
    return first._replace(faces=faces.astype(np.int32), **columns)
