"""Sharing a job's blocks among threads: teem's own, or those of the host's task system.

Each thread has a share of the blocks, and then helps with the others'. The caller works too, so a job ends
even if no other thread ever comes.
"""

import ctypes
import functools
import os
from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import (
    address_of,
    atomic_load,
    c_function,
    call_c,
    exchange,
    fetch_add,
    record_at,
)
from teem.engine.native.kinds import I64s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.heap import Heap, Struct, new_heap, python_function
from teem.engine.runtime.jobs import Job, run_blocks
from teem.engine.runtime.lists import List

MOST_THREADS = 256
# Below this many blocks, waking other threads costs more than it saves.
_FEWEST_BLOCKS_TO_SHARE = 4
# A thread takes this many blocks in a row at most, so that costly regions are shared out too.
_BLOCKS_PER_TURN = 16
# The next pass of a tick comes within some tens of microseconds, which is sooner than a sleeper wakes.
_SPINS = 200_000
# Each thread's counters have a line of the cache to themselves.
_LINE = 16
_NEXT_TURN, _IS_ASLEEP = range(2)
_IS_BUSY, _JOBS, _IS_OPEN, _AT_WORK, _IS_CLOSING = range(5)


class Threading(NamedTuple):
    """C functions. A signal is a semaphore that counts to one, and starts there."""

    new_signal: int
    wait: int
    post: int
    start_thread: int
    """It takes a function and its argument."""
    join_thread: int
    free_signal: int
    parallel_for: int
    """The host's own, or 0. It takes the context, a function, its argument, and the number of shares."""
    context: int


class _Thread(Struct):
    number: int
    signal: int
    handle: int
    workers: int
    """The address of its `Workers`."""


class Workers(Struct):
    threading: Threading
    threads: List[_Thread]
    """The first stands for the caller."""
    started: int
    flags: I64s
    counters: I64s
    job: Job
    shares: int
    turn_blocks: int

    @native
    def __init__(self, heap: Heap, threading: Threading, most: int) -> None:
        self.threading = threading
        self.flags, self.counters = heap.zeros(_LINE, np.int64), heap.zeros(_LINE * most, np.int64)
        for number in range(most):
            self.threads.append(_Thread(heap, number, workers=address_of(self)))

    @native
    def run(self, job: Job, threads: int) -> None:
        """Run a job on at most so many threads. One that finds them busy runs alone."""
        count, shares = job.block_count, min(threads, len(self.threads), job.block_count)
        if shares < 2 or count < _FEWEST_BLOCKS_TO_SHARE or exchange(self.flags, _IS_BUSY, 1):
            run_blocks(job, 0, count)
            return
        self.job, self.shares = job, shares
        self.turn_blocks = max(1, min(_BLOCKS_PER_TURN, count // (shares * 8)))
        for share in range(shares):
            self.counters[share * _LINE + _NEXT_TURN] = 0
        if self.threading.parallel_for:
            call_c(
                self.threading.parallel_for,
                self.threading.context,
                c_function(_share),
                address_of(self),
                shares,
            )
            self.work(0)
        else:
            self._run_on_own_threads()
        exchange(self.flags, _IS_BUSY, 0)

    def _run_on_own_threads(self) -> None:
        while self.started < self.shares and self._start(self.threads[self.started]):
            self.started += 1
        exchange(self.flags, _IS_OPEN, 1)
        fetch_add(self.flags, _JOBS, 1)
        for number in range(1, min(self.shares, self.started)):
            self.wake(number)
        self.work(0)
        exchange(self.flags, _IS_OPEN, 0)
        while True:
            at_work = atomic_load(self.flags, _AT_WORK)
            if not at_work:
                break
            self.wait_for_change(0, _AT_WORK, at_work)

    def _start(self, thread: _Thread) -> bool:
        """Say whether the system allowed it."""
        if not thread.signal:
            thread.signal = call_c(self.threading.new_signal)
            if not thread.signal:
                return False
            call_c(self.threading.wait, thread.signal, 1)
        if thread.number:
            thread.handle = call_c(self.threading.start_thread, c_function(_serve), address_of(thread))
        return thread.number == 0 or thread.handle not in (0, -1)

    @native
    def work(self, own: int) -> None:
        count, size = self.job.block_count, self.turn_blocks
        for other in range(self.shares):
            share = (own + other) % self.shares
            while True:
                first = (fetch_add(self.counters, share * _LINE + _NEXT_TURN, 1) * self.shares + share) * size
                if first >= count:
                    break
                run_blocks(self.job, first, min(first + size, count))

    @native
    def wait_for_change(self, number: int, flag: int, value: int) -> None:
        """Spin and then sleep. It may return before the flag has changed."""
        for _ in range(_SPINS):
            if atomic_load(self.flags, flag) != value:
                return
        asleep = number * _LINE + _IS_ASLEEP
        exchange(self.counters, asleep, 1)
        if atomic_load(self.flags, flag) == value or not exchange(self.counters, asleep, 0):
            call_c(self.threading.wait, self.threads[number].signal, 1)

    @native
    def wake(self, number: int) -> None:
        if exchange(self.counters, number * _LINE + _IS_ASLEEP, 0):
            call_c(self.threading.post, self.threads[number].signal)

    @native
    def close(self) -> None:
        exchange(self.flags, _IS_CLOSING, 1)
        fetch_add(self.flags, _JOBS, 1)
        for number in range(1, self.started):
            self.wake(number)
            call_c(self.threading.join_thread, self.threads[number].handle)
        for thread in self.threads:
            if thread.signal:
                call_c(self.threading.free_signal, thread.signal)


@inline
def _share(workers: int, share: int) -> None:
    record_at(workers, Workers).work(share)


@inline
def _serve(address: int) -> None:
    thread = record_at(address, _Thread)
    workers, seen = record_at(thread.workers, Workers), -1
    while not atomic_load(workers.flags, _IS_CLOSING):
        jobs = atomic_load(workers.flags, _JOBS)
        if jobs == seen:
            workers.wait_for_change(thread.number, _JOBS, seen)
            continue
        seen = jobs
        fetch_add(workers.flags, _AT_WORK, 1)
        if atomic_load(workers.flags, _IS_OPEN) and thread.number < workers.shares:
            workers.work(thread.number)
        if fetch_add(workers.flags, _AT_WORK, -1) == 1:
            workers.wake(0)


def available_threads() -> int:
    chosen = os.environ.get("NUMBA_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(int(chosen) if chosen.isdigit() and int(chosen) else cores or 1, MOST_THREADS)


_kept_for_good: list[Workers] = []


@functools.cache
def shared_workers() -> Workers:
    """The threads that all of Python's worlds share. They run on Python's own locks, and never end."""
    names = ("allocate_lock", "acquire_lock", "release_lock", "start_new_thread")
    functions = (python_function(f"PyThread_{name}") for name in names)
    heap = new_heap()
    _kept_for_good.append(Workers(heap, Threading._make((*functions, 0, 0, 0, 0)), available_threads()))
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_kept_for_good[-1]))
    return Workers._at(_kept_for_good[-1]._address, None)


def _retire_after_fork() -> None:
    """Threads don't survive a fork, so the child's worlds run alone until it makes new ones."""
    for workers in _kept_for_good:
        workers.flags[_IS_BUSY] = 1
    shared_workers.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_retire_after_fork)
