"""Running compiled rules over blocks of rows, on this thread or on Numba's thread pool."""

import os
import threading

import numba
import numpy as np

from teem.engine.compile.compiler import compiled, inline
from teem.engine.compile.intrinsics import call_entry

# Below this many blocks, waking other threads costs more than it saves.
FEWEST_BLOCKS_TO_SHARE = 4
# A thread takes this many blocks in a row at most, so that costly regions are shared out too.
_BLOCKS_PER_TURN = 16

_pool_lock = threading.Lock()


def available_threads() -> int:
    return int(numba.config.NUMBA_NUM_THREADS)


def launch(calls: np.ndarray, blocks: np.ndarray, threads: int) -> None:
    """Make every call, in order, on each block of rows.

    Both arrays are (n, 2) int64. A call is the address of an entry point from `publish` and that of its
    packed arguments. A block is a start and a stop.
    """
    share = threads > 1 and len(blocks) >= FEWEST_BLOCKS_TO_SHARE
    # Numba's fallback thread pool aborts if entered twice. A world that finds it busy runs alone.
    if share and _pool_lock.acquire(blocking=False):
        try:
            _run_on_pool(calls, blocks, threads)
        finally:
            _pool_lock.release()
    else:
        _run_serially(calls, blocks)


@inline
def _run_blocks(calls: np.ndarray, blocks: np.ndarray, first: int, stop: int) -> None:
    for block in range(first, stop):
        for call in range(len(calls)):
            call_entry(calls[call, 0], blocks[block, 0], blocks[block, 1], calls[call, 1])


@compiled
def _run_serially(calls: np.ndarray, blocks: np.ndarray) -> None:
    _run_blocks(calls, blocks, 0, len(blocks))


def _share_blocks(calls: np.ndarray, blocks: np.ndarray, threads: int) -> None:
    turn = max(1, min(_BLOCKS_PER_TURN, len(blocks) // (threads * 8)))
    for thread in numba.prange(threads):
        for first in range(np.int64(thread) * turn, len(blocks), threads * turn):
            _run_blocks(calls, blocks, first, min(first + turn, len(blocks)))


_run_in_parallel = compiled(_share_blocks, parallel=True)


def _run_on_pool(calls: np.ndarray, blocks: np.ndarray, threads: int) -> None:
    """Run on `threads` threads, and leave Numba's own thread count as the host program set it."""
    if threads >= available_threads():
        _run_in_parallel(calls, blocks, threads)
        return
    hosts_choice = numba.get_num_threads()
    numba.set_num_threads(threads)
    try:
        _run_in_parallel(calls, blocks, threads)
    finally:
        numba.set_num_threads(hosts_choice)


def _retire_pool() -> None:
    """Lock the pool for good in a forked child, since GNU OpenMP's threads don't survive a fork."""
    try:
        numba.threading_layer()
    except ValueError:
        return
    _pool_lock.acquire(blocking=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_retire_pool)
