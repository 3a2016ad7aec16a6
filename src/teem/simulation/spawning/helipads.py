"""Where helicopters start: on pads if there are enough, and always apart."""

from typing import TYPE_CHECKING

import numpy as np

from teem.routines.airspace import Airspace
from teem.routines.shuttling import Shuttling
from teem.routines.tower import OVER_A_PAD
from teem.settings import SettingError
from teem.simulation.herd import Herd

if TYPE_CHECKING:
    from teem.simulation.core import Core

MOST_HELICOPTERS = 1000


def flies_by_rotor(herd: Herd) -> bool:
    return isinstance(herd.species.routine, Shuttling)


def roomy_pads(core: "Core", herd: Herd, pads: np.ndarray, count: int) -> np.ndarray:
    """The rows of the first `count` pads with room for the group's largest helicopter."""
    airspace = Airspace(each.table for each in {*core.herds.values(), herd})
    radius = herd.scaled.radius * float(herd.mix.sizes.max()) * (1 + herd.species.body.size_spread)
    is_open = np.isinf(core.habitat.nearest(pads + np.array([0, 0, OVER_A_PAD * radius]), radius).distance)
    rows: list[int] = []
    for row in np.flatnonzero(is_open).tolist():
        if len(rows) < count and airspace.has_room(pads[row], pads[rows], radius, 0.0):
            rows.append(row)
    return np.array(rows, np.intp)


def prepare(core: "Core", herd: Herd, columns: dict[str, np.ndarray], *, may_shift: bool) -> None:
    """Newcomers stand or hover. Those that teem has placed in another's way are moved up."""
    routine, places = herd.scaled.routine, columns["position"]
    assert isinstance(routine, Shuttling)
    if core.space.is_flat:
        raise SettingError("helicopters need a world of 3 dimensions", ("routine",))
    if len(herd.table) + len(places) > MOST_HELICOPTERS:
        raise SettingError(f"a group holds at most {MOST_HELICOPTERS:,} helicopters; add fewer", ("count",))
    radii = herd.scaled.radius * columns["size"]
    airspace = Airspace(each.table for each in {*core.herds.values(), herd})
    radius = float(radii.max(initial=0))
    if may_shift:
        for row, place in enumerate(places):
            lift = 0.0
            while not airspace.has_room(place + np.array([0, 0, lift]), places[:row], radius, routine.gap):
                lift += radius
                if place[2] + lift + radius > core.space.box.heights[1]:
                    raise SettingError("there is no room to keep so many apart; widen the radius", ("count",))
            place[2] += lift
    # Level, with the rotors where they are parked.
    columns["posture"][:, 2:5] = 0
    columns |= {"velocity": np.zeros_like(places), "aim": places, "rotor_radius": radii}
