"""The kinds of shape, by the names that scenes and snapshots give them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from teem.errors import TeemError, unknown
from teem.habitat.shapes.decor import Decor
from teem.habitat.shapes.flat import Circle, Polygon
from teem.habitat.shapes.mesh import Mesh
from teem.habitat.shapes.prisms import Box, Cylinder, Extrusion
from teem.habitat.shapes.rounds import Capsule, Sphere
from teem.habitat.shapes.shape import Shape
from teem.habitat.shapes.tilemap import TileMap
from teem.settings import check_keys, text_keys

SHAPES: dict[str, type[Shape]] = {
    "box": Box,
    "sphere": Sphere,
    "cylinder": Cylinder,
    "capsule": Capsule,
    "extrusion": Extrusion,
    "mesh": Mesh,
    "decor": Decor,
    "circle": Circle,
    "polygon": Polygon,
    "tilemap": TileMap,
}


def shape_to_stored(shape: Shape) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Facts that JSON can hold, and the shape's own arrays."""
    return shape._to_stored()


def shape_from_stored(facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Shape:
    """Undo `shape_to_stored`. The shape keeps the arrays themselves, and makes them read-only."""
    try:
        if not isinstance(facts, Mapping) or not isinstance(arrays, Mapping):
            raise TeemError("it is not a pair of tables")
        kind, settings = facts.get("kind"), facts.get("settings")
        if not isinstance(kind, str) or kind not in SHAPES:
            raise TeemError(unknown("shape", kind, SHAPES))
        if not isinstance(settings, Mapping):
            raise TeemError("it has no settings")
        check_keys(text_keys(settings), SHAPES[kind]._settings_type.model_fields)
        return SHAPES[kind]._from_stored(text_keys(settings), facts, arrays)
    except TeemError as error:
        raise TeemError(f"a saved shape is damaged ({error}); save it again") from None
