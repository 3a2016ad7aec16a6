"""Perches on shapes aren't stored, but found again, and version 1 numbered and placed them differently."""

import numpy as np

from teem.habitat.perch_search import NO_PERCH
from teem.habitat.perch_store import IDS_PER_FOUND_BATCH
from teem.habitat.state import HabitatState
from teem.simulation.groups.state import GroupState

_SAME_PLACE_M = 0.05


def rematch_perches(group: GroupState, habitat: HabitatState) -> None:
    """Give each animal that holds a found perch the one at its seat, which is added if there is none.

    An added perch wouldn't go along with a solid that moves, so there the animal takes off instead.
    """
    table, perches = group.table, habitat.perches
    if "perch" not in table or (table["perch"] == NO_PERCH).all():
        return
    perches.index()  # which finds those that were put off
    for first in [batch.first for batch in perches.batches if batch.is_found]:
        held = table["perch"]
        rows = np.flatnonzero((held >= first) & (held < first + IDS_PER_FOUND_BATCH))
        feet = table["target"][rows] - group.seat_offsets(rows, np.full(len(rows), NO_PERCH))
        held[rows] = perches.reserve_nearest(table["id"][rows], feet, _SAME_PLACE_M, None)
        is_lost = held[rows] == NO_PERCH
        if not is_lost.any():
            continue
        if first in (prop[0] for prop in habitat.found.props.values()):
            held[rows[is_lost]] = gone = first + IDS_PER_FOUND_BATCH - 1
            perches.note_changed(gone, 1)
            continue
        feet, places = feet[is_lost], perches.positions
        nearest = [np.linalg.norm(places - each, axis=1).argmin() for each in feet] if len(places) else None
        kinds = "perch" if nearest is None else perches.listed_kinds[nearest]
        held[rows[is_lost]] = perches.add(feet, kinds) + np.arange(len(feet))
        habitat.found.remove_near(feet)
