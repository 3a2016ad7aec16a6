"""Routines that users write, as NumPy functions of a group."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from teem.behaviors.functions import register, settings_of
from teem.behaviors.view import ViewSource, user_calls
from teem.engine.runtime.schedule import Step
from teem.engine.runtime.table import Column
from teem.errors import TeemError, unknown
from teem.locomotion.animals import NO_STATE
from teem.routines.base import PERCHING_COLUMNS, REST, ROUTINES, Routine
from teem.routines.view import RoutineSource, RoutineView
from teem.typos import checks_keywords


@checks_keywords
def routine(
    function: Callable[..., Any] | None = None,
    /,
    *,
    states: Sequence[str],
    name: str | None = None,
    memory: Mapping[str, Any] | None = None,
    weights: Mapping[str, Mapping[str, float]] | None = None,
) -> Any:
    """Register a function as a routine that species and scenes can name.

    The function takes a `RoutineView`, and changes the animals' states and targets through it. Its other
    parameters are its settings. `weights` gives, for some states, the behaviors' weights that differ there.
    """
    if function is None:
        return functools.partial(routine, states=states, name=name, memory=memory, weights=weights)
    names = () if isinstance(states, str) else tuple(states)
    is_text = all(isinstance(each, str) and each.isidentifier() for each in names)
    if not is_text or not 0 < len(set(names)) == len(names) < NO_STATE or names[0] == REST:
        raise TeemError(f'states: should be different plain names, with "rest" not first, not {states!r}')
    for state in (weights or {}).keys() - set(names):
        raise TeemError(f"weights: {unknown('state', state, names)}")
    kind = register(function, name, memory, ROUTINES, _Custom)
    kind.state_names, kind.state_weights, kind.columns = (
        names,
        dict(weights or {}),
        kind.columns + PERCHING_COLUMNS,
    )
    kind.register_again = functools.partial(
        routine, function, states=names, name=name, memory=memory, weights=weights
    )
    return function


class _Custom(Routine):
    role: ClassVar[str] = "routine"
    acts_on_whole_group: ClassVar[bool] = True
    function: ClassVar[Any]
    register_again: ClassVar[Any]
    """Registers the same function in another process."""

    def bind(self, source: ViewSource, habitat: RoutineSource) -> list[Step]:
        memory = tuple(column for column in self.columns if column not in PERCHING_COLUMNS)
        return [*user_calls(self._call_user, source, habitat, memory, settings_of(self, _Custom))]

    def _call_user(
        self, source: ViewSource, habitat: RoutineSource, memory: tuple[Column, ...], settings: dict[str, Any]
    ) -> RoutineView:
        view = RoutineView(source, habitat, self.name, memory)
        type(self).function(view, **settings)
        view._check(f"routine {self.name!r} of group {source.names.group!r}")
        return view
