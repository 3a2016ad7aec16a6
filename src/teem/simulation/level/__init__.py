"""A host's own level, which comes in while the game runs.

Each function copies the arrays that it is given, and changes nothing if it refuses or memory runs out.
"""

from teem.simulation.level.chunks import add_chunk, expect_chunks, remove_chunk
from teem.simulation.level.perches import add_perches, remove_perches
from teem.simulation.level.shapes import (
    add_box,
    add_capsule,
    add_outline,
    add_plants,
    add_tile_grid,
    add_triangles,
)
from teem.simulation.level.solids import SolidOptions, move_solid, remove_solid
from teem.simulation.level.spaces import set_bounds, set_lakes, set_sea

__all__ = [
    "SolidOptions",
    "add_box",
    "add_capsule",
    "add_chunk",
    "add_outline",
    "add_perches",
    "add_plants",
    "add_tile_grid",
    "add_triangles",
    "expect_chunks",
    "move_solid",
    "remove_chunk",
    "remove_perches",
    "remove_solid",
    "set_bounds",
    "set_lakes",
    "set_sea",
]
