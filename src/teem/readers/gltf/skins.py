"""The meshes of a glTF scene, with the nodes, skins and morph targets that move them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from teem.readers.gltf.animations import Animation, read_animations
from teem.readers.gltf.document import Document, Table, damaged, opened, whole_number
from teem.readers.gltf.materials import Looks
from teem.readers.gltf.meshes import has_faces, read_primitive
from teem.readers.gltf.nodes import composed, local_matrix, world_matrices
from teem.readers.model import Part, check_triangle_count

_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_NO_ANIMATION = Animation(0.0, 0.0, {})


class Binding(NamedTuple):
    """What moves one part. A part with no skin is bound wholly to its own node."""

    node: int
    positions: np.ndarray
    joint_nodes: list[int]
    inverse_binds: np.ndarray
    """(joints, 4, 4)."""
    joints: np.ndarray
    """(vertices, influences)."""
    weights: np.ndarray
    morphs: np.ndarray
    """(targets, vertices, 3) displacements."""
    morph_weights: np.ndarray


class Skeleton(NamedTuple):
    """Where the parts' vertices are at any time of any animation."""

    nodes: dict[int, Table]
    """Parents first."""
    parents: dict[int, int]
    animations: dict[str, Animation]
    bindings: list[Binding]

    def positions(
        self, animation: str | None, seconds: np.ndarray, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """(times, vertices, 3) in the file's frame. Rising `rows` pick among all parts' vertices."""
        played = _NO_ANIMATION if animation is None else self.animations[animation]
        times = played.start + seconds
        moved, first = [], 0
        with np.errstate(all="ignore"):
            matrices = self._matrices(played, times)
            for binding in self.bindings:
                end = first + len(binding.positions)
                own = slice(None) if rows is None else rows[(rows >= first) & (rows < end)] - first
                morphing = played.channels.get((binding.node, "weights")) if len(binding.morphs) else None
                weights = morphing.at(times) if morphing else np.tile(binding.morph_weights, (len(times), 1))
                moved.append(_deformed(binding, own, weights, matrices))
                first = end
        return np.concatenate(moved, axis=1)

    def _matrices(self, animation: Animation, times: np.ndarray) -> dict[int, np.ndarray]:
        """Each node's (times, 4, 4) in the file's frame."""
        matrices: dict[int, np.ndarray] = {}
        for index, node in self.nodes.items():
            channels = [animation.channels.get((index, path)) for path in _AT_REST]
            if any(channels):
                columns = (
                    channel.at(times) if channel else np.array([node.get(path) or usual], float)
                    for channel, (path, usual) in zip(channels, _AT_REST.items(), strict=True)
                )
                local = composed(*columns)
            else:
                local = np.broadcast_to(local_matrix(node), (len(times), 4, 4))
            matrices[index] = (
                matrices[self.parents[index]] @ local if self.parents.get(index) in matrices else local
            )
        return matrices


class Puppet:
    """A scene's parts, and the skeleton that moves them."""

    def __init__(self, path: Path) -> None:
        self.omissions: list[str] = []
        self.parts: list[Part] = []
        self._bindings: list[Binding] = []
        with opened(path) as document:
            # A file with no nodes still has meshes to show.
            document.root["nodes"] = document.all("nodes") or [
                {"mesh": mesh} for mesh in range(len(document.all("meshes")))
            ]
            placements = world_matrices(document)
            self._nodes = {index: document.item("nodes", index) for index in placements}
            parents = {
                child: index for index, node in self._nodes.items() for child in node.get("children") or ()
            }
            self.skeleton = Skeleton(self._nodes, parents, read_animations(document), self._bindings)
            self._read_parts(document, placements)
            bones = {node for binding in self._bindings for node in binding.joint_nodes}
            self.bones = [
                (str(self._nodes[node].get("name")), placements[node][:3, 3]) for node in sorted(bones)
            ]
            # So that a fault in any animation shows now, and is put down to the file.
            for name in (None, *self.skeleton.animations) if self.parts else ():
                self.skeleton.positions(name, np.zeros(1))

    def _read_parts(self, document: Document, placements: dict[int, np.ndarray]) -> None:
        looks, triangles = Looks(document, self.omissions), 0
        for index, node in self._nodes.items():
            mesh = {} if node.get("mesh") is None else document.item("meshes", node["mesh"])
            for primitive in filter(has_faces, mesh.get("primitives", ())):
                part = read_primitive(document, primitive, looks.of(primitive))
                triangles += len(part.faces)
                check_triangle_count(triangles)
                if not len(part.faces):
                    continue
                morphs = _morphs(document, primitive, part.positions)
                usual = node.get("weights") or mesh.get("weights") or np.zeros(len(morphs))
                skin = _skin(document, index, primitive, len(part.positions))
                if not set(skin[0]) <= placements.keys():
                    raise damaged("a skin has a joint that is not in the scene")
                with np.errstate(all="ignore"):
                    is_mirrored = np.linalg.det(placements[skin[0][0]] @ skin[1][0]) < 0
                self.parts.append(part._replace(faces=part.faces[:, ::-1]) if is_mirrored else part)
                self._bindings.append(
                    Binding(index, part.positions, *skin, morphs, np.array(usual, float)[: len(morphs)])
                )


def _morphs(document: Document, primitive: Table, positions: np.ndarray) -> np.ndarray:
    document.spend(len(primitive.get("targets") or ()) * positions.size)
    targets = [
        document.floats(target["POSITION"], 3) if "POSITION" in target else np.zeros_like(positions)
        for target in primitive.get("targets") or ()
    ]
    return np.array(targets).reshape(len(targets), *positions.shape)


def _skin(
    document: Document, node: int, primitive: Table, count: int
) -> tuple[list[int], np.ndarray, np.ndarray, np.ndarray]:
    attributes, index = primitive["attributes"], document.item("nodes", node).get("skin")
    sets = [name.removeprefix("JOINTS_") for name in attributes if name.startswith("JOINTS_")]
    if index is None or not sets:
        return [node], np.eye(4)[None], np.zeros((count, 1), int), np.ones((count, 1))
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
        return nodes, inverse_binds[: len(nodes)], joints, weights / weights.sum(axis=1, keepdims=True)


def _deformed(
    binding: Binding, rows: np.ndarray | slice, morph_weights: np.ndarray, matrices: dict[int, np.ndarray]
) -> np.ndarray:
    morphed = binding.positions[rows] + np.tensordot(morph_weights, binding.morphs[:, rows], axes=1)
    joints = (np.stack([matrices[node] for node in binding.joint_nodes], axis=1) @ binding.inverse_binds)[
        :, :, :3
    ]
    blended = sum(
        weight[:, None, None] * joints[:, joint]
        for joint, weight in zip(binding.joints[rows].T, binding.weights[rows].T, strict=True)
    )
    return np.einsum("tvij,tvj->tvi", blended, np.dstack([morphed, np.ones(morphed.shape[:2])]))
