"""The glow around an animal that flashes, which shows from far beyond where its body does."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teem.render.drawables import Drawable
from teem.render.gl.point_sprites import PointSprites
from teem.render.gl.program import Uniforms
from teem.render.lens import ALL_DEPTHS, Lens

_CLIP = "flash"
_BODY_LENGTHS, _LEAST_PIXELS = 12.0, 7.0  # across


class Halos:
    def __init__(self, gl: Any, defines: tuple[str, ...]) -> None:
        self._gl = gl
        self._kept_behind = gl.ONE_MINUS_SRC_ALPHA if "IS_TRANSPARENT" in defines else gl.ONE
        self._sprites = PointSprites(gl, "halo", defines, "3f 1f 1f", ("offset", "side", "strength"))

    def draw(self, lens: Lens, drawables: Sequence[Drawable], uniforms: Uniforms) -> None:
        """Add their light to the picture."""
        gl = self._gl
        for drawable in drawables:
            if _CLIP in drawable.clip_names and len(rows := _halos_in_view(lens, drawable)):
                gl.enable_only(gl.BLEND | gl.PROGRAM_POINT_SIZE)
                gl.blend_func = gl.ONE, self._kept_behind
                self._sprites.draw(rows, rows[:, 3], {**uniforms, **lens.uniforms(ALL_DEPTHS)})
                gl.blend_func = gl.DEFAULT_BLENDING


def _halos_in_view(lens: Lens, drawable: Drawable) -> np.ndarray:
    """Rows of the offset from the eye, the width in pixels, and the strength."""
    poses, flash = drawable.poses, drawable.clip_names.index(_CLIP)
    strengths = (poses.clip == flash) * (1 - poses.blend) + (poses.blend_clip == flash) * poses.blend
    offsets = poses.position - lens.eye
    depths = offsets @ lens.axes[2]
    pixel_sizes = lens.pixel_angle * np.maximum(depths, ALL_DEPTHS.near)
    widths = np.maximum(_BODY_LENGTHS * drawable.body.length * poses.size, _LEAST_PIXELS * pixel_sizes)
    shows = (strengths > 0) & (depths > ALL_DEPTHS.near) & lens.sees_spheres(offsets, widths / 2)
    return np.column_stack([offsets, widths / pixel_sizes, strengths])[shows].astype(np.float32)
