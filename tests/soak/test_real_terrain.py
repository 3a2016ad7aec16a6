"""Full-sized flocks over real elevation files, for five simulated minutes each."""

import numpy as np
import pytest
from support.collision_checker import Checker, count_violations, terrain_triangles
from support.flocks import SEEDS, largest_flock_share, over

import teem

CASES = {
    "starling": (5000, "alps-montblanc.png", {"size": 60_000, "height_range": (454, 4810)}),
    "bat": (2000, "west_bijou_gully.asc", {}),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("species", CASES)
def test_the_flock_stays_whole_and_above_the_ground(samples, species, seed):
    count, file, scale = CASES[species]
    terrain = teem.Terrain.from_file(samples / "heightmap" / file, **scale)
    world, checker = over(terrain, seed=seed), Checker(terrain_triangles(terrain))
    flock = world.add(species, count=count, at=(0, 0))
    shares = []
    for _ in range(60):
        assert count_violations(world, flock, checker, 300) == 0
        assert (flock.positions[:, 2] > terrain.height(flock.positions)).all()
        assert np.isfinite(flock.velocities).all() and np.isfinite(flock.orientations).all()
        shares.append(largest_flock_share(flock.positions))
    print(f"in one flock: {shares[-1]:.1%} at the end, {min(shares):.1%} at worst; {flock.contacts} contacts")
    assert shares[-1] >= 0.95
