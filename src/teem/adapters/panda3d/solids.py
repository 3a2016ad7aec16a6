"""A scene graph's geometry as a solid."""

from typing import Any, Unpack

import numpy as np
from panda3d.core import Geom, GeomEnums, GeomVertexArrayFormat, GeomVertexFormat, NodePath, Thread

from teem.adapters.panda3d.axes import to_teem
from teem.adapters.panda3d.flock import FLOCK_TAG
from teem.errors import TeemError
from teem.habitat.shapes import Mesh
from teem.habitat.shapes.settings import Options
from teem.readers.model import check_triangle_count


def solid_from(*nodes: NodePath, relative_to: NodePath | None = None, **options: Unpack[Options]) -> Mesh:
    """All triangles at and under these nodes, where they are now. Hidden ones count, and stashed ones don't.

    Args:
        relative_to: The node whose frame is teem's world. By default, the top of the scene graph.
        options: As for any shape, such as `hollow`.
    """
    for node in (*nodes, *[relative_to] * (relative_to is not None)):
        if not isinstance(node, NodePath) or node.is_empty():
            raise TeemError(f"expected a NodePath or an Ursina Entity, not {node!r}")
    # A search doesn't match the node that it starts from.
    paths = [each for node in nodes for each in (node, *node.find_all_matches("**/+GeomNode"))]
    triangles, count = [], 0
    for path in {each.get_key(): each for each in paths}.values():
        if path.node().is_geom_node() and not path.has_net_tag(FLOCK_TAG):
            matrix = np.array(path.get_mat(NodePath() if relative_to is None else relative_to), float)
            for geom in path.node().get_geoms():
                corners = _corners(geom) @ matrix[:3, :3] + matrix[3, :3]
                # Each engine winds a face as it is seen, so only a node's own mirroring turns it inward.
                triangles.append(to_teem(corners[:, ::-1] if np.linalg.det(matrix) < 0 else corners))
                check_triangle_count(count := count + len(corners))
    if not count:
        names = ", ".join(repr(node.get_name()) for node in nodes) or "no node"
        raise TeemError(f"{names}: has no triangles; pass a model, since collision solids have none")
    return Mesh(np.concatenate(triangles), **options)


def _corners(geom: Any) -> np.ndarray:
    """(n, 3, 3), in its present pose if it is a character's."""
    if geom.get_primitive_type() != Geom.PT_polygons:
        return np.empty((0, 3, 3))
    layout = GeomVertexArrayFormat("vertex", 3, Geom.NT_float32, Geom.C_point)
    vertices = geom.get_vertex_data().animate_vertices(True, Thread.get_current_thread())
    vertices = vertices.convert_to(GeomVertexFormat.register_format(layout))
    positions = np.frombuffer(vertices.get_array(0).get_handle().get_data(), np.float32).reshape(-1, 3)
    rows = [np.empty(0, np.uint32)]
    for primitive in geom.get_primitives():
        plain = primitive.decompose().make_copy()
        plain.make_indexed()
        plain.set_index_type(GeomEnums.NT_uint32)
        rows.append(np.frombuffer(plain.get_vertices().get_handle().get_data(), np.uint32))
    return positions[np.concatenate(rows)].reshape(-1, 3, 3)
