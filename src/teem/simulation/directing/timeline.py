"""The timeline's entries, and running those that are due."""

import itertools
from typing import Any, Self

import numpy as np

from teem.errors import unknown
from teem.settings import SettingError
from teem.simulation.directing import orders
from teem.simulation.directing.actions import ActionSettings, Land, Mode, Move, Release, Staggered, Startle
from teem.simulation.directing.director import Director
from teem.simulation.groups.state import GroupState
from teem.simulation.inputs.handles import Handle
from teem.species.presets import plain_name

ACTIONS: dict[str, type[ActionSettings]] = {kind.do: kind for kind in (Mode, Startle, Land, Release, Move)}


class Action(Handle):
    """An entry of the timeline, made by `World.schedule`."""

    _noun = "action"

    def __init__(self, director: Director, name: str, /, *, do: Any, **settings: Any) -> None:
        super().__init__(director.registry, name)
        if plain_name(str(do)) not in ACTIONS:
            raise SettingError(unknown("action", do, ACTIONS, lists=True), ("do",))
        self._step = ACTIONS[plain_name(do)](**settings)

    @classmethod
    def _checked(cls, director: Director, name: Any, /, **settings: Any) -> Self:
        action = cls(director, director.registry.free_name(cls._noun, name), **settings)
        director.check_to_come(action.time)
        action._step.check(director)
        return action

    @property
    def time(self) -> float:
        return self._step.time

    @property
    def do(self) -> str:
        return self._step.do

    def _facts(self) -> dict[str, Any]:
        return {"do": self.do} | self._step.model_dump(mode="json")


def run_timeline(director: Director) -> None:
    steps = sorted(
        (action._step for action in director.registry["action"].values()), key=lambda step: step.time
    )
    for step in itertools.takewhile(
        lambda step: director.clock.tick_at(step.time) <= director.clock.tick, steps
    ):
        step.run(director, director.clock.tick - director.clock.tick_at(step.time))
    if steps:
        for group in director.directed_groups():
            if group.species.routine.takes_orders:
                _give_orders(
                    director,
                    group,
                    [each for each in steps if isinstance(each, Staggered) and each.group == group.name],
                )


def _give_orders(director: Director, group: GroupState, steps: list[Staggered]) -> None:
    rows, ticks = group.table.rows_by_id, [step.ticks_since(director, group) for step in steps]
    last = np.full(len(rows), -1)
    for index, since in enumerate(ticks):
        last[since >= 0] = index
    last[~orders.is_free(group, rows)] = len(steps)
    for index, step in enumerate(steps):
        step.after(director, group, rows[last == index], ticks[index][last == index])
    for index, step in enumerate(steps):
        # A second landing doesn't put off the first.
        if index == 0 or type(step) is not type(steps[index - 1]):
            step.before(group, rows[last == index - 1])
