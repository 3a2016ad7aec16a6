"""The perches of shapes that come, move and go. They are looked for only once somebody needs perches."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teem.engine.bvh import Bvh
from teem.habitat.perches import Perches
from teem.habitat.shapes import Shape, rotation_matrix
from teem.habitat.solids import Solid, Solids, tree_of
from teem.habitat.tiled_terrain import Tile


class FoundPerches:
    """What is found depends on the shapes as they were added, never on the moment of looking."""

    def __init__(self, perches: Perches, solids: Solids) -> None:
        self._perches, self._solids = perches, solids
        self.props: dict[int, tuple[int, Any]] = {}
        """By serial: the first id, and the prop's rotation when it was added."""
        self._local: dict[int, np.ndarray] = {}

    def add_prop(self, serial: int, rotation: Any, first: int | None = None) -> None:
        if self._shape(serial).settings.perches:
            find = functools.partial(self._on_prop, serial, rotation)
            self.props[serial] = self._perches.promise(find, first), rotation

    def move_prop(self, serial: int) -> None:
        if len(self._local.get(serial, ())):
            self._perches.move(self.props[serial][0], self._placed(serial))

    def remove_prop(self, serial: int) -> None:
        if serial in self.props:
            self._perches.remove(self.props.pop(serial)[0])
            self._local.pop(serial, None)

    def add_tile(self, tile: Tile, first: int | None = None) -> list[int]:
        """The first id of the batch on its shapes, if it has any."""
        solids = [self._solids.by_serial[serial] for serial in tile.solids]
        if not offering(solids):
            return []
        return [self._perches.promise(functools.partial(perches_among, solids, tile.height), first)]

    def _shape(self, serial: int) -> Shape:
        shape = self._solids.by_serial[serial]
        assert isinstance(shape, Shape)
        return shape

    def _on_prop(self, serial: int, rotation: Any) -> tuple[np.ndarray, np.ndarray]:
        places, kinds = perches_among([self._shape(serial).moved(at=(0, 0, 0), rotation=rotation)], None)
        self._local[serial] = places @ rotation_matrix(rotation)
        return self._placed(serial), kinds

    def _placed(self, serial: int) -> np.ndarray:
        shape = self._shape(serial)
        return self._local[serial] @ rotation_matrix(shape.rotation).T + shape.at


def offering(solids: Sequence[Solid]) -> list[Shape]:
    return [solid for solid in solids if isinstance(solid, Shape) and solid.settings.perches]


def perches_among(
    solids: Sequence[Solid], ground: Callable[[np.ndarray], np.ndarray] | None
) -> tuple[np.ndarray, np.ndarray]:
    """The places and kinds on the shapes that offer perches, for which all the solids leave room."""
    # Imported here, so that the cache of compiled rules doesn't depend on it.
    from teem.habitat.footholds import find_perches

    bvh = Bvh()
    for serial, solid in enumerate(solids):
        frame = (np.array(solid.at), rotation_matrix(solid.rotation)) if isinstance(solid, Shape) else ()
        bvh.put(serial, tree_of(solid), *frame)
    return find_perches(offering(solids), bvh, ground)
