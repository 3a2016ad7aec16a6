"""Bodies as flat pictures, for 2D. Nothing here needs OpenGL."""

from teem.sprites.catalog import sprite_sheet, sprites_of
from teem.sprites.facing import Facing
from teem.sprites.frames import Sprites

__all__ = ["Facing", "Sprites", "sprite_sheet", "sprites_of"]
