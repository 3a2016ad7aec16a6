"""Drawing the squares of a city that are in view, from a bounded cache."""

from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np

from teem.habitat.tiles import Key
from teem.render.city.chunks import LAYERS, CityChunks
from teem.render.city.faces import VERTEX
from teem.render.city.paving import DRAPE_M
from teem.render.gl.drawing import DEPTH_ALWAYS
from teem.render.gl.program import Program, Uniforms
from teem.render.lens import Lens, Slab
from teem.render.lighting.cascades import Cascade
from teem.render.plants.chunks import box_gaps

_MOST_BYTES_KEPT = 192 * 2**20
_BYTES_OF_A_BATCH = 2048  # besides its vertices
# Far terrain is coarser than the paving on it, by up to this many pixels.
_TERRAIN_ERROR_PIXELS = 2.0
# Paving is drawn up to this much nearer than it is: see city.vert.
_MOST_PULL = 0.8
_SHADOWLESS = ("IS_PAVING", "IS_WIRE")


class _Batch(NamedTuple):
    buffer: Any
    """The vertex buffer, or None if the batch is empty."""
    center: np.ndarray
    half_size: np.ndarray
    vertex_arrays: dict[Program, Any]

    @property
    def size(self) -> int:
        return _BYTES_OF_A_BATCH + (self.buffer.size if self.buffer else 0)

    def release(self) -> None:
        for resource in filter(None, (*self.vertex_arrays.values(), self.buffer)):
            resource.release()


class CityPainter:
    def __init__(self, gl: Any, chunks: CityChunks, reach: float, defines: tuple[str, ...]) -> None:
        self._gl, self._chunks, self._reach, self._defines = gl, chunks, reach, defines
        self._programs: dict[tuple[str, ...], Program] = {}
        self._batches: OrderedDict[tuple[Key, int], _Batch] = OrderedDict()
        self._bytes = 0
        self._keys: list[Key] = []
        self._foundation = self._uploaded(chunks.foundation)
        self._in_view: list[list[tuple[_Batch, float]]] = []

    def aim(self, lens: Lens) -> bool:
        """Prepare a picture, and tell whether any city is within reach."""
        # Nothing that the last picture showed is dropped.
        while self._bytes > _MOST_BYTES_KEPT and len(self._batches) > 2 * sum(map(len, self._in_view)):
            batch = self._batches.popitem(last=False)[1]
            self._bytes -= batch.size
            batch.release()
        self._lens, (self._keys, boxes) = lens, self._chunks.near(lens.eye, self._reach)
        self._centers, self._half_sizes = boxes.mean(axis=1), np.diff(boxes, axis=1)[:, 0] / 2
        self._gaps = box_gaps(self._centers - lens.eye, self._half_sizes)
        self._in_view = self._chosen(lens, lens.pixels_per_meter(self._gaps), ())
        return bool((self._gaps < self._reach).any())

    def clear_ground(self, uniforms: Uniforms) -> None:
        """Make the terrain under level paving count as not drawn."""
        gl = self._gl
        gl.enable_only(gl.DEPTH_TEST | gl.CULL_FACE)
        gl.depth_func = DEPTH_ALWAYS
        self._draw_foundation(("IS_CLEARING",), uniforms)
        gl.depth_func = "<"

    def draw(self, slab: Slab, uniforms: Uniforms) -> None:
        gl, lens = self._gl, self._lens
        gl.enable_only(gl.DEPTH_TEST | gl.CULL_FACE)
        gl.polygon_offset = (1, 4)  # as the terrain that it stands in for has
        self._draw_foundation(("IS_PLAIN",), uniforms)
        gl.polygon_offset = (0, 0)
        for layer, batches in zip(LAYERS, self._in_view, strict=True):
            within = []
            for batch, gap in batches:
                nearest, farthest = lens.box_depths(batch.center - lens.eye, batch.half_size)
                if (
                    _MOST_PULL * nearest < slab.far
                    and farthest > slab.near
                    and _MOST_PULL * gap < 2 * slab.far
                ):
                    within.append((batch, gap))
            # Each coat of paving goes over the last.
            gl.fbo.depth_mask = layer.shader != "IS_PAVING"
            self._draw(within, (layer.shader,), lens.eye, uniforms)
        gl.fbo.depth_mask = True

    def cast_shadows(self, cascade: Cascade) -> None:
        self._gl.enable_only(self._gl.DEPTH_TEST | self._gl.CULL_FACE)
        # What the camera doesn't show casts no shadow.
        scales = np.minimum(cascade.pixels_per_meter(self._gaps), self._lens.pixels_per_meter(self._gaps))
        for layer, batches in zip(LAYERS, self._chosen(cascade, scales, _SHADOWLESS), strict=True):
            defines = ("CASTS_SHADOW",) + ("IS_FENCE",) * (layer.shader == "IS_FENCE")
            self._draw(batches, defines, cascade.eye, cascade.uniforms())

    def _chosen(
        self, view: Lens | Cascade, scales: np.ndarray, left_out: tuple[str, ...]
    ) -> list[list[tuple[_Batch, float]]]:
        """For each layer, its batches from near to far, and their distances."""
        radii = np.linalg.norm(self._half_sizes, axis=1)
        rows = np.flatnonzero((self._gaps < self._reach) & view.sees_spheres(self._centers - view.eye, radii))
        if isinstance(view, Lens):
            rows = rows[view.sees_boxes(self._centers[rows] - view.eye, self._half_sizes[rows])]
        rows = rows[np.argsort(self._gaps[rows])]
        chosen = []
        for index, layer in enumerate(LAYERS):
            shows = (scales[rows] >= layer.scales[0]) & (scales[rows] < layer.scales[1])
            shown = [] if layer.shader in left_out else rows[shows].tolist()
            batches = ((self._batch(self._keys[row], index), float(self._gaps[row])) for row in shown)
            chosen.append([(batch, gap) for batch, gap in batches if batch.buffer])
        return chosen

    def _batch(self, key: Key, layer: int) -> _Batch:
        if (key, layer) in self._batches:
            self._batches.move_to_end((key, layer))
            return self._batches[key, layer]
        batch = self._uploaded(LAYERS[layer].build(self._chunks.plan(key), self._chunks))
        self._batches[key, layer] = batch
        self._bytes += batch.size
        return batch

    def _uploaded(self, rows: np.ndarray) -> _Batch:
        if not len(rows):
            return _Batch(None, np.zeros(3), np.zeros(3), {})
        low, high = rows[:, :3].min(axis=0), rows[:, :3].max(axis=0)
        rows[:, :3] -= (low + high) / 2
        return _Batch(self._gl.buffer(rows.astype(np.float32)), (low + high) / 2, (high - low) / 2, {})

    def _draw_foundation(self, defines: tuple[str, ...], uniforms: Uniforms) -> None:
        if self._foundation.buffer:
            self._draw([(self._foundation, 0.0)], defines, self._lens.eye, uniforms)

    def _draw(
        self,
        batches: list[tuple[_Batch, float]],
        defines: tuple[str, ...],
        eye: np.ndarray,
        uniforms: Uniforms,
    ) -> None:
        if not batches:
            return
        gl = self._gl
        if defines not in self._programs:
            fragment = "city_clearing.frag" if "IS_CLEARING" in defines else "city.frag"
            self._programs[defines] = Program(gl, "city.vert", fragment, defines=defines + self._defines)
        program = self._programs[defines]
        program.set(uniforms)
        for batch, gap in batches:
            lift = 1.5 * DRAPE_M + _TERRAIN_ERROR_PIXELS * self._lens.pixel_angle * gap
            program.set(
                {"origin": batch.center - eye, "lift": 0.005 if self._chunks.has_own_ground else lift}
            )
            if program not in batch.vertex_arrays:
                mode = gl.LINES if "IS_WIRE" in defines else gl.TRIANGLES
                content = [(batch.buffer, *VERTEX)]
                batch.vertex_arrays[program] = gl.vertex_array(
                    program.handle, content, skip_errors=True, mode=mode
                )
            batch.vertex_arrays[program].render()
