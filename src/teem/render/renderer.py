"""Pictures of a world, as arrays."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from teem.errors import TeemError
from teem.render.camera.animal_finder import Drawables, drawables_of
from teem.render.camera.controller import CameraController
from teem.render.gl.context import close_context, current, open_context_aside
from teem.render.labels.labels import Labels
from teem.render.lens import Lens
from teem.render.memory import release_freed_memory
from teem.render.motion import motions_of
from teem.render.overlays.credit import Credit
from teem.render.overlays.marks import Overlays, checked_overlays
from teem.render.pipeline.compositor import Compositor
from teem.render.quality import DEFAULT_QUALITY, checked_quality
from teem.render.scenery import Scenery
from teem.render.shutter import Shutter, animals_streak, scenery_streak
from teem.simulation.view import AnyCamera, Camera, checked_camera
from teem.simulation.world import World
from teem.typos import checks_keywords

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


def checked_transparent(transparent: Any) -> bool:
    if not isinstance(transparent, bool | np.bool_):
        raise TeemError(f"transparent: should be True or False, not {transparent!r}")
    return bool(transparent)


class Renderer:
    """Draws a world as it stands, with no display. Close it when done, or use it in a `with` block.

    Args:
        world: What to draw. It is never changed.
        size: The width and height in pixels.
        quality: "low", "medium" or "high".
        camera: In place of the world's.
        overlays: Names, such as "path" and "labels".
        credit: A line of small text for the bottom right corner. By default, that of a real city's data.
        transparent: Draw only the animals, with straight alpha. The habitat hides them, and doesn't show.
        shutter: The shutter angle for motion blur, from 0 to 360 degrees, centered on the frame.
        fps: The frames a second of which `shutter` is a share.
    """

    @checks_keywords
    def __init__(
        self,
        world: World,
        size: tuple[int, int] = DEFAULT_SIZE,
        *,
        quality: str = DEFAULT_QUALITY,
        camera: AnyCamera | None = None,
        overlays: Iterable[str] = (),
        credit: str | None = None,
        transparent: bool = False,
        shutter: float = 0,
        fps: float = 30,
    ) -> None:
        if not isinstance(world, World):
            raise TeemError(f"world: should be a World, such as teem.load('murmuration'), not {world!r}")
        self.world = world
        self.size = checked_size(size)
        effort = checked_quality(quality)
        self._quality = effort.transparent() if checked_transparent(transparent) else effort
        self._shutter = Shutter(shutter=shutter, fps=fps)
        self._camera = checked_camera(camera)
        self._overlays = Overlays(world, checked_overlays(overlays))
        caption = None if credit is None else Credit(credit, self.size)
        self._has_drawn = False
        self._gl = open_context_aside()
        try:
            scenery = Scenery(world)
            self._controller = CameraController(world, scenery, self.size)
            with current(self._gl):
                self._compositor = Compositor(self._gl, self.size, scenery, self._quality)
            self._compositor.credit = caption or self._compositor.credit
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @checks_keywords
    def draw(self, camera: AnyCamera | None = None) -> np.ndarray:
        """A (height, width, 3) uint8 sRGB picture, top row first. A transparent one has 4 channels.

        Without a `camera` it uses its own, then the world's, and else frames the animals by itself.
        """
        if self._gl is None:
            raise TeemError("this Renderer is closed; draw inside its `with` block, or make a new one")
        drawables = drawables_of(self.world)
        shot = self._aim(checked_camera(camera), drawables)
        blur = self._subframes(shot, drawables) if self._shutter.seconds else ((), 1.0)
        with current(self._gl):
            followed = self._controller.followed
            self._compositor.paint(self.world, shot, drawables, self._overlays, followed, *blur)
            picture = self._compositor.read()
        if not self._has_drawn:
            self._has_drawn = True
            release_freed_memory()
        return picture

    def labels(self) -> Labels:
        """The masks, boxes and camera matrices of the picture that `draw` last gave."""
        if self._gl is None or not self._has_drawn:
            raise TeemError("there is no picture to label; call draw() first, before the Renderer is closed")
        with current(self._gl):
            return self._compositor.labels()

    def follow(self) -> Camera:
        """Where `draw()` would look from now. Call it for skipped frames, to keep the camera's path."""
        return self._aim(None, drawables_of(self.world))

    def close(self) -> None:
        if self._gl is not None:
            close_context(self._gl)
            self._gl = None
            release_freed_memory()

    def _subframes(
        self, shot: Camera, drawables: Drawables
    ) -> tuple[Iterable[tuple[Camera, Drawables]], float]:
        """All but the frame's own, and the share of the picture that each has."""
        motions, seconds = motions_of(self.world, drawables), self._shutter.seconds
        opening, closing = (self._controller.moved(shot, share * seconds) for share in (-0.5, 0.5))
        lenses = Lens(opening, self.size), Lens(closing, self.size)
        pixels = animals_streak(motions.values(), lenses, seconds)
        if not self._quality.is_transparent:
            pixels = max(pixels, scenery_streak(shot, lenses))
        moments = self._shutter.moments(pixels, self._quality.most_subframes)
        subframes = (
            (self._controller.moved(shot, moment), {key: each.after(moment) for key, each in motions.items()})
            for moment in moments
        )
        return subframes, 1 / (len(moments) + 1)

    def _aim(self, camera: AnyCamera | None, drawables: Drawables) -> Camera:
        shot = self._controller.aim(camera or self._camera or self.world.camera, drawables)
        self._overlays.note(drawables, shot)
        return shot
