"""Starting animals on perches."""

import difflib
import warnings

import numpy as np

from teem.errors import TeemWarning, unknown
from teem.habitat.perches import PerchTable
from teem.habitat.space import Space
from teem.locomotion.clips import IDLE
from teem.locomotion.placing import Placing
from teem.routines.base import CEILING, GROUND, REST
from teem.settings import SettingError
from teem.simulation.groups.state import GroupState
from teem.simulation.spawning.placement import Seating
from teem.simulation.spawning.seat_finder import Seats
from teem.species.body import foot_depth_of, hanging_depth_of
from teem.species.species import Species

_BUILT_IN_KINDS = {
    *("perch", "ground", "tree", "bush", "flower", "rock", "ledge", "ridge", "rail", "top", "plaza", "roof"),
    *("bench", "trash_can", "transformer", "pole", "wire", "street_lamp", "news_rack", "stop_sign"),
    *("fence", "hedge", "wall", "mailbox", "helipad", "bridge", CEILING),
}


def warn_of_misspelled_kinds(perches: PerchTable, species: Species) -> None:
    """A kind may be added later, so only one that is close to a known one is suspect."""
    for kind in sorted(set(species.routine.kinds_named()) - _BUILT_IN_KINDS):
        known = _BUILT_IN_KINDS | set(perches.kind_names)
        if kind not in known:
            for near in difflib.get_close_matches(kind, sorted(known), n=1, cutoff=0.8):
                warnings.warn(
                    f"routine: no perch is of the kind {kind!r}; did you mean {near!r}?",
                    TeemWarning,
                    stacklevel=4,
                )


def check_seating(seating: Seating, group: GroupState, placing: Placing) -> None:
    for cohort in group.cohorts:
        species = cohort.species
        if REST not in species.routine.state_names or "perch" not in group.table:
            cure = 'give it routine = "perching", or ' * group.medium.has_perchers
            raise SettingError(f"a {species.name} never sits; {cure}leave this out", ("seated",))
    routine, known = group.species.routine, placing.habitat.perches.kind_names
    for kind in seating.kinds or ():
        if placing.needs_pads and not routine.liking(kind):
            pads = " or ".join(map(repr, routine.kinds_named()))
            cure = f"use that, or add {kind!r} to routine.kinds"
            raise SettingError(f"a {group.species.name} stands only on {pads}; {cure}", ("seated",))
        if kind not in (*known, GROUND, CEILING):
            raise SettingError(unknown("kind of perch", kind, known), ("seated",))


def seat(
    group: GroupState, columns: dict[str, np.ndarray], seats: Seats, space: Space, perches: PerchTable
) -> None:
    """Change the columns of newcomers that have these seats, and reserve their perches."""
    bodies = [cohort.scaled.body for cohort in group.cohorts]
    depths = np.array([(foot_depth_of(body), -hanging_depth_of(body)) for body in bodies])
    depths = depths[columns["cohort"], seats.hangs.astype(np.intp)] * columns["stature"]
    columns["position"] += np.outer(depths, space.up)
    angles = np.pi * group.traits.variation("heading", columns["id"])
    if space.is_side_view:
        columns["posture"][:, :2] = np.outer(np.where(angles < 0, -1, 1), (1, 0))
    else:
        columns["posture"][:, :2] = np.column_stack([np.cos(angles), np.sin(angles)])
    columns["posture"][:, 2] = np.where(seats.hangs, -1, 0)
    once = {"state": group.rest, "act": IDLE, "has_target": 1, "is_tucked": 1, "velocity": 0}
    columns |= {name: np.array(value) for name, value in once.items()}
    columns |= {"perch": seats.perches, "hangs": seats.hangs}
    columns |= {"target": columns["position"], "seat": columns["position"]}
    perches.assign(seats.perches, columns["id"])
