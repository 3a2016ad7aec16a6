"""Passes that run a fragment shader over the whole of the framebuffer in use."""

from typing import Any

from teem.render.gl.program import Program, Uniforms


class FullScreenPass:
    def __init__(self, gl: Any) -> None:
        self._gl = gl
        self._passes: dict[tuple[str, ...], tuple[Program, Any]] = {}

    def draw(self, shader: str, uniforms: Uniforms, defines: tuple[str, ...] = (), test: str = "") -> None:
        """Run a shader. With a `test` such as "<", run it only where the uniform `pass_depth` passes that."""
        gl = self._gl
        if (shader, *defines) not in self._passes:
            program = Program(gl, "whole_picture.vert", shader, defines=defines)
            self._passes[shader, *defines] = program, gl.vertex_array(program.handle, [])
        program, triangle = self._passes[shader, *defines]
        gl.enable_only(gl.DEPTH_TEST if test else gl.NOTHING)
        gl.depth_func = test or "<"
        program.set(uniforms)
        triangle.render(vertices=3)
        gl.depth_func = "<"
