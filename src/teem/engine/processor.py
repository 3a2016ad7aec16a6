"""The processor that a world runs on: some of the CPU's threads, or a GPU."""

from typing import Any

import numpy as np

from teem.engine.native.intrinsics import (
    address_of,
    array_at,
    call_entry,
    clear_bytes,
    packed_size,
    stack_array,
    stack_room,
)
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import bytes_of
from teem.engine.runtime.device import Device
from teem.engine.runtime.heap import Struct, new_heap
from teem.engine.runtime.jobs import Job, run_tasks
from teem.engine.runtime.rules import BLOCK_ROWS, Bound, Pass, Task, task_at
from teem.engine.runtime.schedule import Rows, Step
from teem.engine.runtime.workers import Workers, available_threads, shared_workers

# A large group is fetched sooner in longer runs, and has fewer rows left over from its wide rules. Its blocks
# grow by a usual one for so many rows, up to so many.
_ROWS_A_BLOCK, _LONGEST_BLOCKS = 16_000, 8


class Processor(Struct):
    name = "cpu"

    workers: Workers
    threads: int
    device: Device | None

    @property
    def is_gpu(self) -> bool:
        return self.device is not None

    def block_rows(self, rows: int) -> int:
        """How many rows a block has in a table of `rows`. A GPU's blocks can't be longer than usual."""
        return BLOCK_ROWS * (1 if self.is_gpu else min(max(rows // _ROWS_A_BLOCK, 1), _LONGEST_BLOCKS))

    def run(self, bound: Bound, stop: int, *, start: int = 0, block_rows: int = BLOCK_ROWS) -> None:
        """Run a rule once, over some rows."""
        room, tasks = stack_room(bound), stack_array(1, Task)
        self.launch(_job(bound, room, tasks, array_at(0, np.int64, 0), start, stop, block_rows), self.threads)

    def run_on(self, bound: Bound, rows: Rows | None, otherwise: int = 0) -> None:
        """Run a rule once, over `rows`. For None, it runs over the first so many."""
        room, tasks = stack_room(bound), stack_array(1, Task)
        blocks, stop = (array_at(0, np.int64, 0), otherwise) if rows is None else (rows.blocks.items, 0)
        self.launch(_job(bound, room, tasks, blocks, 0, stop, BLOCK_ROWS), self.threads)

    @native
    def run_pass(self, tasks: Pass, rows: Rows, threads: int) -> None:
        self.launch(Job(tasks.items, rows.blocks.items, 0, 0, BLOCK_ROWS), threads)

    def take(self, step: Step) -> None:
        if step.rows is None:
            call_entry(step.tasks[0].entry, 0, 0, address_of(step.tasks[0].arguments))
        elif self.device is None and len(step.rows.blocks) == 2:
            run_tasks(step.tasks.items, step.rows.blocks[0], step.rows.blocks[1])
        else:
            self.run_pass(step.tasks, step.rows, 1 if step.is_serial else self.threads)

    @native
    def launch(self, job: Job, threads: int) -> None:
        if job.block_count <= 0:
            return
        if self.device is None:
            self.workers.run(job, threads)
        else:
            self.device.launch(job)  # type: ignore[misc]

    def shared_zeros(self, count: int, kind: type) -> np.ndarray:
        """An array that rules write, and that lasts from one to the next."""
        array = self.heap.zeros(count, kind)
        if self.device is not None:
            self.device.share(bytes_of(array), True)  # type: ignore[misc]
        return array

    def fetch(self, array: np.ndarray) -> None:
        """Have the host see what the last rule wrote in an array."""
        if self.device is not None:
            self.device.fetch(bytes_of(array), False)  # type: ignore[misc]

    def cpu(self) -> "Processor":
        """Itself, or for a GPU the host's threads."""
        return self if self.device is None else Processor(self.heap, self.workers, self.threads)

    def follow(self, habitat: Any) -> None:
        """Learn whose solids and tiles the rules will use."""

    def wait(self) -> None:
        """Return once all work is done."""


@inline
def _job(
    bound: Bound, room: int, tasks: np.ndarray, blocks: np.ndarray, start: int, stop: int, size: int
) -> Job:
    # A GPU knows a task by its bytes, so the gaps between its arguments must hold nothing.
    clear_bytes(room, packed_size(bound))
    tasks[0] = task_at(room, bound)
    return Job(tasks, blocks, start, stop, size)


@inline
def run_on_cpu(workers: Workers, threads: int, bound: Bound, stop: int, block_rows: int) -> None:
    """Run a rule once on the CPU's threads, whatever the world's processor."""
    room, tasks = stack_room(bound), stack_array(1, Task)
    workers.run(_job(bound, room, tasks, array_at(0, np.int64, 0), 0, stop, block_rows), threads)


def new_processor(threads: int | None = None) -> Processor:
    """The CPU, with a new heap."""
    return Processor(new_heap(), shared_workers(), threads or available_threads())
