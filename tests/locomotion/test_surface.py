import numpy as np
import pytest
from support.new_life import meadow
from support.walkers import shore

import teem
from teem.adapters.pygame import PixelWorld


def clips(group):
    return np.array(group.clip_names)[group.poses().clip]


@pytest.mark.parametrize("seed", range(2))
def test_ducks_paddle_and_dabble_on_the_water(seed):
    world = teem.World(shore(), seed=seed)
    ducks = world.add("duck", count=8, routine={"flying": 0})
    seen, heights, places = set(), [], []
    for _ in range(120):
        world.run(0.5)
        seen |= set(clips(ducks))
        heights.append(ducks.positions[:, 2])
        places.append(ducks.positions[:, 0])
    assert {"coast", "swim", "dabble"} <= seen and (np.array(places) > 0).mean() > 0.95
    assert 0.12 < np.min(heights) < np.percentile(heights, 95) < 0.16


@pytest.mark.parametrize("view", [None, "top", "side", "overhead"])
def test_frightened_ducks_take_off_and_land_on_the_water_again(view):
    bounds = teem.Bounds(min=(-60, -60), max=(60, 60))
    world = (
        teem.World(shore())
        if view is None
        else teem.World(teem.Habitat(water=teem.Water(level=0)), dimensions=2, view=view, bounds=bounds)
    )
    ducks = world.add("duck", count=6, at=(20, 0.5), radius=3, routine={"flying": 0})
    world.run(1)
    world.startle((20, 0), radius=20)
    world.run(3)
    assert (world.events.kind == "took_off").sum() == 6 and np.linalg.norm(ducks.velocities, axis=1).min() > 4
    world.run(60)
    for kind in ("landed", "splashed"):
        assert sorted(world.events.id[world.events.kind == kind]) == sorted(ducks.ids)
    assert set(clips(ducks)) <= {"coast", "swim", "dabble"}


def test_ducklings_follow_their_mother_in_file():
    world = teem.World(shore())
    mother = world.add("duck", count=1, at=(30, 0), routine={"flying": 0, "rest": 0, "move": 100})
    young = world.add("duckling", count=5, at=(29, 1))
    world.run(20)
    for _ in range(10):
        world.run(1)
        file = np.vstack([mother.positions, young.positions])[:, :2]
        ways = np.diff(file, axis=0)
        gaps = np.linalg.norm(ways, axis=1)
        assert 0.12 < gaps.min() < gaps.max() < 0.7
        assert (np.einsum("ij,ij->i", ways[1:], ways[:-1]) / (gaps[1:] * gaps[:-1])).min() > 0.8


def test_a_duck_scatters_minnows():
    def fastest(has_duck):
        world = teem.World(shore())
        band = {"depth_band": {"min": 0.1, "max": 0.4}}
        fish = world.add("sardine", count=40, at=(20, 0), body={"look": "minnow"}, behaviors=band)
        world.run(3)
        if has_duck:
            world.add(
                "duck",
                count=1,
                at=fish.positions.mean(axis=0)[:2],
                routine={"rest": 0, "dabbling": 0, "flying": 0},
            )
        return max((world.run(0.1), np.linalg.norm(fish.velocities, axis=1).mean())[1] for _ in range(30))

    assert fastest(True) > 1.5 * fastest(False)


def test_gulls_sit_in_the_sea_and_leave_it_again():
    world = teem.World(shore())
    gulls = world.add("gull", count=10, at=(50, 0), routine={"rest": 15, "reach": 60})
    lowest, rises = np.full(10, np.inf), np.zeros(10, bool)
    for _ in range(120):
        world.run(1)
        is_over_sea = gulls.positions[:, 0] > 6
        lowest = np.where(is_over_sea, np.minimum(lowest, gulls.positions[:, 2]), lowest)
        rises |= (lowest < 0.06) & (gulls.positions[:, 2] > 1)
    assert (lowest > 0).all() and (lowest < 0.06).sum() >= 8 and rises.sum() >= 8


def test_fish_leap_clear_with_a_splash_at_each_end():
    world = teem.World(shore())
    fish = world.add("koi", count=10, at=(30, 0), behaviors={"leap": 3.0})
    highest, splashes = [], []
    for _ in range(60 * 30):
        before = fish.positions
        world.step(1 / 60)
        assert np.linalg.norm(fish.positions - before, axis=1).max() < 0.12
        highest.append(fish.positions[:, 2].max())
        splashes += list(world.events.position[world.events.kind == "splashed"])
    assert 0.7 < max(highest) < 0.9 and len(splashes) > 10 and np.abs(np.array(splashes)[:, 2]).max() < 0.1


def test_a_jellyfish_surges_at_each_pulse_and_goes_with_the_current():
    world = teem.World(shore())
    jelly = world.add("jellyfish", count=1, at=(70, 0))
    world.run(10)
    phases, speeds = np.array(
        [(world.run(0.1), jelly.poses().phase[0], np.linalg.norm(jelly.velocities))[1:] for _ in range(200)]
    ).T
    assert speeds[np.abs(phases - 0.35) < 0.05].mean() > 1.5 * speeds[phases > 0.9].mean()
    world.current = teem.Wind(speed=0.4)
    before = jelly.positions
    world.run(20)
    assert np.linalg.norm(jelly.positions - before) > 3


def test_swallows_skim_and_vultures_ride_thermals_on_still_wings():
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=4000)), wind=teem.Wind(speed=1, thermals=3))
    swallows, vultures = (
        world.add("swallow", count=10, at=(0, 0)),
        world.add("vulture", count=6, at=(0, 0, 60)),
    )
    world.run(150)
    assert np.median(swallows.positions[:, 2]) < 3
    assert np.median(vultures.positions[:, 2]) > 110 and (clips(vultures) == "glide").mean() > 0.8


@pytest.mark.parametrize("species", ["duck", "ray", "jellyfish"])
def test_on_dry_land_it_is_told_what_it_needs(species):
    with pytest.raises(teem.TeemError, match=f"a {species} needs water"):
        teem.World(meadow()).add(species, count=3)


def test_in_a_side_view_ducks_start_apart_on_the_pond():
    world = PixelWorld((960, 540), view="side", water=[(600, 420, 300, 120)])
    world.add_solid([(0, 420, 600, 120), (900, 420, 60, 120)])
    x = world.add("duck", count=4, length=36).positions[:, 0]
    assert len(set(x)) == 4
    assert ((x > 600) & (x < 900)).all()
