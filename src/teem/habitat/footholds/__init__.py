"""Finding where a bird can stand on any shapes: ledges, ridges, rails, tops and open floors."""

from collections.abc import Callable, Sequence

import numpy as np

from teem.engine.spatial.bvh import Bvh
from teem.habitat.footholds.edges import along_edges, along_rods
from teem.habitat.footholds.probing import Probes
from teem.habitat.footholds.thinning import spaced
from teem.habitat.footholds.tops import on_flats, on_peaks
from teem.habitat.footholds.welding import KINDS, Spots, joined, welded
from teem.habitat.perches import LEAST_GAP_M
from teem.habitat.shapes import Pieces, Shape, local_pieces
from teem.habitat.shapes.shape import placed_pieces


def find_perches(
    shapes: Sequence[Shape], solids: Bvh, ground: Callable[[np.ndarray], np.ndarray] | None
) -> tuple[np.ndarray, np.ndarray]:
    """The places and kinds of the perches on `shapes` for which `solids` and the ground leave room."""
    pieces = Pieces(*map(np.concatenate, zip(*map(placed_pieces, shapes), strict=True)))
    is_hollow = np.repeat(
        [shape.hollow for shape in shapes], [len(local_pieces(shape).radii) for shape in shapes]
    )
    is_plain = pieces.radii == 0
    probes = Probes(solids, ground, pieces.corners[is_plain & ~is_hollow])
    # Where two are too near each other, the earlier stays.
    found: list[Spots] = [along_rods(pieces.corners[~is_plain], pieces.radii[~is_plain])]
    if is_plain.any():
        mesh = welded(pieces.corners[is_plain], pieces.encloses[is_plain])
        posts, plazas, tops = on_flats(mesh, probes)
        found += [posts, along_edges(mesh, probes), plazas, tops, on_peaks(mesh)]
    spots = joined(found)
    spots = spots.where(probes.has_room(spots.feet))
    spots = spots.where(spaced(spots.feet, LEAST_GAP_M))
    return spots.feet, np.array(KINDS)[spots.kinds]
