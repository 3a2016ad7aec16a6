"""The triangles of a glTF scene, at rest and in place."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from teem.readers.gltf.deforming import morph_weights, morphed, read_skin, skinned
from teem.readers.gltf.document import FAN, STRIP, TRIANGLES, Document, Table, damaged, opened
from teem.readers.gltf.materials import MappedMaterial, Materials
from teem.readers.gltf.nodes import (
    add_missing_nodes,
    check_copy_count,
    instance_matrices,
    joint_matrices,
    visible_nodes,
    world_matrices,
)
from teem.readers.model import (
    Model,
    NamedObject,
    Part,
    check_positions,
    check_triangle_count,
    compacted,
    merged,
    placed,
    srgb_from_linear,
)


class _Use(NamedTuple):
    """The nodes that show one mesh in one shape."""

    first: int
    matrices: list[np.ndarray]
    """The (k, 4, 4) matrices of each node's copies. A skinned mesh is placed by its joints instead."""
    owners: list[np.ndarray]
    """The object that each copy is."""


class Piece(NamedTuple):
    """All copies of one primitive."""

    part: Part
    joints: np.ndarray | None
    """For a skinned primitive, the nodes that pull on each face, as (faces, k)."""


def read_gltf(path: Path) -> Model:
    with opened(path) as document:
        add_missing_nodes(document)
        pieces, model = read_pieces(document)
    return model._replace(parts=merged(piece.part for piece in pieces))


def read_pieces(document: Document) -> tuple[list[Piece], Model]:
    """A scene's primitives, and a model with all but their parts. Its objects are `world_matrices`' nodes."""
    omissions: list[str] = []
    pieces, triangles = [], 0
    materials, shown = Materials(document, omissions), world_matrices(document)
    uses, objects = _uses(document, shown)
    joints = joint_matrices(document, shown)
    for use in uses:
        matrices, owners = np.concatenate(use.matrices), np.concatenate(use.owners)
        mesh = document.item("meshes", document.item("nodes", use.first)["mesh"])
        for primitive in map(document.unpacked, filter(has_faces, mesh["primitives"])):
            part, pulling = _at_rest(document, use.first, primitive, materials.of(primitive), joints)
            triangles += len(part.faces) * len(matrices)
            check_triangle_count(triangles)
            if len(part.faces):
                part = placed(part, matrices)._replace(objects=owners.repeat(len(part.faces))[:, None])
                check_positions(part.positions)
                pieces.append(Piece(part, pulling))
    return pieces, Model([], omissions, tuple(objects))


def shows_faces(document: Document) -> bool:
    add_missing_nodes(document)
    meshes = {
        document.item("nodes", use.first)["mesh"] for use in _uses(document, world_matrices(document))[0]
    }
    return any(has_faces(each) for mesh in meshes for each in document.item("meshes", mesh)["primitives"])


def has_faces(primitive: Table) -> bool:
    """Whether a primitive has faces, which points and lines don't."""
    is_surface = primitive.get("mode", TRIANGLES) in (TRIANGLES, STRIP, FAN)
    return is_surface and "POSITION" in primitive["attributes"]


def read_primitive(
    document: Document, primitive: Table, look: MappedMaterial, *, only_used: bool = False
) -> Part:
    """A primitive in its mesh's frame, with a vertex for each row of its accessors, which many may share."""
    attributes = primitive["attributes"]
    count = document.count(attributes["POSITION"])
    rows: np.ndarray | slice = slice(None)
    faces = _faces(document, primitive, count)
    if only_used:
        rows, places = np.unique(faces, return_inverse=True)
        faces = places.reshape(-1, 3).astype(np.int32)
    positions = document.floats(attributes["POSITION"], 3, rows=rows)

    def column(name: str, *widths: int) -> np.ndarray | None:
        if name not in attributes:
            return None
        if (own := document.count(attributes[name])) != count:
            raise damaged(f"a mesh has {count:,} positions but {own:,} of {name}")
        return np.nan_to_num(document.floats(attributes[name], *widths, rows=rows), posinf=0, neginf=0)

    uvs, colors = column(look.uv_attribute, 2), column("COLOR_0", 3, 4)
    return Part(
        positions=positions,
        faces=faces,
        normals=column("NORMAL", 3),
        uvs=None if uvs is None else uvs @ look.uv_transform[:2] + look.uv_transform[2],
        colors=None if colors is None else srgb_from_linear(colors),
        material=look.material,
    )


def _at_rest(
    document: Document, index: int, primitive: Table, look: MappedMaterial, joints: dict[int, np.ndarray]
) -> Piece:
    """A primitive as a node shows it when no animation plays."""
    node = document.item("nodes", index)
    weights = morph_weights(document, node, primitive)
    if node.get("skin") is None and not weights.any():
        return Piece(read_primitive(document, primitive, look, only_used=True), None)
    part = morphed(document, primitive, read_primitive(document, primitive, look), weights)
    if node.get("skin") is None or not len(part.faces):
        return Piece(compacted(part), None)
    skin = read_skin(document, index, primitive, len(part.positions))
    return Piece(compacted(skinned(document, part, skin, joints)), skin.pulling(part.faces))


def _uses(document: Document, shown: dict[int, np.ndarray]) -> tuple[list[_Use], list[NamedObject]]:
    found: dict[object, _Use] = {}
    parents: dict[int, int] = {}
    copies, objects, visible = 0, [], set(visible_nodes(document, shown))
    for row, (index, matrix) in enumerate(shown.items()):
        node = document.item("nodes", index)
        objects.append(NamedObject(str(node.get("name") or ""), parents.get(index, -1)))
        parents |= dict.fromkeys(node.get("children") or (), row)
        if node.get("mesh") is None or index not in visible:
            continue
        is_skinned = node.get("skin") is not None
        with np.errstate(all="ignore"):
            matrices = np.eye(4)[None] if is_skinned else matrix @ instance_matrices(document, node)
        copies += len(matrices)
        check_copy_count(copies)
        # Scaling to nothing is how exporters hide an object.
        if len(matrices := matrices[matrices[:, :3, :3].any(axis=(1, 2))]):
            shape = index if is_skinned else (node["mesh"], *(node.get("weights") or ()))
            use = found.setdefault(shape, _Use(index, [], []))
            use.matrices.append(matrices)
            use.owners.append(np.full(len(matrices), row, np.int32))
    return list(found.values()), objects


def _faces(document: Document, primitive: Table, vertex_count: int) -> np.ndarray:
    corners = vertex_count if primitive.get("indices") is None else document.count(primitive["indices"])
    check_triangle_count(corners // 3)
    document.spend(corners)
    if primitive.get("indices") is None:
        order = np.arange(vertex_count, dtype=np.int32)
    else:
        indices = document.array(primitive["indices"]).ravel()
        if indices.dtype.kind not in "iu" or ((indices < 0) | (indices >= vertex_count)).any():
            raise damaged(f"a face uses a vertex that is not among its mesh's {vertex_count:,}")
        order = indices.astype(np.int32)
    mode = primitive.get("mode", TRIANGLES)
    if mode == TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    if mode == FAN:
        return np.stack([order[1:-1], order[2:], order[:1].repeat(len(order[2:]))], axis=1)
    faces = np.stack([order[:-2], order[1:-1], order[2:]], axis=1)
    faces[1::2] = faces[1::2][:, [0, 2, 1]]
    # Repeated vertices only join one strip to the next.
    return faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
