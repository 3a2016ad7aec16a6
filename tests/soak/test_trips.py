"""Ten thousand trips by city birds, and an hour without a leak."""

import warnings

import numpy as np
import pytest
from support.perching_birds import PRESETS, is_in, study, town

import teem

STUDY_S = 150
PATIENCE_S = 120


def place(name, samples, tick_rate):
    if name in ("downtown", "suburb"):
        return town(name, seed=tick_rate, tick_rate=tick_rate)
    with warnings.catch_warnings(action="ignore"):
        if name == "nav_test":
            habitat = teem.Habitat(solids=teem.Mesh.from_file(samples / "level/nav_test.obj"))
        else:
            habitat = teem.Habitat(city=teem.City.from_file(samples / "city/Helsinki.osm.pbf"))
    return teem.World(habitat, seed=tick_rate, tick_rate=tick_rate)


@pytest.mark.parametrize("tick_rate", [30, 60])
@pytest.mark.parametrize("name", ["downtown", "suburb", "helsinki", "nav_test"])
def test_pigeons_make_real_trips_and_land_softly(name, tick_rate, samples):
    world = place(name, samples, tick_rate)
    birds = world.add("pigeon", count=200, seated=True, routine={"rest": 4})
    trips, routine = study(world, birds, STUDY_S), birds.species.routine
    late = (trips.seconds > PATIENCE_S).sum() + (trips.unfinished_s > PATIENCE_S).sum()
    limits = np.multiply((routine.level_acceleration, routine.vertical_acceleration), 1.01)
    jolted = (trips.accelerations > limits).any(axis=1).mean()
    unused = set(world.habitat.perches.kinds) - set(trips.kinds) - {"helipad", "flower", "bush"}
    median, rising = np.median(trips.distances), (abs(trips.rises) > 5).mean()
    gap, speed = trips.surface_gaps.max(), trips.touchdown_speeds.max()
    print(
        f"{len(trips.seconds):,} trips, {late} late, the longest {trips.seconds.max():.0f} s; "
        f"median {median:.0f} m, {rising:.0%} change height by 5 m; "
        f"touchdown within {gap * 1e3:.1f} mm at {speed:.2f} m/s; {jolted:.2%} pass a limit at the end; "
        f"{trips.crossings} crossings; kinds unused: {unused or 'none'}"
    )
    assert len(trips.seconds) >= 1250 and late <= 0.01 * len(trips.seconds)
    assert gap < 0.02 and speed < 1
    assert trips.crossings == trips.shared == 0 and jolted == 0
    if name != "nav_test":
        assert median > 30 and rising > 0.2
    if name in ("downtown", "suburb"):
        assert not unused


def test_after_an_hour_no_reservation_has_leaked():
    world, rng = town("suburb", seed=1, tick_rate=30), np.random.default_rng(1)
    # A gull wheels for a fifth of its time by choice, which would hide those that find no perch.
    groups = [world.add(species, count=100, seated=True, routine={"wheeling": 0}) for species in PRESETS]
    for _ in range(360):
        group = groups[rng.integers(len(groups))]
        world.startle(group.positions[rng.integers(len(group))], 10)
        group.remove(rng.choice(group.ids, 3, replace=False))
        group.add(count=3, seated=True)
        crate = world.add_solid(teem.Box(2, at=group.positions[rng.integers(len(group))]))
        world.run(10)
        crate.remove()
    world.run(0.1)
    perches = world.habitat.perches
    held = dict(
        zip(perches.holders[perches.holders >= 0], perches.positions[perches.holders >= 0], strict=True)
    )
    assert len(held) == (perches.holders >= 0).sum()
    for group in groups:
        assert is_in(group, "circle").mean() < 0.2
        for identity, target in zip(group.ids, group.targets, strict=True):
            if identity in held:
                assert np.linalg.norm(held.pop(identity) - target) < 0.3
    assert not held
    has_sat = np.zeros((len(groups), 100), bool)
    for _ in range(PATIENCE_S):
        world.run(1)
        has_sat |= [is_in(group, "rest", "walk") for group in groups]
    assert has_sat.all()
