"""Routines that users write, as NumPy functions of a group."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from teem.behaviors.functions import register, settings_of
from teem.behaviors.resources import UserCalls
from teem.behaviors.view import ViewSource
from teem.engine.native.intrinsics import array_at
from teem.engine.native.marks import native
from teem.engine.runtime.schedule import Steps
from teem.errors import TeemError, unknown
from teem.locomotion.animals import NO_STATE
from teem.routines.base import PERCHING_COLUMNS, REST, ROUTINES, Routine
from teem.routines.view import RoutineSource, RoutineView
from teem.settings import FACTS_KEY, KIND_KEY, USERS_OWN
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

    @classmethod
    def _compiled_name(cls) -> str:
        return USERS_OWN

    def _for_engine(self) -> dict[str, Any]:
        return {KIND_KEY: self._compiled_name(), FACTS_KEY: self._facts(), "name": self.name}

    @native
    def bind(self, steps: Steps, calls: UserCalls) -> None:
        calls.add_to(steps, "", array_at(0, np.float32, 0), array_at(0, np.float32, 0))

    def _call_user(self, source: ViewSource, habitat: RoutineSource) -> RoutineView:
        memory = tuple(column for column in self.columns if "." in column.name)
        view = RoutineView(source, habitat, self.name, memory)
        type(self).function(view, **settings_of(self, _Custom))
        view._check(f"routine {self.name!r} of group {source.group!r}")
        return view
