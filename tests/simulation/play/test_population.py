import numpy as np
import pytest
from support.games import counts, meadow, play, walk_with_a_camera

import teem


@pytest.mark.parametrize(("species", "distance"), [("pigeon", 90), ("monarch", 25), ("starling", 120)])
def test_nobody_pops_in_or_out_on_a_walk_through_an_endless_world(species, distance):
    world = teem.World(teem.Habitat(teem.Tiles.landscape(seed=1)), seed=1)
    biomes = {"biomes": ["meadow", "forest", "rock", "desert"]}
    group = world.add(species, population={"count": 200}, spawn=biomes)
    changes, seen, sizes, in_view = walk_with_a_camera(world, group, 300, 8, distance)
    assert changes > 200 and seen == 0
    assert sizes.max() == 200 and np.median(sizes) > 180
    assert in_view.mean() > 10 or species == "starling", "they are also ahead, and not only behind"


def test_the_first_tick_fills_all_and_later_nobody_arrives_where_the_observer_sees():
    world = meadow(1, view_distance=30)
    group = world.add("monarch", population={"count": 120})
    world.observer = (0, 0, 2)
    world.run(0.1)
    assert len(group) == 120 and len(world.find_animals((0, 0), 20)) > 10
    world.observer = (300, 0, 2)
    world.run(5)
    assert len(group) == 120
    assert (
        np.linalg.norm(world.events.position[world.events.kind == "spawned"] - (300, 0, 2), axis=1).min() > 30
    )


@pytest.mark.parametrize("observer", [None, (0, 0, 2), (15, -15, 2)])
def test_a_population_that_is_added_late_fills_a_level_with_no_hidden_place(observer):
    world = teem.World(bounds=teem.Bounds(min=(-20, -20, 0), max=(20, 20, 20)), seed=3)
    world.observer = observer
    world.run(0.5)
    group = world.add("pigeon", count=0, population={"count": 40})
    world.run(3)
    assert len(group) == 40
    if observer:
        arrivals = world.events.position[world.events.kind == "spawned"]
        assert np.linalg.norm(arrivals - observer, axis=1).min() > 16


def test_a_smaller_population_thins_out_unseen_and_spares_the_held():
    world = meadow(1)
    group = world.add("monarch", population={"count": 100, "radius": 20})
    world.observer = (0, 0, 2)
    world.set_sight((1, 0, 0), angle=90)
    world.run(0.1)
    seen, behind = (
        world.find_animals((0, 0, 2), 99, toward=(1, 0, 0)).id,
        group.ids[group.positions[:, 0].argmin()],
    )
    world.hold(behind)
    group.set(population={"count": 1})
    world.run(0.2)
    assert len(seen) > 5 and {*seen, behind} <= set(group.ids) and len(group) < 60


def test_regions_say_who_lives_where_and_when():
    world = meadow(1, day={"hour": 12, "length": 1e6}, view_distance=20)
    tethered = {"stay_home": {"radius": 3}}
    day, night = (
        world.add("monarch", name=name, population={"count": 30, "radius": 100}, behaviors=tethered)
        for name in ("day", "night")
    )
    world.add_region((60, 0), 15, groups=day, hours=(6, 18))
    world.add_region((0, -60), size=(40, 20), groups=[night], hours=(20, 4))
    world.add_region((400, 0), 15, groups="day")
    world.observer = (0, 0, 2)
    world.run(3)
    assert (len(day), len(night)) == (30, 0)
    assert np.linalg.norm(day.positions[:, :2] - (60, 0), axis=1).max() < 17
    world.hour = 23
    world.run(3)
    assert (len(day), len(night)) == (0, 30)
    assert (abs(night.positions[:, :2] - (0, -60)) < (23, 12)).all()


def test_fish_arrive_only_in_water_and_nobody_where_there_is_none():
    world = teem.World(
        dimensions=2,
        view_distance=3,
        habitat=teem.Habitat(
            water=teem.Water(lakes=[teem.Lake(area=[(5, -4), (15, -4), (15, 4), (5, 4)], level=0)])
        ),
    )
    fish = world.add("sardine", population={"count": 40, "radius": 12})
    world.observer = (-100, 0)
    assert not play(world, 1)["spawned"]
    world.observer = (0, 0)
    world.run(3)
    assert len(fish) == 40 and (abs(fish.positions[:, :2] - (10, 0)) < (5, 4)).all()


def test_a_region_on_the_ground_is_filled_by_those_who_fly_far_over_it():
    world = meadow(1, view_distance=300)
    group = world.add("starling", population={"count": 30})
    world.add_region((50, 0, 0), 15)
    world.observer = (0, 0, 2)
    world.run(0.1)
    assert len(group) == 30 and group.positions[:, 2].min() > 15


def test_a_bad_region_or_population_is_refused():
    world = meadow(1)
    world.add("pigeon", count=1, at=(0, 0))
    with pytest.raises(teem.TeemError, match="no group called 'doves'"):
        world.add_region((0, 0), 5, groups="doves")
    with pytest.raises(teem.TeemError, match=r"'pigeon' has no population; give it a population\.count"):
        world.add_region((0, 0), 5, groups="pigeon")
    with pytest.raises(teem.TeemError, match="population: has no effect"):
        world.add("helicopter", population={"count": 3})
    with pytest.raises(teem.TeemError, match="toward: should be a direction"):
        world.set_sight((0, 0, 0))
    assert not world.regions and not counts(play(world, 0.1))["removed"]


def test_overhead_high_fliers_arrive_where_neither_they_nor_their_shadows_are_seen():
    world = teem.World(seed=1, dimensions=2, view="overhead", bounds={"min": (-30, -30), "max": (30, 30)})
    world.observer = (0, 0)
    world.set_sight(distance=12)
    world.run(0.1)
    group = world.add("starling", population={"count": 40})
    world.run(20)
    x, y, z = world.events.position[np.isin(world.events.kind, ("spawned", "removed"))].T
    assert len(group) > 30 and min(np.hypot(x, y).min(), np.hypot(x, y + z).min()) > 12


def test_on_a_map_with_none_of_its_biomes_a_population_lives_anywhere():
    world = meadow(1)
    pigeons = world.add("pigeon", population={"count": 20})
    world.observer = (0, 0, 2)
    world.run(0.1)
    assert len(pigeons) == 20
