"""Sources and sinks."""

import io

import numpy as np
import pytest

import teem


def cave(seed=1, **source):
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=200)), seed=seed)
    bats = world.add("bat", count=0)
    world.add_source(
        (0, 0, 8), **{"radius": 1, "group": bats, "rate": 30, "toward": (0, 1, 0), "name": "mouth"} | source
    )
    return world, bats


def arrivals(world, group, seconds):
    """For each tick, where the newcomers appeared, and the way that they went."""
    found = []
    for _ in range(round(seconds * 60)):
        world.step(1 / 60)
        is_new = world.events.kind == "spawned"
        found.append(
            (world.events.position[is_new], group.velocities[np.isin(group.ids, world.events.id[is_new])])
        )
    return found


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_animals_appear_at_random_moments_in_the_zone_and_go_its_way(seed):
    found = arrivals(*cave(seed, scatter=20), 20)
    counts, (places, velocities) = (
        np.array([len(each) for each, _ in found]),
        map(np.vstack, zip(*found, strict=True)),
    )
    assert counts.sum() == pytest.approx(600, rel=0.15) and counts.var() == pytest.approx(
        counts.mean(), rel=0.2
    )
    assert 0.9 < np.linalg.norm(places - (0, 0, 8), axis=1).max() <= 1
    angles = np.degrees(np.arccos(velocities[:, 1] / np.linalg.norm(velocities, axis=1)))
    assert 8 < np.median(angles) < 18 and angles.max() < 26


def test_nobody_appears_in_a_wall_beyond_the_limit_or_out_of_hours():
    world, bats = cave(radius=None, size=(4, 1, 1), rate=3000, most=300, hours=(18, 20))
    world.add_solid(teem.Box((4, 4, 4), at=(2, 0, 8)))
    world.hour = 12
    assert not sum(len(places) for places, _ in arrivals(world, bats, 0.2))
    world.hour = 19
    assert np.vstack([places for places, _ in arrivals(world, bats, 0.5)])[:, 0].max() < -0.1
    assert len(bats) == 300


@pytest.mark.parametrize(
    ("species", "dimensions"), [("rat", 3), ("rat", 2), ("sardine", 2), ("butterfly", 3)]
)
def test_a_source_on_the_map_starts_each_species_at_its_own_height(species, dimensions):
    world = teem.World(
        teem.Habitat(teem.Terrain.flat(size=200)) if dimensions == 3 else None, dimensions=dimensions
    )
    group = world.add(species, count=0)
    world.add_source((5, 5), size=(2, 2), group=group, rate=40, toward=(1, 0))
    places = np.vstack([each for each, _ in arrivals(world, group, 1)])
    assert len(places) > 20 and np.abs(places[:, :2] - 5).max() <= 1
    assert places[:, 2].max() < (0.1 if species != "butterfly" else 5)


def test_a_sink_removes_only_its_own_groups_inside_or_outside_it():
    world, bats = cave()
    others = world.add("bat", count=5, at=(0, 50), name="others")
    world.add_sink((0, 0), 10, groups=[bats], outside=True)
    world.run(6)
    assert 20 < len(bats) < 80 and np.hypot(*bats.positions.T[:2]).max() < 10.3 and len(others) == 5
    world.sources["mouth"].remove()
    world.add_sink((0, 0), 500)
    world.run(1 / 60)
    assert not len(bats) and not len(others) and set(world.events.kind) == {"removed"}


@pytest.mark.parametrize("keep", ["save", "pack"])
def test_a_stream_goes_on_the_same_from_a_snapshot_or_a_pack(keep):
    world, _ = cave()
    world.add_sink((0, 0), 10, outside=True, name="edge")
    world.sources["mouth"].move((1, 0, 8))
    world.run(1)
    getattr(world, keep)(file := io.BytesIO())
    file.seek(0)
    again = teem.restore(file)
    world.run(3), again.run(3)
    assert (
        again.state_hash() == world.state_hash()
        and again.sources["mouth"].at == (1, 0, 8)
        and "edge" in again.sinks
    )


def test_a_source_needs_a_group_and_a_way():
    with pytest.raises(teem.TeemError, match="group: there is no group called 'owl'"):
        cave(group="owl")
    with pytest.raises(teem.TeemError, match="toward should be a direction"):
        cave(toward=(0, 0))
