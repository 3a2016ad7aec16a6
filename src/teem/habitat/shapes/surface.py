"""What a renderer needs to draw a shape."""

from typing import NamedTuple

import numpy as np

from teem.readers.model import AlphaMode, Part, Rgba, Wrap, unit_vectors, with_vertices

# float32 resolves a millimeter out to here.
_FAR_FROM_ORIGIN_M = 8192.0


class Surface(NamedTuple):
    """Triangles of one material, in the shape's local frame. The arrays are read-only.

    All colors are sRGB, and alpha is a plain fraction. Make `color`, `colors` and `texture` linear, and then
    multiply them.
    """

    positions: np.ndarray
    """The vertices as (v, 3) float32, in m from `origin`."""
    normals: np.ndarray
    """The unit normals as (v, 3) float32."""
    uvs: np.ndarray | None
    """Texture coordinates as (v, 2) float32, present just when `texture` is. (0, 0) is the top left."""
    colors: np.ndarray | None
    """The vertices' colors as (v, 3 or 4) float32."""
    faces: np.ndarray
    """The triangles as (f, 3) int32, counterclockwise seen from the front."""
    color: Rgba
    texture: np.ndarray | None
    """The picture as (rows, columns, 3 or 4) uint8. Surfaces with the same picture share one array."""
    double_sided: bool
    alpha_mode: AlphaMode
    """Whether alpha is ignored, cuts holes where it is under `alpha_cutoff`, or blends."""
    alpha_cutoff: float
    wrap: tuple[Wrap, Wrap]
    """How the texture goes on past its edges, along U and V."""
    origin: np.ndarray
    """A float64 point to add to `positions`. It is zero, except for models whose coordinates are huge."""
    is_natural: bool = False
    """Whether it is rock or coral, which is drawn mottled, and smooth however coarse its triangles are."""


def surface_of(part: Part) -> Surface:
    part = _with_normals(part)
    assert part.normals is not None
    center = (part.positions.min(axis=0) + part.positions.max(axis=0)) / 2
    origin = np.round(center) if np.abs(center).max() > _FAR_FROM_ORIGIN_M else np.zeros(3)
    material = part.material
    uvs = None if material.texture is None else part.uvs
    return Surface(
        positions=read_only(part.positions - origin, np.float32),
        normals=read_only(part.normals, np.float32),
        uvs=None if uvs is None else read_only(uvs, np.float32),
        colors=None if part.colors is None else read_only(part.colors, np.float32),
        faces=read_only(part.faces, np.int32),
        color=material.color,
        texture=None if uvs is None or material.texture is None else read_only(material.texture, np.uint8),
        double_sided=material.double_sided,
        alpha_mode=material.alpha_mode,
        alpha_cutoff=material.alpha_cutoff,
        wrap=material.wrap,
        origin=read_only(origin, np.float64),
    )


def read_only(array: np.ndarray, kind: type) -> np.ndarray:
    """A read-only array of a type. One that needs no converting is itself locked, so pass only your own."""
    with np.errstate(over="ignore"):
        array = np.ascontiguousarray(array, kind)
    array.flags.writeable = False
    return array


def _with_normals(part: Part) -> Part:
    """The part with a normal at every corner. Corners that have none get their face's."""
    if part.normals is not None and part.normals.any(axis=1).all():
        return part
    corners = part.positions[part.faces]
    flat = unit_vectors(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    flat[~flat.any(axis=1)] = (0, 0, 1)
    normals = flat.repeat(3, axis=0)
    part = with_vertices(part, part.faces.ravel(), np.arange(part.faces.size).reshape(-1, 3))
    if part.normals is not None:
        normals = np.where(part.normals.any(axis=1, keepdims=True), part.normals, normals)
    return part._replace(normals=normals)
