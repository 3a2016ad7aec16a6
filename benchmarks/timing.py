"""Clocks and tables for the benchmarks."""

import time

import numpy as np


def ms(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - start) * 1e3


def tick_times(world, ticks):
    return np.array([ms(world.step, 1 / world.tick_rate) for _ in range(ticks)])


def mean_tick_ms(world, seconds=2):
    """The best of several means over a whole second, which holds all the work done only now and then."""
    return min(tick_times(world, round(world.tick_rate)).mean() for _ in range(seconds))


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
