"""All the perches on some solids."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F64s, U16s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import part
from teem.engine.vectors import Vec
from teem.habitat.footholds.edges import along_edges, along_rods, has_a_drop
from teem.habitat.footholds.platforms import has_room_on_platform, on_platforms
from teem.habitat.footholds.probing import Probes
from teem.habitat.footholds.spots import Footholds
from teem.habitat.footholds.thinning import LEAST_GAP_M, Spacing
from teem.habitat.footholds.tops import on_flats, on_peaks
from teem.habitat.footholds.welding import offered_by, welded_mesh
from teem.habitat.perch_store import IDS_PER_FOUND_BATCH


class FoundPlaces(NamedTuple):
    places: F64s
    kinds: U16s
    """Indices into `KINDS`."""


@native
def find_perches(probes: Probes, is_side_view: bool) -> FoundPlaces:
    """The perches on the solids that offer some, for which all the solids and the ground leave room."""
    heap, offered = probes.heap, offered_by(probes)
    found = Footholds(heap)
    if is_side_view:
        on_platforms(found, offered, probes)
    else:
        mesh, flats = welded_mesh(heap, offered.corners, offered.encloses), Footholds(heap)
        along_rods(found, offered.rods)
        on_flats(found, flats, mesh, probes)
        along_edges(found, mesh, probes)
        for each in flats:
            found.append(each)
        on_peaks(found, mesh)
    # Where two are too near each other, the earlier stays.
    kept, kinds = Spacing(heap, LEAST_GAP_M, len(found)), heap.zeros(len(found), np.uint16)
    for feet, kind in found:
        if kept.count == IDS_PER_FOUND_BATCH or probes.effort > 1:
            break
        if not kept.is_crowded(feet) and still_suits(probes, feet, False, is_side_view):
            kinds[kept.count] = kind
            kept.add(feet)
    return FoundPlaces(part(kept.points, 0, 3 * kept.count), part(kinds, 0, kept.count))


@native
def still_suits(probes: Probes, feet: Vec, is_ledge: bool, is_side_view: bool) -> bool:
    """Whether a perch has room among these solids, and if it is a ledge, a drop beside it."""
    if is_side_view:
        return has_room_on_platform(feet, probes)
    return probes.has_room(feet) and (not is_ledge or has_a_drop(feet, probes))
