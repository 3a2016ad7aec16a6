"""The meshes of a glTF scene, with the nodes, skins and morph targets that move them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from teem.readers.gltf.animations import Animation, local_matrices, read_animations
from teem.readers.gltf.deforming import morph_weights, read_morphs, read_skin
from teem.readers.gltf.document import Document, Table, opened
from teem.readers.gltf.materials import Materials
from teem.readers.gltf.meshes import has_faces, read_primitive
from teem.readers.gltf.nodes import (
    add_missing_nodes,
    joint_matrices,
    visible_nodes,
    world_matrices,
)
from teem.readers.model import Part, check_triangle_count

_NO_ANIMATION = Animation(0.0, 0.0, {})


class Binding(NamedTuple):
    """What moves one part. A part with no skin is bound wholly to its own node."""

    node: int
    positions: np.ndarray
    joint_nodes: list[int]
    inverse_binds: np.ndarray
    """Each joint's inverse bind matrix, as (joints, 4, 4)."""
    joints: np.ndarray
    """The joints that pull on each vertex, as (vertices, influences)."""
    weights: np.ndarray
    morphs: np.ndarray
    """The morph targets' displacements, as (targets, vertices, 3)."""
    morph_weights: np.ndarray


class Skeleton(NamedTuple):
    """Where the parts' vertices are at any time of any animation."""

    nodes: dict[int, Table]
    """The file's nodes by index, parents first."""
    parents: dict[int, int]
    animations: dict[str, Animation]
    bindings: list[Binding]

    def positions(
        self, animation: str | None, seconds: np.ndarray, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """The vertices as (times, vertices, 3) in the file's frame. Rising `rows` pick among all parts'."""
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
        """Each node's (times, 4, 4) matrices, in the file's frame."""
        matrices: dict[int, np.ndarray] = {}
        for index, node in self.nodes.items():
            local = np.broadcast_to(
                local_matrices(node, index, animation.channels, times), (len(times), 4, 4)
            )
            matrices[index] = (
                matrices[self.parents[index]] @ local if self.parents.get(index) in matrices else local
            )
        return matrices


class RiggedScene:
    """A scene's parts, and the skeleton that moves them."""

    def __init__(self, path: Path) -> None:
        self.omissions: list[str] = []
        self.parts: list[Part] = []
        self._bindings: list[Binding] = []
        with opened(path) as document:
            add_missing_nodes(document)
            shown = world_matrices(document)
            placements = joint_matrices(document, shown)
            self._nodes = {index: document.item("nodes", index) for index in placements}
            parents = {
                child: index for index, node in self._nodes.items() for child in node.get("children") or ()
            }
            self.skeleton = Skeleton(self._nodes, parents, read_animations(document), self._bindings)
            self._read_parts(document, visible_nodes(document, shown), placements)
            bones = {node for binding in self._bindings for node in binding.joint_nodes}
            self.bones = [
                (str(self._nodes[node].get("name")), placements[node][:3, 3]) for node in sorted(bones)
            ]
            # Try each animation, so that a fault in any shows now, and is blamed on the file.
            if self.parts:
                for name in (None, *self.skeleton.animations):
                    self.skeleton.positions(name, np.zeros(1))

    def _read_parts(self, document: Document, visible: list[int], placements: dict[int, np.ndarray]) -> None:
        materials, triangles = Materials(document, self.omissions), 0
        for index in visible:
            node = self._nodes[index]
            mesh = {} if node.get("mesh") is None else document.item("meshes", node["mesh"])
            for primitive in map(document.unpacked, filter(has_faces, mesh.get("primitives", ()))):
                part = read_primitive(document, primitive, materials.of(primitive))
                triangles += len(part.faces)
                check_triangle_count(triangles)
                if not len(part.faces):
                    continue
                morphs = read_morphs(document, primitive, len(part.positions))
                skin = read_skin(document, index, primitive, len(part.positions))
                with np.errstate(all="ignore"):
                    is_mirrored = np.linalg.det(placements[skin.nodes[0]] @ skin.inverse_binds[0]) < 0
                self.parts.append(part._replace(faces=part.faces[:, ::-1]) if is_mirrored else part)
                self._bindings.append(
                    Binding(index, part.positions, *skin, morphs, morph_weights(document, node, primitive))
                )


def _deformed(
    binding: Binding, rows: np.ndarray | slice, weights: np.ndarray, matrices: dict[int, np.ndarray]
) -> np.ndarray:
    morphed = binding.positions[rows] + np.tensordot(weights, binding.morphs[:, rows], axes=1)
    joints = (np.stack([matrices[node] for node in binding.joint_nodes], axis=1) @ binding.inverse_binds)[
        :, :, :3
    ]
    blended = sum(
        weight[:, None, None] * joints[:, joint]
        for joint, weight in zip(binding.joints[rows].T, binding.weights[rows].T, strict=True)
    )
    return np.einsum("tvij,tvj->tvi", blended, np.dstack([morphed, np.ones(morphed.shape[:2])]))
