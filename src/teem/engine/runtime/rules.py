"""Rules, and the tasks that are made of them.

A rule is a plain function of a row number and some arguments. It allocates nothing, reads what no
other row writes, and writes only its own row, so rows may run in any order on any thread.
"""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from teem.engine.native.intrinsics import packed_size, publish, record_at
from teem.engine.native.marks import Constant, inline
from teem.engine.native.records import Record
from teem.engine.runtime.lists import List

# What a block's rules touch stays in the second-level cache from one rule to the next.
BLOCK_ROWS = 256

_ALL_BITS = np.uint64(2**64 - 1)

RULES: dict[str, "Rule"] = {}
"""Every rule, by its name."""

Bound = tuple[Any, tuple[Any, ...]]
"""A rule and the arguments that follow its `row`, or a function and all of its arguments."""


class Rule(Constant):
    """Marks a function as a rule. It is compiled for the types of the arguments that it is bound to.

    A `guard` takes the same arguments, has no branch, and is false only where the rule would do nothing.
    Eight rows are asked at once, and a block in which none needs the rule is skipped.
    """

    is_wide: ClassVar[bool] = False

    def __init__(self, function: Callable[..., None], guard: Callable[..., bool] | None = None) -> None:
        self.function, self.guard = inline(function), guard and inline(guard)
        self.name = f"{function.__module__}.{function.__qualname__}"
        RULES[self.name] = self

    @classmethod
    def only_if(cls, guard: Callable[..., bool]) -> Callable[[Callable[..., None]], Self]:
        return functools.partial(cls, guard=guard)

    def bind(self, *arguments: Any) -> Bound:
        return self, arguments


class WideRule(Rule):
    """A rule that runs on eight rows at once, with the same bits as on one.

    A rule gains most if it has no loop of unknown length, and loads and stores outside its branches.
    """

    is_wide = True


class Arguments(Record):
    """A task's arguments, in a layout that only its entry point knows."""


class Task(NamedTuple):
    """A rule with its arguments. It sees later changes to the contents of their arrays."""

    entry: int
    arguments: Arguments
    rule: int
    """Identifies the rule and the types of its arguments, for a GPU."""


@inline
def task_at(address: int, bound: Bound) -> Task:
    entry, rule = publish(bound, address)
    return Task(entry, record_at(address, Arguments), rule)


class Pass(List[Task]):
    """Tasks that run one after another on each block of rows."""

    def add(self, bound: Bound) -> None:
        self.append(task_at(self.heap.allocate(packed_size(bound), True), bound))

    def extend(self, other: "Pass") -> None:
        for task in other:
            self.append(task)


@inline
def is_turn(count: int, interval: int) -> bool:
    """Whether `interval` divides a count's low 32 bits. In a loop, this takes no division for each count."""
    inverse = _ALL_BITS // np.uint64(interval)
    return np.uint64(np.uint32(count)) * (inverse + np.uint64(1)) <= inverse  # type: ignore[return-value]
