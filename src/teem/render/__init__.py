"""Pictures and films of a world, drawn with OpenGL and no display."""

from teem.render.labels import Labels
from teem.render.notebook import clip
from teem.render.recording import record
from teem.render.renderer import Renderer

__all__ = ["Labels", "Renderer", "clip", "record"]
