"""Sunlit dust indoors, worked out in a small picture of its own."""

from typing import Any

from teem.render.gl.full_screen import FullScreenPass
from teem.render.gl.program import Uniforms
from teem.render.gl.targets import plain_texture

_SHRINKING = 3  # along a side of the backdrop


class Shafts:
    """Neighboring pixels try different places along their rays, and a second pass pools what they found."""

    def __init__(self, gl: Any, backdrop_size: tuple[int, int]) -> None:
        width, height = (-(-side // _SHRINKING) for side in backdrop_size)
        self._full_screen = FullScreenPass(gl)
        self._samples = gl.framebuffer(plain_texture(gl, (width, height), 2, "f4"))
        self.texture = gl.texture((width, height), 1)
        """The share of the sunlight that each pixel gains, times 4."""
        self.texture.repeat_x = self.texture.repeat_y = False
        self._pooled = gl.framebuffer(self.texture)

    def draw(self, uniforms: Uniforms, defines: tuple[str, ...]) -> None:
        self._samples.use()
        self._full_screen.draw("shafts.frag", uniforms, defines)
        self._pooled.use()
        self._full_screen.draw("shafts_pooled.frag", {"shafts": self._samples.color_attachments[0]}, defines)
