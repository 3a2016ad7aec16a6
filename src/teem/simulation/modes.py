"""Each behavior's weight in each state, as a group blends from mode to mode."""

from typing import Any

import numpy as np

from teem.behaviors.anchor import Place
from teem.errors import unknown
from teem.routines.base import REST
from teem.settings import SettingError, Settings, setting
from teem.simulation.species import CLUSTER_MODE, USUAL_MODE, Species


class Switch(Settings):
    """A change of mode."""

    mode: str = USUAL_MODE
    start: float = setting(0.0, unit="s")
    blend: float = setting(0.0, unit="s", ge=0, le=1e6)
    before: dict[str, float] = setting({}, "The weights at the start.")
    around: Place | None = None


class Modes:
    def __init__(self, species: Species) -> None:
        self.switch = Switch()
        self._time = 0.0
        self.retune(species)

    def retune(self, species: Species) -> None:
        self._own = {name: behavior.weight for name, behavior in species.all_behaviors.items()}
        self._modes = {USUAL_MODE: {}, **species.modes}
        routine = species.routine
        self._states = [
            {**routine.state_weights.get(name, {}), **species.states.get(name, {})}
            for name in routine.state_names
        ]
        if REST in routine.state_names:
            self._states[routine.state_names.index(REST)] = dict.fromkeys(self._own, 0.0)
        if self.switch.mode not in self._modes:
            self.switch = Switch()
        self.weights = {name: np.zeros(len(self._states), np.float32) for name in self._own}
        """By behavior and state. The arrays change in place, so bound rules follow."""
        self._fill(self._time)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._modes | {CLUSTER_MODE: {}})

    def greatest(self, behavior: str) -> float:
        tables = (self._own, self.switch.before, *self._modes.values(), *self._states)
        return max(table.get(behavior, 0.0) for table in tables)

    def set(self, mode: Any, time: float, blend: float, around: Any) -> None:
        if not isinstance(mode, str) or mode not in self._modes:
            raise SettingError(f"{unknown('mode', mode, self.names, lists=True)} (add one with modes={{…}})")
        # While a mode fades, it keeps to its point.
        around = self.switch.around if around is None and mode == USUAL_MODE else around
        self.resume(
            Switch(mode=mode, start=time, blend=blend, before=self._blended(time), around=around), time
        )

    def resume(self, switch: Switch, time: float) -> None:
        self.switch = switch
        self._fill(time)

    def update(self, time: float) -> None:
        if self._time < self.switch.start + self.switch.blend:
            self._fill(time)

    def _blended(self, time: float) -> dict[str, float]:
        switch = self.switch
        after = self._own | dict(self._modes[switch.mode])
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
