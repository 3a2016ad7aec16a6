"""An observer travels 20 km through the endless world."""

import tracemalloc

import numpy as np

import teem

JOURNEY_M, SPEED = 20_000, 60.0


def journey(threads):
    world, held = teem.load("endless", threads=threads), []
    world.prepare()
    for x in np.arange(0, JOURNEY_M, SPEED / world.tick_rate):
        world.observer = x, 0, world.habitat.terrain.height((x, 0)) + 10
        world.step(1 / world.tick_rate)
        if x % 500 == 0:
            held.append(tracemalloc.get_traced_memory()[0] / 2**20)
    return world.state_hash(), np.array(held)


def test_memory_stays_flat_and_the_hash_repeats():
    first, _ = journey(threads=2)
    tracemalloc.start()
    second, held = journey(threads=1)
    tracemalloc.stop()
    quarters = [quarter.max() for quarter in np.array_split(held, 4)]
    print("most MB held in each quarter:", np.round(quarters, 1))
    assert first == second
    assert quarters[-1] < 1.25 * quarters[0]
