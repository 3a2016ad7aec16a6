"""The shadow of an animal that is large on the sun's map, where blobs would make a blot of it."""

from typing import Any

import numpy as np

from teem.bodies import PoseTable
from teem.render.animals.painter import uploaded_poses
from teem.render.gl.drawing import stream
from teem.render.gl.program import Program, Uniforms

# Its width in texels, or in penumbras if those are wider, over which the outline takes over from the blobs.
_WIDTHS = 12.0, 24.0
_PENUMBRA = 0.003  # as in animal_shadow.vert
# In texels. The mesh is drawn once for each, which smooths its edges.
_JITTERS = ((0.2, 0.6), (-0.6, 0.2), (0.6, -0.2), (-0.2, -0.6))


class Silhouette:
    """One body's outline, which is uploaded when it first comes near."""

    def __init__(self, gl: Any, table: PoseTable) -> None:
        self._gl, self._mesh = gl, table.levels[1]
        # The outline of a card that a texture cuts out isn't the animal's.
        self._is_cut_out = table.coat is not None and table.coat.colors[..., 3].min() < 128
        self._poses: Uniforms = {}
        self._resources: list[Any] = []

    def shares(self, widths: np.ndarray, falls: np.ndarray, texel: float) -> np.ndarray:
        """How much of each animal's shadow is its outline."""
        return np.interp(widths / np.maximum(texel, _PENUMBRA * falls), _WIDTHS, (0, not self._is_cut_out))

    def draw(self, program: Program, rows: np.ndarray, layout: tuple[str, ...], uniforms: Uniforms) -> None:
        """`layout` is the rows' format and names."""
        gl, mesh = self._gl, self._mesh
        if not self._resources:
            self._poses = uploaded_poses(gl, mesh.positions)
            buffers = gl.buffer(reserve=1, dynamic=True), gl.buffer(mesh.triangles.tobytes())
            content = [(buffers[0], f"{layout[0]}/i", *layout[1:])]
            vertex_array = gl.vertex_array(program.handle, content, buffers[1])
            self._resources = [vertex_array, *buffers, self._poses["poses"]]
        vertex_array, instances, *_ = self._resources
        stream(instances, rows)
        for jitter in _JITTERS:
            program.set({**uniforms, **self._poses, "jitter": jitter, "passes": len(_JITTERS)})
            vertex_array.render(instances=len(rows))

    def release(self) -> None:
        for resource in self._resources:
            resource.release()
