"""Buildings as closed shells. They are drawn as they collide."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely

from teem.city_plan import Building
from teem.habitat.city.geometry import (
    FOOTING_M,
    HeightsAt,
    Spots,
    along,
    edges_of,
    halved,
    leftward,
    raised,
    shell,
)
from teem.habitat.shapes import Pieces
from teem.readers.polygons import triangulate_rings

_OVERHANG_M = 0.35
_PERCH_INSET_M = 0.1
# An edge is no edge where a neighbor's roof carries on, which is tested this far out and down.
_BRINK_M = 0.4
# A pitched roof's corners: the eaves counterclockwise from the start of a long side, and the ridge's ends.
_SLOPES = np.array([(0, 1, 5), (0, 5, 4), (2, 3, 4), (2, 4, 5), (1, 2, 5), (3, 0, 4), (2, 1, 0), (3, 2, 0)])
# Rings from the eaves up, as shares of the outline and of the roof's height.
_PROFILES = {
    "pyramidal": ((1, 0), (0, 1)),
    "dome": ((1, 0), (0.92, 0.38), (0.71, 0.71), (0.38, 0.92), (0, 1)),
}


class Shells:
    """Each building is an upright prism, with a pitched roof as a second shell on top of it."""

    def __init__(self, buildings: Sequence[Building], ground: HeightsAt) -> None:
        self.buildings = buildings
        self._outlines = shapely.orient_polygons(np.array([each.outline for each in buildings], object))
        rings, ring_owners = shapely.get_rings(self._outlines, return_index=True)
        self.starts, self.ends, self._rings = edges_of(rings)
        self.owners = ring_owners[self._rings]
        """The building of each wall. A wall has the open air on its right."""
        self.levels = ground(np.reshape([each.site for each in buildings], (-1, 2)))
        bases, tops, rises = np.reshape([(b.base, b.top, b.roof_height) for b in buildings], (-1, 3)).T
        self.roofs = np.array([each.roof for each in buildings], str)
        self.tops = self.levels + tops
        self.eaves = self.tops - rises * (self.roofs != "flat")
        lowest = self.levels.copy()
        np.minimum.at(lowest, self.owners, ground(self.starts))
        self.bottoms = np.where(bases > 0, self.levels + bases, lowest - FOOTING_M)

    def walls(self) -> np.ndarray:
        """The walls as (n, 4, 3) quadrilaterals, each beginning at the bottom of its start."""
        heights = np.column_stack([self.bottoms, self.eaves])[self.owners][:, (0, 0, 1, 1)]
        return raised(np.stack([self.starts, self.ends, self.ends, self.starts], axis=1), heights)

    @cached_property
    def ceilings(self) -> tuple[np.ndarray, np.ndarray]:
        """The triangles of the prisms' tops, and their buildings."""
        firsts = np.searchsorted(self.owners, np.arange(len(self.buildings) + 1))
        # Four left turns make a convex outline, which needs no general triangulation.
        inward = leftward(self.starts, self.ends)
        quads = firsts[:-1][np.diff(firsts) == 4, None] + np.arange(4)
        turns = (inward[quads] * (self.ends - self.starts)[np.roll(quads, -1, axis=1)]).sum(axis=-1)
        quads = quads[(turns > 0).all(axis=1)]
        faces = [halved(quads[..., None])[..., 0]]
        for index in np.setdiff1d(np.arange(len(self.buildings)), self.owners[quads[:, 0]]):
            rows = slice(*firsts[index : index + 2])
            rings = np.split(self.starts[rows], np.flatnonzero(np.diff(self._rings[rows])) + 1)
            faces.append(rows.start + triangulate_rings(rings))
        corners = np.concatenate(faces)
        owners = self.owners[corners[:, 0]]
        return raised(self.starts[corners], self.eaves[owners, None]), owners

    @cached_property
    def _ridged(self) -> tuple[np.ndarray, np.ndarray]:
        """The (n, 6, 3) corners of the gabled and hipped roofs, and their buildings."""
        owners = np.flatnonzero((self.roofs == "gabled") | (self.roofs == "hipped"))
        boxes = shapely.get_coordinates(shapely.oriented_envelope(self._outlines[owners])).reshape(-1, 5, 2)
        middles = (boxes[:, 0] + boxes[:, 2]) / 2
        halves = np.diff(boxes[:, :3], axis=1) / 2
        lengths = np.linalg.norm(halves, axis=-1)
        rows, longer = np.arange(len(owners)), lengths.argmax(axis=1)
        ahead = halves[rows, longer] / lengths[rows, longer, None]
        long, short = lengths.max(axis=1) + _OVERHANG_M, lengths.min(axis=1) + _OVERHANG_M
        ridge = np.where(self.roofs[owners] == "hipped", np.maximum(long - short, _OVERHANG_M), long)
        x = np.column_stack([-long, long, long, -long, -ridge, ridge])
        y = short[:, None] * (-1, -1, 1, 1, 0, 0)
        left = ahead[:, ::-1] * (-1, 1)
        places = middles[:, None] + x[..., None] * ahead[:, None] + y[..., None] * left[:, None]
        heights = np.column_stack([self.eaves, self.tops])[owners][:, (0, 0, 0, 0, 1, 1)]
        return raised(places, heights), owners

    @cached_property
    def pitches(self) -> tuple[np.ndarray, np.ndarray]:
        """The triangles of all roofs that aren't flat, and their buildings."""
        corners, owners = self._ridged
        parts = [(corners[:, _SLOPES].reshape(-1, 3, 3), owners.repeat(len(_SLOPES)))]
        for index in np.flatnonzero(np.isin(self.roofs, list(_PROFILES))).tolist():
            triangles = self._spire(index)
            parts.append((triangles, np.full(len(triangles), index)))
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    def pieces(self) -> Pieces:
        ceilings, owners = self.ceilings
        floors = raised(ceilings[:, ::-1, :2], self.bottoms[owners, None])
        return shell(np.concatenate([halved(self.walls()), ceilings, floors, self.pitches[0]]))

    def roof_edges(self, gap: float) -> tuple[np.ndarray, np.ndarray]:
        """Perches along the flat roofs, and for each a point that is in the open if it is at a brink."""
        walls = np.flatnonzero(self.roofs[self.owners] == "flat")
        starts, ends = self.starts[walls], self.ends[walls]
        places, edges = along(starts, ends, gap)
        inward, heights = leftward(starts, ends)[edges], self.tops[self.owners[walls[edges]]]
        perches = raised(places + _PERCH_INSET_M * inward, heights)
        return perches, raised(places - _BRINK_M * inward, heights - _BRINK_M)

    def pitched_spots(self, gap: float) -> list[Spots]:
        corners, _ = self._ridged
        eaves = corners[:, :4] + 0.02 * (corners[:, (4, 5, 5, 4)] - corners[:, :4])
        return [
            Spots("ridge", along(corners[:, 4], corners[:, 5], gap)[0]),
            Spots("roof", along(eaves[:, ::2].reshape(-1, 3), eaves[:, 1::2].reshape(-1, 3), gap)[0]),
        ]

    def _spire(self, index: int) -> np.ndarray:
        outline, (ceilings, owners) = self.starts[self.owners == index], self.ceilings
        middle, rise = shapely.get_coordinates(self._outlines[index].centroid), self.tops - self.eaves
        rings = np.array(
            [
                raised(middle + (outline - middle) * share, self.eaves[index] + height * rise[index])
                for share, height in _PROFILES[self.roofs[index]]
            ]
        )
        beside = np.roll(rings, -1, axis=1)
        bands = halved(np.stack([rings[:-2], beside[:-2], beside[1:-1], rings[1:-1]], axis=2))
        tip = np.stack([rings[-2], beside[-2], rings[-1]], axis=1)
        return np.concatenate([bands, tip, ceilings[owners == index, ::-1]])
