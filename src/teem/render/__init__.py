"""Pictures and films of a world, drawn with OpenGL and no display."""

from teem.render.labels.labels import Labels
from teem.render.output.notebook import clip
from teem.render.output.recording import record
from teem.render.renderer import Renderer

__all__ = ["Labels", "Renderer", "clip", "record"]
