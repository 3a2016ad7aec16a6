"""A tick as data: for each stage, a list of steps with their arguments."""

import enum
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from teem.engine.runtime.rules import Pass, even_blocks


class Stage(enum.IntEnum):
    """Each stage ends for all groups before the next begins, so that all read the same moment."""

    SENSE = 0
    """Note what the rules will need of the world, such as where a marker is."""
    CALL_BACK = 1
    """Run users' functions. One may fail, so no animal changes yet."""
    DECIDE = 2
    """Choose states and targets, reserve perches, and store what users' functions returned."""
    PAIR = 3
    """Settle what takes the decisions of two animals."""
    STEER = 4
    """Add up the behaviors' wishes."""
    MOVE = 5
    """Turn the wishes into a move, sweep it for collisions, animate, and look ahead."""


class Every(NamedTuple):
    """The ticks at which a step runs: those that leave the remainder `turn` when divided by `ticks`."""

    ticks: int = 1
    turn: int = 0


EVERY_TICK = Every()


class Rows:
    """Some of a table's active rows. Its owner keeps it current, so steps stay bound while rows move."""

    def __init__(self) -> None:
        self.blocks = even_blocks(0, 0)
        """Runs of rows, as `Pass.run_blocks` takes them."""
        self.mask = np.zeros(0, bool)
        """The same rows as a mask of the active ones, which only the rows of a whole cohort have."""


class Call:
    """A step that calls a function once. The function has no state but its arguments."""

    def __init__(
        self,
        function: Callable[..., object],
        *arguments: Any,
        stage: Stage = Stage.DECIDE,
        when: Every = EVERY_TICK,
    ) -> None:
        self.function, self.arguments, self.stage, self.when = function, arguments, stage, when

    def run(self, threads: int) -> None:
        self.function(*self.arguments)


class Run:
    """A step that runs a pass of compiled rules over some rows. A serial one keeps to one thread."""

    def __init__(
        self,
        rules: Pass,
        rows: Rows,
        *,
        stage: Stage = Stage.DECIDE,
        when: Every = EVERY_TICK,
        is_serial: bool = False,
    ) -> None:
        self.rules, self.rows, self.stage, self.when, self.is_serial = rules, rows, stage, when, is_serial

    def run(self, threads: int) -> None:
        if len(self.rows.blocks):
            self.rules.run_blocks(self.rows.blocks, 1 if self.is_serial else threads)


Step = Call | Run


class Schedule:
    """One group's steps, by stage. Within a stage they run in the order given."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.steps: list[list[Step]] = [[] for _ in Stage]
        for step in steps:
            self.steps[step.stage].append(step)


def run_stage(stage: Stage, schedules: Iterable[Schedule], tick: int, threads: int) -> None:
    for schedule in schedules:
        for step in schedule.steps[stage]:
            ticks, turn = step.when
            if tick % ticks == turn:
                step.run(threads)
