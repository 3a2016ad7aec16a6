"""Where a glTF scene's nodes are."""

from collections.abc import Sequence

import numpy as np

from teem.errors import TeemError
from teem.readers.gltf.document import Document, Table, damaged, extension, whole_number

MOST_COPIES = 1_000_000

_NO_TURN = (0.0, 0.0, 0.0, 1.0)


def add_missing_nodes(document: Document) -> None:
    """Give a file that has no nodes one for each mesh, so that its meshes show."""
    if not document.all("nodes"):
        meshes = enumerate(document.all("meshes"))
        document.root |= {
            "nodes": [{"mesh": row, "name": mesh.get("name")} for row, mesh in meshes],
            "scenes": [],
        }


def world_matrices(document: Document, roots: Sequence[int] | None = None) -> dict[int, np.ndarray]:
    """Each node of the scene to show, parents first, with its (4, 4) matrix in the file's own frame."""
    matrices: dict[int, np.ndarray] = {}
    waiting = [(root, np.eye(4)) for root in reversed(_roots(document) if roots is None else roots)]
    while waiting:
        index, parent = waiting.pop()
        node = document.item("nodes", index)
        if index in matrices:
            raise damaged(f"nodes[{index}] has two parents, or is its own ancestor")
        with np.errstate(all="ignore"):
            matrices[index] = parent @ local_matrix(node)
        waiting += [(whole_number(child), matrices[index]) for child in reversed(node.get("children") or ())]
    return matrices


def joint_matrices(document: Document, shown: dict[int, np.ndarray]) -> dict[int, np.ndarray]:
    """The matrices in `shown`, and those of the skeletons that some exporters leave out of the scene."""
    joints = {joint for skin in document.all("skins") for joint in skin["joints"]}
    if joints <= shown.keys():
        return shown
    nodes = document.all("nodes")
    children = {child for node in nodes for child in node.get("children") or ()}
    roots = [index for index in range(len(nodes)) if index not in children and index not in shown]
    return shown | world_matrices(document, roots)


def visible_nodes(document: Document, shown: dict[int, np.ndarray]) -> list[int]:
    """The shown nodes, without those that KHR_node_visibility hides, and their children."""
    hidden: set[int] = set()
    for index in shown:
        node = document.item("nodes", index)
        if index in hidden or not extension(node, "KHR_node_visibility").get("visible", True):
            hidden.update([index, *(node.get("children") or ())])
    return [index for index in shown if index not in hidden]


def local_matrix(node: Table) -> np.ndarray:
    if node.get("matrix"):
        return np.array(node["matrix"], np.float64).reshape(4, 4).T
    translation = np.array(node.get("translation") or (0, 0, 0), np.float64).reshape(1, 3)
    rotation = np.array(node.get("rotation") or _NO_TURN, np.float64).reshape(1, 4)
    scale = np.array(node.get("scale") or (1, 1, 1), np.float64).reshape(1, 3)
    return composed(translation, rotation, scale)[0]


def instance_matrices(document: Document, node: Table) -> np.ndarray:
    """The (k, 4, 4) matrices of the copies of a node's mesh, within the node. Most nodes have one."""
    given = extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
    usual = {"TRANSLATION": (0, 0, 0), "ROTATION": _NO_TURN, "SCALE": (1, 1, 1)}
    if not given.keys() & usual.keys():
        return np.eye(4)[None]
    check_copy_count(max(document.count(given[name]) for name in given.keys() & usual.keys()))
    columns = [
        document.floats(given[name], len(default)) if name in given else np.array([default], np.float64)
        for name, default in usual.items()
    ]
    return composed(*columns)


def check_copy_count(count: int) -> None:
    if count > MOST_COPIES:
        raise TeemError(
            f"has more than {MOST_COPIES:,} copies of meshes; leave out the smallest, or split it"
        )


def composed(translations: np.ndarray, rotations: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """(k, 4, 4) matrices that scale, then turn, then move."""
    matrices = np.zeros((max(len(translations), len(rotations), len(scales)), 4, 4))
    with np.errstate(all="ignore"):
        matrices[:, :3, :3] = quaternion_matrices(rotations) * scales[:, None, :]
    matrices[:, :3, 3] = translations
    matrices[:, 3, 3] = 1
    return matrices


def quaternion_matrices(quaternions: np.ndarray) -> np.ndarray:
    """(k, 3, 3) rotations from (k, 4) quaternions x, y, z, w of any length. Zero doesn't turn."""
    length = np.linalg.norm(quaternions, axis=1, keepdims=True)
    units = quaternions / np.where(length == 0, 1, length)
    # The matrix that crosses the quaternion's axis with a vector.
    crossed = np.cross(units[:, None, :3], np.eye(3)).transpose(0, 2, 1)
    return np.eye(3) + 2 * units[:, 3, None, None] * crossed + 2 * crossed @ crossed


def _roots(document: Document) -> list[int]:
    if document.all("scenes"):
        listed = document.item("scenes", document.root.get("scene") or 0).get("nodes") or ()
    else:
        listed = range(len(document.all("nodes")))
    # Some exporters list children among the scene's roots.
    children = {child for node in document.all("nodes") for child in node.get("children") or ()}
    roots = [whole_number(index) for index in dict.fromkeys(listed) if index not in children]
    return roots or [whole_number(index) for index in listed]
