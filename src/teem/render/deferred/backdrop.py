"""The scenery's picture, made first and apart from the animals.

Surfaces leave only their color, normal and depth in a G-buffer, and one pass then lights each pixel once,
however many trees stand behind it. Multisampling makes Mesa's software driver shade every hidden triangle, so
the backdrop has one sample a pixel, and its outlines are smoothed afterward.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

from teem.render.deferred.shafts import Shafts
from teem.render.gl.drawing import DEPTH_ALWAYS
from teem.render.gl.full_screen import FullScreenPass
from teem.render.gl.program import Uniforms
from teem.render.gl.targets import plain_texture
from teem.render.lens import ALL_DEPTHS, SLABS, Lens, Slab

_MOST_ENLARGED_PIXELS = 3840 * 2160 * 2
# A software driver runs both sides of a branch, but skips what fails the depth test. So sorting.frag gives
# each kind of pixel a depth, and each pass has a depth and a test that pick its own.
_LIGHTING_PASSES = (("IS_SKY", 0.3, ">"), ("IS_SURFACE", 0.3, "<"), ("IS_WATER", 0.7, "<"))
_FARTHEST_DEPTH = 1.0


def backdrop_size(size: tuple[int, int], scale: float, largest_side: int) -> tuple[int, int]:
    if scale * max(size) > largest_side or scale**2 * math.prod(size) > _MOST_ENLARGED_PIXELS:
        scale = min(scale, 1)
    return round(size[0] * scale), round(size[1] * scale)


class Backdrop:
    def __init__(self, gl: Any, size: tuple[int, int]) -> None:
        self._gl, self.size = gl, size
        self._albedo, self._normals, self.colors = (plain_texture(gl, size) for _ in range(3))
        self.nearness = plain_texture(gl, size, 1, "f4")
        """One over each pixel's depth in meters, and so 0 for the sky."""
        depth = self._depth = gl.depth_renderbuffer(size)
        self._surfaces = gl.framebuffer([self._albedo, self._normals, self.nearness], depth)
        self._nearness_only = gl.framebuffer(self.nearness)
        self._depth_only = gl.framebuffer(depth_attachment=depth)
        self._lit = gl.framebuffer(self.colors, depth)
        self._covered = gl.framebuffer([self._albedo, self._normals], depth)
        self._lit.depth_mask = self._covered.depth_mask = False
        self._smoothed: Any = None
        self._full_screen = FullScreenPass(gl).draw

    def framebuffer_with(self, textures: list[Any]) -> Any:
        """A framebuffer for a surface that leaves only nearness and its own textures, and is then covered."""
        return self._gl.framebuffer([self.nearness, *textures], self._depth)

    def cover(self, shader: str, uniforms: Uniforms, defines: tuple[str, ...]) -> None:
        """Give a color and a normal to all that has been drawn in this slab."""
        self._covered.use()
        self._full_screen(shader, {**uniforms, "pass_depth": _FARTHEST_DEPTH}, defines, ">")
        self._surfaces.use()

    def gather(self, draw: Callable[[Slab], None]) -> None:
        self._surfaces.use()  # which lifts the scissor of a shadow map, or clearing would obey it
        self._nearness_only.clear()
        for slab in SLABS:
            self._depth_only.clear()
            self._surfaces.use()
            draw(slab)

    def light(self, lens: Lens, uniforms: Uniforms, defines: tuple[str, ...], has_water: bool) -> None:
        """Light the G-buffer. Afterward the lit picture is in use, for anything to be blended over it."""
        surfaces = {
            "gbuffer_albedo": self._albedo,
            "gbuffer_normals": self._normals,
            "nearness": self.nearness,
        }
        uniforms = {**uniforms, **lens.uniforms(ALL_DEPTHS), **surfaces}
        if "HAS_SHAFTS" in defines:
            self._shafts.draw(uniforms, defines)
            uniforms["shafts"] = self._shafts.texture
        self._depth_only.use()
        self._full_screen("sorting.frag", uniforms, test=DEPTH_ALWAYS)
        self._lit.use()
        for kind, depth, test in _LIGHTING_PASSES[: 2 + has_water]:
            self._full_screen("lighting.frag", {**uniforms, "pass_depth": depth}, (kind, *defines), test)

    def paste(self, framebuffer: Any) -> None:
        gl, sources = self._gl, {"backdrop": self.colors, "nearness": self.nearness}
        if framebuffer.size == self.size:
            framebuffer.use()
            self._full_screen("paste.frag", sources)
            return
        if self._smoothed is None:
            texture = gl.texture(self.size, 4)
            texture.repeat_x = texture.repeat_y = False
            self._smoothed = gl.framebuffer(texture)
        self._smoothed.use()
        self._full_screen("paste.frag", sources)
        framebuffer.use()
        self._full_screen("resize.frag", {"backdrop": self._smoothed.color_attachments[0]})

    @functools.cached_property
    def _shafts(self) -> Shafts:
        return Shafts(self._gl, self.size)
