"""Millions of steps in real levels and on steep ground, judged by the independent checker."""

import numpy as np
import pytest
from support.walkers import WALKERS, judged, steep_hills, yard

import teem

LEVELS = {"nav_test.obj": 0.5, "pathfinding_level.glb": 1, "Houses_SecondAge_1_Level3.glb": 10}
# The houses stand on no ground, and their sills and ridges have no room for the largest two.
CASES = [
    (place, species)
    for place in ("steep hills", "yard", *LEVELS)
    for species in WALKERS
    if not (place.startswith("Houses") and species in ("rabbit", "chicken"))
]


@pytest.mark.filterwarnings("ignore:.*material file")
@pytest.mark.parametrize(("place", "species"), CASES)
def test_nobody_crosses_falls_or_sticks(samples, place, species):
    if place in LEVELS:
        habitat = teem.Habitat(solids=[teem.Mesh.from_file(samples / "level" / place, scale=LEVELS[place])])
    else:
        habitat = yard() if place == "yard" else steep_hills()
    world = teem.World(habitat, seed=1)
    group = world.add(
        species,
        count=30 if place == "yard" else 110,
        spawn={"together": False, "cluster": 2, "density": 1},
        routine={"hide": 0},
    )
    # Ants leave their nest one by one.
    world.run(85 * (species == "ant"))

    def frighten():
        if world.tick % 1200 == 600:
            world.startle(group.positions[0], radius=100)

    gait = judged(world, group, 65, frighten, watched=20)
    print(
        f"\n{place}, {species}: {gait.moves:,} moves, {gait.crossings} crossings, {gait.falls} falls, "
        f"least range {gait.least_range:.1f}; feet within 2%: {(gait.foot_gaps < 0.02).mean():.1%}; "
        f"median slide {np.median(gait.slides):.1%}, under 5%: {(gait.slides < 0.05).mean():.0%}"
    )
    assert (gait.crossings, gait.falls) == (0, 0)
    assert gait.least_range > 1
    assert np.median(gait.foot_gaps) < 0.02
