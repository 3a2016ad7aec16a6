"""Framebuffers and textures to draw into."""

from typing import Any

from teem.errors import TeemError


def largest_side(gl: Any) -> int:
    """The most pixels along a side of a framebuffer that the driver allows."""
    return min(gl.info["GL_MAX_RENDERBUFFER_SIZE"], *gl.info["GL_MAX_VIEWPORT_DIMS"])


def picture_framebuffer(gl: Any, size: tuple[int, int], samples: int, dtype: str) -> Any:
    """Color and depth for the whole picture, multisampled as far as the driver allows."""
    if max(size) > (largest := largest_side(gl)):
        raise TeemError(f"size: this graphics driver draws at most {largest} pixels a side, not {max(size)}")
    samples = min(samples, gl.max_samples)
    return gl.framebuffer(
        gl.renderbuffer(size, samples=samples, dtype=dtype), gl.depth_renderbuffer(size, samples=samples)
    )


def plain_texture(gl: Any, size: tuple[int, int], channels: int = 4, dtype: str = "f1") -> Any:
    """An unfiltered texture, for one pass to fill and the next to read pixel by pixel."""
    texture = gl.texture(size, channels, dtype=dtype)
    texture.filter = (gl.NEAREST, gl.NEAREST)
    texture.repeat_x = texture.repeat_y = False
    return texture
