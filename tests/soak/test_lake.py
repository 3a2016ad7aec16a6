"""Ten minutes in a shallow lake with an irregular shore."""

import numpy as np
import pytest
from support.collision_checker import Checker, count_violations, longest_stay_s, terrain_triangles
from support.fish_worlds import FISH, LAKE_LEVEL, shallow_lake
from support.flocks import SEEDS, track


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("species", FISH)
def test_no_fish_leaves_the_water_or_strands(species, seed):
    scale, rng = 6 if species == "shark" else 1, np.random.default_rng(seed)
    world = shallow_lake(seed, scale, tick_rate=30)
    fish = world.add(species, count=100, spawn={"together": False, "cluster": 10})
    terrain, length, longest = world.habitat.terrain, fish.species.body.length, 0
    checker = Checker(terrain_triangles(terrain))
    for _ in range(20):
        # Frights drive them at the shore.
        world.startle(rng.uniform(-5, 5, 2), 100 * scale)
        assert count_violations(world, fish, checker, 150) == 0
        path = track(world, fish, 25)
        assert (terrain.height(path) < path[..., 2]).all() and path[..., 2].max() < LAKE_LEVEL
        longest = max(longest, longest_stay_s(path[::3], length, 0.1))
    share = fish.contacts / (len(fish) * world.tick)
    print(f"the longest stay within a length is {longest:.1f} s; {share:.3%} of moves have a contact")
    assert longest < 15
