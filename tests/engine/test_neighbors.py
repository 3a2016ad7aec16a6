"""The neighbor search and the sub-flock labels, against their slow and obvious twins."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from support.flocks import SEEDS, only

import teem


def all_distances(positions, period=None):
    ways = positions[:, None] - positions
    if period is not None:
        ways -= period * np.round(ways / period)
    distances = np.linalg.norm(ways, axis=2)
    np.fill_diagonal(distances, np.inf)
    return distances


def assert_nearest(rows, positions, radius, period=None):
    """Distances are compared, since neighbors that tie to within rounding may swap."""
    distances = all_distances(positions, period)
    padded = np.pad(distances, [(0, 0), (0, rows.shape[1])], constant_values=np.inf)
    expected = np.sort(np.where(padded <= radius, padded, np.inf), axis=1)[:, : rows.shape[1]]
    assert np.allclose(np.take_along_axis(padded, rows, axis=1), expected, rtol=1e-5, atol=1e-5)
    assert all(len(set(row[row >= 0])) == (row >= 0).sum() for row in rows)


LAYOUTS = {
    "across the origin": lambda rng, n: rng.normal(0, 8, (n, 3)),
    "a thin sheet": lambda rng, n: rng.uniform(-30, 30, (n, 3)) * (1, 1, 1e-4),
    "a dense ball in a haze": lambda rng, n: rng.normal(0, 1, (n, 3)) * rng.choice([0.01, 60], (n, 1)),
    "flocks 1,000 km apart": lambda rng, n: (
        rng.normal(0, 4, (n, 3)) + rng.choice([0, 1e6], (n, 1)) * (1, 0, 0)
    ),
    "heaps of twins": lambda rng, n: rng.integers(0, 3, (n, 3)) * 1.0,
}


@given(st.sampled_from(list(LAYOUTS)), st.integers(1, 700), st.integers(1, 20), st.integers(0, 99))
def test_the_nearest_are_those_of_brute_force(layout, count, width, seed):
    positions = LAYOUTS[layout](np.random.default_rng(seed), count)
    group = teem.World().add(only(neighbors={"count": width, "radius": 20.5}), positions=positions)
    assert_nearest(group.neighbors, positions, 20.5)


@pytest.mark.parametrize("seed", SEEDS)
def test_all_within_a_radius(seed):
    positions = np.random.default_rng(seed).uniform(0, 20, (600, 3))
    group = teem.World().add(only(neighbors={"count": "all", "radius": 4}), positions=positions)
    assert_nearest(group.neighbors, positions, 4)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_lists_that_behaviors_use_are_right_at_every_tick_across_a_seam(seed):
    period, ticks_seen = np.array([30.0, 24.0, 18.0]), []

    @teem.behavior
    def inspect_neighbors(animals):
        assert_nearest(animals.neighbors, animals.positions, 50, period)
        ticks_seen.append(animals.tick)
        return (0, 0, 0)

    world = teem.World(seed=seed, bounds=teem.Bounds(min=(0, 0, 0), max=period, edge="wrap"))
    flock = world.add(
        "bat",
        count=300,
        at=(0, 0, 0),
        neighbors={"renew": 0, "radius": 50},
        behaviors={"inspect_neighbors": 1},
    )
    world.run(1.2)
    flock.remove(flock.ids[::4])
    world.run(0.2)
    assert len(ticks_seen) == 84
    assert not flock.flock_labels.any()


@pytest.mark.parametrize("width", [1, 7, 8])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_renewed_lists_are_those_of_a_fresh_search(layout, width):
    """Full lists are renewed in a quicker way, which must give the same rows in the same order."""
    seen = []

    @teem.behavior
    def note_neighbors(animals):
        seen.append(animals.neighbors)
        return (0, 0, 0)

    world, positions = teem.World(), LAYOUTS[layout](np.random.default_rng(width), 700)
    neighbors = {"count": width, "renew": 0}
    flock = world.add("starling", positions=positions, neighbors=neighbors, behaviors={"note_neighbors": 1})
    for _ in range(12):
        fresh, positions = flock.neighbors, flock.positions
        world.step(1 / 60)
        assert (seen[-1] == fresh).all()
    assert_nearest(fresh, positions, 50)


def test_equal_distances_go_by_id():
    positions = [[0, 0, 0], [0, 1, 0], [-1, 0, 0], [1, 0, 0], [0, -1, 0]]
    assert teem.World().add(only(neighbors={"count": 2}), positions=positions).neighbors[0].tolist() == [1, 2]


def test_the_space_between_far_flocks_takes_no_memory():
    def peak_bytes(apart):
        tracemalloc.start()
        world = teem.World()
        world.add("starling", count=500, at=(0, 0, 0)).add(count=500, at=(apart, apart, 0))
        world.run(1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(100)
    assert peak_bytes(1e6) < 1.2 * peak_bytes(100)


@pytest.mark.parametrize("seed", SEEDS)
def test_sub_flocks_are_the_linked_sets_largest_first(seed):
    positions = np.random.default_rng(seed).uniform(0, 70, (800, 3))
    labels = teem.World().add(only(), positions=positions).flock_labels
    distances = all_distances(positions)
    linked = (distances <= 5) & (distances <= np.sort(distances, axis=1)[:, 6:7])
    expected = connected_components(linked, directed=False)[1]
    assert np.array_equal(labels[:, None] == labels, expected[:, None] == expected)
    assert (np.diff(np.bincount(labels)) <= 0).all()


def crowd(count, most, seed=1):
    world = teem.World(seed=seed, dimensions=2, bounds=teem.Bounds(min=(0, 0), max=(3, 3), edge="wrap"))
    places = np.random.default_rng(seed).uniform(0, 3, (count, 2))
    return world, world.add("vicsek", positions=places, neighbors={"most": most})


@pytest.mark.parametrize("seed", [1, 2])
def test_without_a_cap_nobody_is_left_out(seed, tmp_path):
    (free, group), (roomy, same), (capped, other) = (crowd(400, most, seed) for most in ("all", 400, 32))
    for world in (free, roomy, capped):
        world.run(10 / world.tick_rate)
    assert (group.positions == same.positions).all() and (group.positions != other.positions).any()
    assert ((group.neighbors >= 0).sum(axis=1) == (same.neighbors >= 0).sum(axis=1)).all()
    assert (group.neighbors >= 0).sum(axis=1).max() > 128
    free.save(tmp_path / "crowd.teem")
    restored = teem.restore(tmp_path / "crowd.teem")
    for world in (free, restored):
        world.run(5 / world.tick_rate)
    assert restored.state_hash() == free.state_hash()


def test_more_neighbors_than_a_list_can_hold_are_an_error_without_a_cap():
    world, _ = crowd(3500, "all")
    before = world.state_hash()
    with pytest.raises(teem.TeemError, match=r"1,024 or more within neighbors\.radius"):
        world.run(1)
    assert world.state_hash() == before
