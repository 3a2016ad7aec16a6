"""Squares that a fragment shader fills: points where the driver must allow them, and else two triangles.

Points alone would do on most drivers, and a software driver draws them far faster than instances.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teem.render.gl.drawing import stream
from teem.render.gl.program import Program, Uniforms

LARGEST_POINT = 64
"""The side of the largest point, in pixels. It is Apple's limit, and square.glsl has it too."""


class PointSprites:
    def __init__(
        self, gl: Any, shader: str, defines: tuple[str, ...], layout: str, names: Sequence[str]
    ) -> None:
        self._gl, self._rows = gl, gl.buffer(reserve=1, dynamic=True)
        self._shader, self._defines, self._layout, self._names = shader, defines, layout, names
        self._kinds: dict[bool, tuple[Program, Any]] = {}

    def draw(self, rows: np.ndarray, sides: np.ndarray, uniforms: Uniforms) -> None:
        """`sides` are in pixels, and may be too large but not too small."""
        for is_large in (True, False):
            if len(some := rows.compress((sides > LARGEST_POINT) == is_large, axis=0)):
                program, vertex_array = self._kind(is_large)
                program.set(uniforms)
                stream(self._rows, some)
                vertex_array.render(
                    vertices=4 if is_large else len(some), instances=len(some) if is_large else 1
                )

    def _kind(self, is_large: bool) -> tuple[Program, Any]:
        if is_large not in self._kinds:
            gl, defines = self._gl, self._defines + ("IS_LARGE",) * is_large
            program = Program(gl, f"{self._shader}.vert", f"{self._shader}.frag", defines=defines)
            content = [(self._rows, self._layout + "/i" * is_large, *self._names)]
            mode = gl.TRIANGLE_STRIP if is_large else gl.POINTS
            self._kinds[is_large] = program, gl.vertex_array(program.handle, content, mode=mode)
        return self._kinds[is_large]
