"""Pictures of a world, as arrays."""

from typing import Any, Self

import numpy as np

from teem.errors import TeemError
from teem.render.cast import Cast, Moment
from teem.render.context import open_context
from teem.render.director import Director
from teem.render.heap import trim_heap
from teem.render.lens import Lens
from teem.render.quality import DEFAULT_QUALITY, checked_quality
from teem.render.scenery import Scenery
from teem.render.stage import Stage
from teem.simulation.view import Camera
from teem.simulation.world import World

DEFAULT_SIZE = (1280, 720)
LEAST_SIDE = 16
MOST_SIDE = 8192
MOST_PIXELS = 7680 * 4320


def checked_size(size: Any) -> tuple[int, int]:
    try:
        width, height = size
    except (TypeError, ValueError):
        width = height = None
    if not isinstance(width, int | np.integer) or not isinstance(height, int | np.integer):
        raise TeemError(
            f"size: should be a width and a height in whole pixels, such as (1280, 720), not {size!r}"
        )
    width, height = int(width), int(height)
    if min(width, height) < LEAST_SIDE or max(width, height) > MOST_SIDE or width * height > MOST_PIXELS:
        raise TeemError(
            f"size: each side should be {LEAST_SIDE} to {MOST_SIDE} pixels, and the whole at most "
            f"{MOST_PIXELS:,} (7680 × 4320), not {width} × {height}"
        )
    return width, height


class Renderer:
    """Draws a world as it stands, with no display. Close it when done, or use it in a `with` block.

    Args:
        world: What to draw. It is never changed.
        size: The width and height in pixels.
        quality: "low", "medium" or "high".
    """

    def __init__(
        self, world: World, size: tuple[int, int] = DEFAULT_SIZE, *, quality: str = DEFAULT_QUALITY
    ) -> None:
        if not isinstance(world, World):
            raise TeemError(f"world: should be a World, such as teem.load('murmuration'), not {world!r}")
        self.world = world
        self.size = checked_size(size)
        effort = checked_quality(quality)
        self._has_drawn = False
        self._gl = open_context()
        try:
            scenery = Scenery(world.habitat, world.bounds, is_flat=world.dimensions == 2)
            self._director = Director(world, scenery, self.size)
            with self._gl:
                self._stage = Stage(self._gl, self.size, scenery, effort)
                self._resolved = self._gl.framebuffer(self._gl.renderbuffer(self.size))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def draw(self, camera: Camera | None = None) -> np.ndarray:
        """A (height, width, 3) uint8 sRGB picture, top row first.

        Without a `camera` it uses the world's, and without that it frames the animals by itself.
        """
        if self._gl is None:
            raise TeemError("this Renderer is closed; draw inside its `with` block, or make a new one")
        if camera is not None and not isinstance(camera, Camera):
            raise TeemError(
                f"camera: should be a Camera, such as Camera(position=…, target=…), not {camera!r}"
            )
        world, casts = self.world, self._casts()
        lens = Lens(camera or world.camera or self._director.follow(casts), self.size)
        picture = np.empty((self.size[1], self.size[0], 3), np.uint8)
        with self._gl:
            self._stage.draw(lens, Moment(casts, world.sky, world.time, world.observer, world.view_distance))
            self._gl.copy_framebuffer(self._resolved, self._stage.framebuffer)
            self._resolved.read_into(picture, components=3)
        if not self._has_drawn:
            self._has_drawn = True
            trim_heap()
        return picture

    def follow(self) -> Camera:
        """The camera that `draw()` would use now. Call it for skipped frames, to keep the camera's path."""
        return self.world.camera or self._director.follow(self._casts())

    def close(self) -> None:
        if self._gl is not None:
            self._gl.release()  # which frees all that was uploaded
            self._gl = None
            trim_heap()

    def _casts(self) -> list[Cast]:
        return [
            Cast(group.species.body, group.poses(), group.clip_names)
            for group in self.world.groups.values()
            if len(group)
        ]
