"""The sky and the ground, drawn first and apart from the animals.

Multisampling makes Mesa's software driver shade every hidden triangle, and the ground then costs five times
as much. So the backdrop has one sample a pixel, and its outlines are smoothed as it is pasted.
"""

from typing import Any

import numpy as np

from teem.render.ground import Ground
from teem.render.landscape import Landscape
from teem.render.lens import SLABS, Lens
from teem.render.program import Program, Uniforms


class Backdrop:
    def __init__(self, gl: Any, size: tuple[int, int], landscape: Landscape | None) -> None:
        self._gl = gl
        self._colors = gl.texture(size, 4)
        self.nearness = gl.texture(size, 1, dtype="f4")
        """One over each pixel's depth in meters, and so 0 for the sky."""
        self._colors.filter = self.nearness.filter = (gl.NEAREST, gl.NEAREST)
        depth = gl.depth_renderbuffer(size)
        self._framebuffer = gl.framebuffer([self._colors, self.nearness], depth)
        self._depth_only = gl.framebuffer(depth_attachment=depth)
        self._sky = Program(gl, "whole_picture.vert", "sky.frag")
        self._paste = Program(gl, "whole_picture.vert", "paste.frag")
        self._sky_triangle = gl.vertex_array(self._sky.handle, [])
        self._paste_triangle = gl.vertex_array(self._paste.handle, [])
        self._ground = Ground(gl, landscape) if landscape else None

    def draw(self, lens: Lens, uniforms: Uniforms, animals: np.ndarray) -> None:
        """`animals` has rows of x, y and clearance above the ground, for those in view."""
        self._framebuffer.use()
        self._gl.enable_only(self._gl.NOTHING)
        self._sky.set({**uniforms, **lens.uniforms(SLABS[0])})
        self._sky_triangle.render(vertices=3)
        if self._ground is None:
            return
        self._ground.aim(lens, animals)
        for slab in filter(self._ground.reaches_into, SLABS):
            self._depth_only.clear()
            self._framebuffer.use()
            self._ground.draw(slab, {**uniforms, **lens.uniforms(slab)})

    def paste(self) -> None:
        """Fill the framebuffer that is in use."""
        self._gl.enable_only(self._gl.NOTHING)
        self._paste.set({"backdrop": self._colors, "nearness": self.nearness})
        self._paste_triangle.render(vertices=3)
