"""Each behavior's weight in each state, as a group blends from mode to mode."""

import numpy as np

from teem.behaviors.anchor import Place
from teem.routines.base import REST
from teem.settings import Settings, setting
from teem.species.species import CLUSTER_MODE, USUAL_MODE, Species


class Switch(Settings):
    """A change of mode."""

    mode: str = USUAL_MODE
    start: float = setting(0.0, unit="s")
    blend: float = setting(0.0, unit="s", ge=0, le=1e6)
    before: dict[str, float] = setting({}, "The weights at the start.")
    around: Place | None = None


class Modes:
    """The weights of one species. In a mode that it lacks, as one in a mix may, it has its own weights."""

    def __init__(
        self, species: Species, state_names: tuple[str, ...], earlier: "Modes | None" = None
    ) -> None:
        """It goes on from `earlier`, which the species had before it was changed."""
        self._own = {name: behavior.weight for name, behavior in species._all_behaviors.items()}
        self._modes = species.modes
        self._states = [
            dict.fromkeys(self._own, 0.0)
            if name == REST
            else {**species.routine.state_weights.get(name, {}), **species.states.get(name, {})}
            for name in (*species.routine.state_names, *state_names[len(species.routine.state_names) :])
        ]
        self.weights = {name: np.zeros(len(self._states), np.float32) for name in self._own}
        """The weights now, by behavior and state. The arrays change in place, so bound rules follow."""
        self.replaced: Switch | None = earlier.replaced if earlier else None
        """The switch that the last tick saw, if another has been made since."""
        self.resume(earlier.switch if earlier else Switch(), earlier._time if earlier else 0.0)

    @property
    def is_clustering(self) -> bool:
        return self.switch.mode == CLUSTER_MODE

    @property
    def around(self) -> Place | None:
        return self.switch.around

    def greatest(self, behavior: str) -> float:
        tables = (self._own, self.switch.before, *self._modes.values(), *self._states)
        return max(table.get(behavior, 0.0) for table in tables)

    def set(self, mode: str, time: float, blend: float, around: Place | None) -> None:
        """A host may say at every frame which mode it wants, so a blend that is under way goes on."""
        wanted, switch = Switch(mode=mode, start=time, blend=blend, around=around), self.switch
        if self.replaced and self.replaced.mode == mode != switch.mode and switch.blend > 0:
            switch = self.replaced
        # While a mode fades, it keeps to its point.
        around = switch.around if around is None and mode == USUAL_MODE else wanted.around
        if switch.mode == mode and switch.start + switch.blend <= time + wanted.blend:
            switch = switch.changed(around=around)
        else:
            switch = wanted.changed(before=self._blended(time), around=around)
        if switch != self.switch:
            self.replaced = self.replaced or self.switch
            self.resume(switch, time)

    def resume(self, switch: Switch, time: float) -> None:
        self.switch = switch
        self._fill(time)

    def update(self, time: float) -> None:
        """Move the blend on. It is called at each tick."""
        self.replaced = None
        if self._time < self.switch.start + self.switch.blend:
            self._fill(time)

    def _blended(self, time: float) -> dict[str, float]:
        switch = self.switch
        after = self._own | dict(self._modes.get(switch.mode, {}))
        if time >= switch.start + switch.blend:
            return after
        along = max(time - switch.start, 0) / switch.blend
        left = 1 - along * along * (3 - 2 * along)
        return {
            name: weight + (switch.before.get(name, weight) - weight) * left for name, weight in after.items()
        }

    def _fill(self, time: float) -> None:
        self._time = time
        for name, weight in self._blended(time).items():
            self.weights[name][:] = [state.get(name, weight) for state in self._states]
