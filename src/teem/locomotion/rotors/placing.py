"""Where helicopters start: on pads if there are enough, and always apart."""

from collections.abc import Collection

import numpy as np

from teem.engine.runtime.table import Table
from teem.habitat.space import Space
from teem.habitat.state import HabitatState
from teem.locomotion.placing import Needs, Placing
from teem.locomotion.rotors.airspace import OVER_A_PAD, Airspace
from teem.settings import SettingError

MOST_HELICOPTERS = 1000


class PadPlacing(Placing):
    needs_pads = True

    def __init__(self, habitat: HabitatState, space: Space, needs: Needs, gap: float) -> None:
        super().__init__(habitat, space, needs)
        self._gap = gap

    def roomy_seats(self, feet: np.ndarray, count: int, tables: Collection[Table]) -> np.ndarray:
        """The first `count` pads with room for the group's largest helicopter."""
        airspace, radius = Airspace(tables), self.radius
        over = feet + np.array([0, 0, OVER_A_PAD * radius])
        rows: list[int] = []
        for row in np.flatnonzero(np.isinf(self.habitat.nearest(over, radius).distance)).tolist():
            if len(rows) < count and airspace.has_room(feet[row], feet[rows], radius, 0.0):
                rows.append(row)
        return np.array(rows, np.intp)

    def finish(
        self, columns: dict[str, np.ndarray], group: Table, others: Collection[Table], may_shift: bool
    ) -> None:
        """Newcomers stand or hover. Those that teem has placed in another's way are moved up."""
        places, radii = columns["position"], self.needs.usual_radius * columns["size"]
        if self.space.is_flat:
            raise SettingError("helicopters need a world of 3 dimensions", ("routine",))
        if len(group) + len(places) > MOST_HELICOPTERS:
            raise SettingError(
                f"a group holds at most {MOST_HELICOPTERS:,} helicopters; add fewer", ("count",)
            )
        if may_shift:
            self._lift_apart(places, float(radii.max(initial=0)), Airspace([group, *others]))
        # Level, with the rotors where they are parked.
        columns["posture"][:, 2:5] = 0
        columns |= {"velocity": np.zeros_like(places), "aim": places, "rotor_radius": radii}

    def _lift_apart(self, places: np.ndarray, radius: float, airspace: Airspace) -> None:
        for row, place in enumerate(places):
            lift = 0.0
            while not airspace.has_room(place + np.array([0, 0, lift]), places[:row], radius, self._gap):
                lift += radius
                if place[2] + lift + radius > self.space.box.heights[1]:
                    raise SettingError("there is no room to keep so many apart; widen the radius", ("count",))
            place[2] += lift
