"""The scenery's picture, made first and apart from the animals.

Surfaces leave only their color, normal and depth, and one pass then lights each pixel once, however many
trees stand behind it. Multisampling makes Mesa's software driver shade every hidden triangle, so the backdrop
has one sample a pixel, and its outlines are smoothed afterward.
"""

import math
from collections.abc import Callable
from typing import Any

from teem.render.lens import ALL_DEPTHS, SLABS, Lens, Slab
from teem.render.program import Program, Uniforms

_MOST_ENLARGED_PIXELS = 3840 * 2160 * 2
# A software driver runs both sides of a branch, but skips what fails the depth test. So sorting.frag gives
# each kind of pixel a depth, and each pass has a depth and a test that pick its own.
_LIGHTING_PASSES = (("IS_SKY", 0.3, ">"), ("IS_SURFACE", 0.3, "<"), ("IS_WATER", 0.7, "<"))
_ALWAYS = "1"  # as moderngl spells it


def backdrop_size(size: tuple[int, int], scale: float, largest_side: int) -> tuple[int, int]:
    if scale * max(size) > largest_side or scale**2 * math.prod(size) > _MOST_ENLARGED_PIXELS:
        scale = min(scale, 1)
    return round(size[0] * scale), round(size[1] * scale)


class Backdrop:
    def __init__(self, gl: Any, size: tuple[int, int]) -> None:
        self._gl, self.size = gl, size
        self._paints, self._facings, self.colors = (gl.texture(size, 4) for _ in range(3))
        self.nearness = gl.texture(size, 1, dtype="f4")
        """One over each pixel's depth in meters, and so 0 for the sky."""
        for texture in (self._paints, self._facings, self.nearness, self.colors):
            texture.filter = (gl.NEAREST, gl.NEAREST)
            texture.repeat_x = texture.repeat_y = False
        depth = gl.depth_renderbuffer(size)
        self._surfaces = gl.framebuffer([self._paints, self._facings, self.nearness], depth)
        self._nearness_only = gl.framebuffer(self.nearness)
        self._depth_only = gl.framebuffer(depth_attachment=depth)
        self._lit = gl.framebuffer(self.colors, depth)
        self._lit.depth_mask = False
        self._smoothed: Any = None
        self._passes: dict[tuple[str, ...], tuple[Program, Any]] = {}

    def gather(self, draw: Callable[[Slab], None]) -> None:
        self._surfaces.use()  # which lifts the scissor of a shadow map, or clearing would obey it
        self._nearness_only.clear()
        for slab in SLABS:
            self._depth_only.clear()
            self._surfaces.use()
            draw(slab)

    def light(self, lens: Lens, uniforms: Uniforms, defines: tuple[str, ...], has_water: bool) -> None:
        """Afterward the lit picture is in use, for anything to be blended over it."""
        gl = self._gl
        surfaces = {"paints": self._paints, "facings": self._facings, "nearness": self.nearness}
        uniforms = {**uniforms, **lens.uniforms(ALL_DEPTHS), **surfaces}
        self._depth_only.use()
        gl.depth_func = _ALWAYS
        self._fill("sorting.frag", uniforms, flags=gl.DEPTH_TEST)
        self._lit.use()
        for kind, depth, test in _LIGHTING_PASSES[: 2 + has_water]:
            gl.depth_func = test
            self._fill("lighting.frag", {**uniforms, "pass_depth": depth}, (kind, *defines), gl.DEPTH_TEST)
        gl.depth_func = "<"

    def paste(self, framebuffer: Any) -> None:
        gl, sources = self._gl, {"backdrop": self.colors, "nearness": self.nearness}
        if framebuffer.size == self.size:
            framebuffer.use()
            self._fill("paste.frag", sources)
            return
        if self._smoothed is None:
            texture = gl.texture(self.size, 4)
            texture.repeat_x = texture.repeat_y = False
            self._smoothed = gl.framebuffer(texture)
        self._smoothed.use()
        self._fill("paste.frag", sources)
        framebuffer.use()
        self._fill(
            "resize.frag", {"backdrop": self._smoothed.color_attachments[0], "picture_size": framebuffer.size}
        )

    def _fill(self, shader: str, uniforms: Uniforms, defines: tuple[str, ...] = (), flags: int = 0) -> None:
        if (shader, *defines) not in self._passes:
            program = Program(self._gl, "whole_picture.vert", shader, defines=defines)
            self._passes[shader, *defines] = program, self._gl.vertex_array(program.handle, [])
        program, triangle = self._passes[shader, *defines]
        self._gl.enable_only(flags)
        program.set(uniforms)
        triangle.render(vertices=3)
