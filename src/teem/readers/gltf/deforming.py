"""The skins and morph targets of glTF's meshes."""

from typing import NamedTuple

import numpy as np

from teem.readers.gltf.document import Document, Table, damaged, whole_number
from teem.readers.model import Part, normal_matrices, unit_vectors

_FAINT_WEIGHT = 0.01


class Skin(NamedTuple):
    nodes: list[int]
    inverse_binds: np.ndarray
    """Each joint's inverse bind matrix, as (joints, 4, 4)."""
    joints: np.ndarray
    """The joints that pull on each vertex, as (vertices, influences)."""
    weights: np.ndarray

    def pulling(self, faces: np.ndarray) -> np.ndarray:
        """The nodes of each corner's strongest joint and of the next, if that counts, as (faces, 6)."""
        rows, order = np.arange(len(self.joints))[:, None], np.argsort(-self.weights, axis=1)[:, :2]
        order = np.where(self.weights[rows, order] > _FAINT_WEIGHT, order, order[:, :1])
        return np.array(self.nodes, np.int32)[self.joints[rows, order]][faces].reshape(len(faces), -1)


def morph_weights(document: Document, node: Table, primitive: Table) -> np.ndarray:
    """The weight of each morph target when no animation plays."""
    given = node.get("weights") or document.item("meshes", node["mesh"]).get("weights") or ()
    count = len(primitive.get("targets") or ())
    return np.array([*given, *[0] * count][:count], float).reshape(count)


def read_morphs(document: Document, primitive: Table, vertices: int, name: str = "POSITION") -> np.ndarray:
    """The morph targets' displacements, as (targets, vertices, 3)."""
    document.spend(len(primitive.get("targets") or ()) * vertices * 3)
    targets = [
        document.floats(target[name], 3) if name in target else np.zeros((vertices, 3))
        for target in primitive.get("targets") or ()
    ]
    return np.array(targets).reshape(len(targets), vertices, 3)


def morphed(document: Document, primitive: Table, part: Part, weights: np.ndarray) -> Part:
    def moved(name: str, values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return values + np.tensordot(weights, read_morphs(document, primitive, len(values), name), axes=1)

    if not weights.any():
        return part
    normals = None if part.normals is None else moved("NORMAL", part.normals)
    return part._replace(positions=moved("POSITION", part.positions), normals=normals)


def skinned(document: Document, part: Part, skin: Skin, placements: dict[int, np.ndarray]) -> Part:
    """The part as its joints pose it, in the file's frame."""
    document.spend(skin.joints.size * 9)
    with np.errstate(all="ignore"):
        joints = (np.array([placements[node] for node in skin.nodes]) @ skin.inverse_binds)[:, :3]
        blended = np.zeros((len(part.positions), 3, 4))
        for joint, weight in zip(skin.joints.T, skin.weights.T, strict=True):
            blended += weight[:, None, None] * joints[joint]
        linear = blended[..., :3]
        positions = np.einsum("vij,vj->vi", linear, part.positions) + blended[..., 3]
        turns, is_mirrored = normal_matrices(linear)
        normals = None if part.normals is None else unit_vectors(np.einsum("vi,vij->vj", part.normals, turns))
    faces = np.where(is_mirrored[part.faces[:, :1], 0, 0], part.faces[:, ::-1], part.faces)
    return part._replace(positions=positions, normals=normals, faces=faces)


def read_skin(document: Document, node: int, primitive: Table, count: int) -> Skin:
    """Read a primitive's skin. One with no skin is bound wholly to its own node."""
    attributes, index = primitive["attributes"], document.item("nodes", node).get("skin")
    sets = [name.removeprefix("JOINTS_") for name in attributes if name.startswith("JOINTS_")]
    if index is None or not sets:
        return Skin([node], np.eye(4)[None], np.zeros((count, 1), int), np.ones((count, 1)))
    skin = document.item("skins", index)
    nodes = [whole_number(joint) for joint in skin["joints"]]
    inverse_binds = np.tile(np.eye(4), (len(nodes), 1, 1))
    if "inverseBindMatrices" in skin:
        inverse_binds = document.floats(skin["inverseBindMatrices"], 16).reshape(-1, 4, 4).transpose(0, 2, 1)
    document.spend(inverse_binds.size)
    weights = np.hstack([document.floats(attributes[f"WEIGHTS_{name}"], 4) for name in sets])
    joints = np.hstack([document.array(attributes[f"JOINTS_{name}"]) for name in sets])
    if joints.dtype.kind not in "iu" or joints.shape != weights.shape or len(joints) != count:
        raise damaged("a mesh's joints and weights don't match its vertices")
    joints = np.where(weights != 0, joints, 0)
    if joints.min() < 0 or joints.max() >= len(nodes) or len(inverse_binds) < len(nodes):
        raise damaged(f"a vertex uses a joint that is not among its skin's {len(nodes)}")
    # A vertex that nobody weighted follows the first joint.
    weights[:, 0] += weights.sum(axis=1) == 0
    with np.errstate(all="ignore"):
        return Skin(nodes, inverse_binds[: len(nodes)], joints, weights / weights.sum(axis=1, keepdims=True))
