"""A 2D world in a pygame game: in pixels, with Y down, behind a scrolling camera."""

import importlib.util

from teem.errors import TeemError

if importlib.util.find_spec("pygame") is None:
    raise TeemError("teem.adapters.pygame needs pygame; install it with `pip install pygame-ce`")

from teem.adapters.pygame.world import PixelWorld
from teem.adapters.pygame.wrappers import PixelEvent, PixelGroup, PixelHandle

__all__ = ["PixelEvent", "PixelGroup", "PixelHandle", "PixelWorld"]
