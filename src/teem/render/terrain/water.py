"""Where each pixel meets water. The lighting shades it there."""

from typing import Any

import numpy as np

from teem.habitat.layer import Layer
from teem.habitat.water_map import WaterMap
from teem.render.gl.drawing import stream
from teem.render.gl.program import Program, Uniforms
from teem.render.lens import ALL_DEPTHS, Lens
from teem.render.terrain.bounded_landscape import BoundedLandscape
from teem.render.terrain.chunk_mesh import level_runs
from teem.render.terrain.landscape import Landscape
from teem.render.terrain.patterns import PATTERN_SIZE

# For each layer of ripples: the width of one repeat in meters, its turn in radians, and its drift in m/s.
_RIPPLE_WIDTHS_M = np.array([23.0, 61.0, 420.0])
_RIPPLE_TURNS = np.array([0.4, 2.6, 1.1])
_RIPPLE_DRIFTS = np.array([0.22 + 0.1j, -0.3 + 0.25j, 0.5 - 0.2j])
_SEA_WIDTH_M = 2e7
# Two triangles, from the columns of a rectangle.
_TRIANGLE_COLUMNS = [0, 1, 4, 2, 1, 4, 2, 3, 4, 0, 1, 4, 2, 3, 4, 0, 3, 4]


class Water:
    def __init__(self, gl: Any, size: tuple[int, int], water: WaterMap, landscape: Landscape | None) -> None:
        self._gl = gl
        self.nearness = gl.texture(size, 1, dtype="f4")
        """One over the depth of the nearest water, whatever hides it, or 0."""
        self.nearness.filter = (gl.NEAREST, gl.NEAREST)
        self._framebuffer = gl.framebuffer(self.nearness)
        self._sheet = Program(gl, "water.vert", "water.frag")
        self._sea = Program(gl, "whole_picture.vert", "water.frag", defines=("IS_SEA",))
        self._corners = gl.buffer(reserve=1, dynamic=True)
        self._sheets = gl.vertex_array(self._sheet.handle, [(self._corners, "3f", "corner")])
        self._sea_triangle = gl.vertex_array(self._sea.handle, [])
        self._sea_level = water.sea
        self._lakes = np.empty((0, 5)) if water.lakes is None else _rectangles(water.lakes, landscape)

    def draw(self, lens: Lens, rectangles: list[np.ndarray]) -> None:
        """`rectangles` have rows of west, south, east, north and level, besides the habitat's own water."""
        gl, uniforms = self._gl, lens.uniforms(ALL_DEPTHS)
        self._framebuffer.use()
        if np.isfinite(self._sea_level):
            gl.enable_only(gl.NOTHING)
            self._sea.set({**uniforms, "rise": self._sea_level - lens.eye[2]})
            self._sea_triangle.render(vertices=3)
        else:
            self._framebuffer.clear()
        offsets = np.vstack([self._lakes, *rectangles]) - lens.eye[[0, 1, 0, 1, 2]]
        if len(offsets):
            stream(self._corners, offsets.astype(np.float32).take(_TRIANGLE_COLUMNS, axis=1))
            gl.enable_only(gl.BLEND)
            gl.blend_equation = gl.MAX
            self._sheet.set(uniforms)
            self._sheets.render(vertices=6 * len(offsets))
            gl.blend_equation = gl.FUNC_ADD


def ripple_uniforms(eye: np.ndarray, time: float) -> Uniforms:
    to_ripples = np.exp(1j * _RIPPLE_TURNS) / _RIPPLE_WIDTHS_M
    eye_in_ripples = (complex(*eye[:2]) - _RIPPLE_DRIFTS * time) * to_ripples
    return {
        "to_ripples": to_ripples.view(float),
        "eye_in_ripples": eye_in_ripples.view(float) % 1,
        "ripple_level": np.log2(PATTERN_SIZE / _RIPPLE_WIDTHS_M),
    }


def _rectangles(lakes: Layer, landscape: Landscape | None) -> np.ndarray:
    runs = level_runs(lakes.values)
    # The layer's edge cells go on without end.
    runs[:, :2][runs[:, :2] == 0] = -np.inf
    runs[:, 2:4][runs[:, 2:4] == lakes.values.shape[::-1]] = np.inf
    low, high = np.full(2, -_SEA_WIDTH_M), np.full(2, _SEA_WIDTH_M)
    if isinstance(landscape, BoundedLandscape):
        low, high = landscape.origin + np.array([landscape.true_min, landscape.true_max])
    corners = lakes.origin + runs[:, :4].reshape(-1, 2, 2) * lakes.cell
    runs[:, :4] = corners.clip(low, high).reshape(-1, 4)
    return runs
