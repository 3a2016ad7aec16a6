"""The mean of several pictures, in linear light."""

from typing import Any

from teem.render.gl.full_screen import FullScreenPass
from teem.render.gl.targets import plain_texture


class Exposure:
    def __init__(self, gl: Any, size: tuple[int, int]) -> None:
        # Each pass reads one and writes the other, since not every driver blends 32-bit floats.
        self._sum, self._spare = (gl.framebuffer(plain_texture(gl, size, 4, "f4")) for _ in range(2))
        self._full_screen = FullScreenPass(gl).draw

    def clear(self) -> None:
        self._sum.use()
        self._sum.clear()

    def add(self, picture: Any, weight: float) -> None:
        """`picture` is an sRGB texture with premultiplied alpha."""
        self._spare.use()
        sources = {"shade": self._sum.color_attachments[0], "backdrop": picture}
        self._full_screen("exposure.frag", {**sources, "weight": weight})
        self._sum, self._spare = self._spare, self._sum

    def develop(self, framebuffer: Any) -> None:
        framebuffer.use()
        self._full_screen("exposure.frag", {"shade": self._sum.color_attachments[0]}, ("IS_DEVELOPING",))
