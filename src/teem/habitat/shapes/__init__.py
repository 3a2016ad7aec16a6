"""Solid shapes as immutable data: what to collide with, and what to draw."""

from teem.habitat.shapes.catalog import SHAPES, shape_from_stored, shape_to_stored
from teem.habitat.shapes.decor import Decor
from teem.habitat.shapes.flat import Circle, Polygon
from teem.habitat.shapes.mesh import Mesh
from teem.habitat.shapes.pieces import Pieces, tessellate
from teem.habitat.shapes.prisms import Box, Cylinder, Extrusion
from teem.habitat.shapes.rotation import rotation_matrix
from teem.habitat.shapes.rounds import Capsule, Sphere
from teem.habitat.shapes.shape import Shape, local_pieces, settings_of
from teem.habitat.shapes.surface import Surface
from teem.habitat.shapes.tilemap import TileMap

__all__ = [
    "SHAPES",
    "Box",
    "Capsule",
    "Circle",
    "Cylinder",
    "Decor",
    "Extrusion",
    "Mesh",
    "Pieces",
    "Polygon",
    "Shape",
    "Sphere",
    "Surface",
    "TileMap",
    "local_pieces",
    "rotation_matrix",
    "settings_of",
    "shape_from_stored",
    "shape_to_stored",
    "tessellate",
]
