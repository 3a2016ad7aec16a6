"""Running rules over rows.

A rule is a plain function of a row number and some arguments. It allocates nothing, reads what no
other row writes, and writes only its own row, so rows may run in any order on any thread.
"""

import contextvars
import functools
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self

import numpy as np

from teem.engine.compile import pending
from teem.engine.compile.compiler import compiled, inline, name_after
from teem.engine.compile.intrinsics import ARGUMENT_BYTES, publish
from teem.engine.compile.launcher import FEWEST_BLOCKS_TO_SHARE, available_threads, launch

# What a block's rules touch stays in the second-level cache from one rule to the next.
BLOCK_ROWS = 256
_NO_BUFFER = np.empty(0, np.int64)

is_for_cpu = contextvars.ContextVar("is_for_cpu", default=True)
"""Whether rules are being bound for the CPU. While this is false, binding compiles nothing."""


class Task:
    """A rule with its arguments. It sees later changes to the contents of their arrays."""

    def __init__(self, rule: "Rule", arguments: tuple[Any, ...]) -> None:
        self.rule, self.arguments = rule, arguments
        self._call: tuple[int, int] | None = None

    def call(self) -> tuple[int, int]:
        """The addresses of the rule's machine code and of its packed arguments."""
        if self._call is None:
            self._buffer = np.empty(ARGUMENT_BYTES // 8, np.int64)
            self._call = self.rule.publish(self._buffer, self.arguments), self._buffer.ctypes.data
        return self._call


class Rule:
    """Marks a function as a rule. It is compiled once it is bound and some rule has to run.

    A `guard` takes the same arguments, has no branch, and is false only where the rule would do nothing.
    Eight rows are asked at once, and a block in which none needs the rule is skipped.
    """

    is_wide: ClassVar[bool] = False

    def __init__(self, function: Callable[..., None], guard: Callable[..., bool] | None = None) -> None:
        step, is_needed, is_wide = inline(function), guard and inline(guard), self.is_wide

        def bind(buffer: np.ndarray, arguments: tuple[Any, ...]) -> int:
            return publish(step, is_needed, buffer, arguments, is_wide)

        name_after(bind, function, "bind")
        self.function, self.publish = function, compiled(bind)
        pending.register(self.publish)

    @classmethod
    def only_if(cls, guard: Callable[..., bool]) -> Callable[[Callable[..., None]], Self]:
        return functools.partial(cls, guard=guard)

    def bind(self, *arguments: Any) -> Task:
        task = Task(self, arguments)
        if is_for_cpu.get() and not pending.postpone(self.publish, _NO_BUFFER, arguments):
            task.call()
        return task

    def run(self, rows: int, threads: int, *arguments: Any) -> None:
        """Bind the rule and run it once, over rows 0 up to `rows`."""
        Pass([self.bind(*arguments)]).run(rows, threads)


class WideRule(Rule):
    """A rule that runs on eight rows at once, with the same bits as on one.

    A rule gains most if it has no loop of unknown length, and loads and stores outside its branches.
    """

    is_wide = True


class Pass:
    """Tasks that run one after another on each block of rows."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._tasks = tuple(tasks)
        self._known_calls: np.ndarray | None = None

    @property
    def _calls(self) -> np.ndarray:
        if self._known_calls is None:
            # Compiling waits until a rule is needed, since a longer queue is shared out better.
            if any(pending.is_waiting(task.rule.publish) for task in self._tasks):
                compile_bound()
            self._known_calls = np.array([task.call() for task in self._tasks], np.int64).reshape(-1, 2)
        return self._known_calls

    def run(self, stop: int, threads: int, *, start: int = 0, block: int = BLOCK_ROWS) -> None:
        self.run_blocks(even_blocks(start, stop, block), threads)

    def run_blocks(self, blocks: np.ndarray, threads: int) -> None:
        """Run the tasks on `blocks`, which is (n, 2) int64: the start and stop of each."""
        launch(self._calls, blocks, threads)


@functools.lru_cache(maxsize=256)
def even_blocks(start: int, stop: int, block: int = BLOCK_ROWS) -> np.ndarray:
    starts = np.arange(start, stop, block, dtype=np.int64)
    return np.column_stack([starts, np.minimum(starts + block, stop)])


def blocks_where(chosen: np.ndarray) -> np.ndarray:
    """Blocks that cover exactly the rows of a mask."""
    follows = chosen[1:] & chosen[:-1]
    follows[BLOCK_ROWS - 1 :: BLOCK_ROWS] = False
    starts, lasts = chosen.copy(), chosen.copy()
    starts[1:] &= ~follows
    lasts[:-1] &= ~follows
    return np.column_stack([np.flatnonzero(starts), np.flatnonzero(lasts) + 1]).astype(np.int64)


def compile_bound() -> None:
    """Compile every rule that has been bound and is still waiting."""
    pending.compile_all(available_threads())


def prepare_launchers(threads: int) -> None:
    """Compile the serial and the threaded launcher, so that the first tick doesn't."""
    Pass(()).run(0, 1)
    Pass(()).run(FEWEST_BLOCKS_TO_SHARE * BLOCK_ROWS, threads)


@inline
def is_turn(count: int, interval: int) -> bool:
    """True for one in `interval` counts. Dividing is slow, and most intervals are powers of two."""
    if interval & (interval - 1) == 0:
        return count & (interval - 1) == 0
    return np.uint64(count) % np.uint64(interval) == 0
