"""The perches of shapes that come, move and go. They are looked for only once somebody needs perches."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from teem.engine.spatial.bvh import Bvh, Tree
from teem.habitat.perches import LEAST_GAP_M, PerchTable
from teem.habitat.poses import Pose
from teem.habitat.queries import nearest
from teem.habitat.shapes import Shape, rotation_matrix, settings_of
from teem.habitat.solids import Solid, Solids, tree_of
from teem.habitat.tiled_terrain import Tile

View = Literal["top", "side"] | None
"""How a 2D world is seen, or None in 3D."""
UP: dict[View, tuple[float, float, float]] = {None: (0, 0, 1), "side": (0, 1, 0), "top": (0, 0, 0)}

# A prop that has tipped this far has other tops and ledges than it had.
_TIPPED = math.radians(20)


class FoundPerches:
    """Finds shapes' perches, which depend on the poses that shapes have had, not on when they are found."""

    def __init__(self, perches: PerchTable, solids: Solids, view: View) -> None:
        self._perches, self._solids, self._view = perches, solids, view
        self.props: dict[int, tuple[int, Any]] = {}
        """For each movable solid's serial, its first perch id and its rotation when its perches were found.
        """
        self._local: dict[int, np.ndarray] = {}

    def add_prop(self, serial: int, rotation: Any, first: int | None = None) -> None:
        if with_perches([self._shape(serial)], self._view):
            find = functools.partial(self._on_prop, serial, rotation)
            self.props[serial] = self._perches.add_deferred(find, first), rotation

    def is_tipped(self, serial: int) -> bool:
        if serial not in self.props or self._view == "top":
            return False
        rotations = self.props[serial][1], self._shape(serial).rotation
        then, now = (UP[self._view] @ rotation_matrix(rotation) for rotation in rotations)
        return bool(then @ now < math.cos(_TIPPED))

    def move_prop(self, serial: int, pose: Pose) -> None:
        if len(self._local.get(serial, ())):
            self._perches.move(self.props[serial][0], self._placed(serial, pose))

    def remove_prop(self, serial: int) -> None:
        if serial in self.props:
            self._perches.remove(self.props.pop(serial)[0])
            self._local.pop(serial, None)

    def add_tile(self, tile: Tile, first: int | None = None) -> list[int]:
        """Add the perches on a tile's shapes. Returns a list of their batch's first id, if there is one."""
        solids = [self._solids.by_serial[serial] for serial in tile.solids]
        if not with_perches(solids):
            return []
        return [self._perches.add_deferred(functools.partial(perches_among, solids, tile.height), first)]

    def remove_near(self, places: np.ndarray, box: np.ndarray | None = None) -> None:
        """Remove the found perches beside the user's own `places`, or beside those that are in `box`."""
        perches = self._perches
        places = places if box is None else places[_is_near(box, places)]
        if not (len(places) and perches.found):
            return
        ids, feet, own = perches.ids, perches.positions, Bvh()
        rows = np.flatnonzero(_is_near(np.array([places.min(axis=0), places.max(axis=0)]), feet))
        firsts = np.array(sorted([*perches.found, *perches.first_ids()]))
        rows = rows[
            np.isin(firsts[np.searchsorted(firsts, ids[rows], side="right") - 1], list(perches.found))
        ]
        if len(rows):
            own.put(0, Tree(places[:, None].repeat(3, axis=1), np.zeros(len(places)), np.zeros(len(places))))
            perches.remove_each(
                ids[rows[np.isfinite(nearest(own.current(), feet[rows], LEAST_GAP_M).distance)]]
            )

    def _shape(self, serial: int) -> Shape:
        shape = self._solids.by_serial[serial]
        assert isinstance(shape, Shape)
        return shape

    def _on_prop(self, serial: int, rotation: Any) -> tuple[np.ndarray, np.ndarray]:
        shape = self._shape(serial)
        # In 2D, what counts is where the plane cuts it.
        at = (0, 0, shape.at[2] * bool(self._view))
        places, kinds = perches_among([shape.moved(at=at, rotation=rotation)], None, self._view)
        self._local[serial] = (places - at) @ rotation_matrix(rotation)
        return self._placed(serial, Pose.of(shape)), kinds

    def _placed(self, serial: int, pose: Pose) -> np.ndarray:
        return pose.placed(self._local[serial]) * (1, 1, not self._view)


def _is_near(box: np.ndarray, points: np.ndarray) -> np.ndarray:
    return ((points > box[0] - LEAST_GAP_M) & (points < box[1] + LEAST_GAP_M)).all(axis=1)


def with_perches(solids: Sequence[Solid], view: View = None) -> list[Shape]:
    usual = (True, None) if view == "side" else (True,)
    return [solid for solid in solids if isinstance(solid, Shape) and settings_of(solid).perches in usual]


def perches_among(
    solids: Sequence[Solid], ground: Callable[[np.ndarray], np.ndarray] | None, view: View = None
) -> tuple[np.ndarray, np.ndarray]:
    """The places and kinds on the shapes that offer perches, for which all the solids leave room."""
    # These are imported here, so that the cache of compiled rules doesn't depend on them.
    from teem.habitat.footholds import find_perches
    from teem.habitat.footholds.platforms import find_platform_perches

    if view == "top":
        return np.empty((0, 3)), np.empty(0, str)
    bvh = Bvh()
    for serial, solid in enumerate(solids):
        bvh.put(serial, tree_of(solid), *Pose.of(solid) if isinstance(solid, Shape) else ())
    if view == "side":
        return find_platform_perches(with_perches(solids, view), bvh)
    return find_perches(with_perches(solids), bvh, ground)
