"""Whole fits, to the real recordings and to tracks with known settings."""

import functools

import pytest

import teem

SWARM = [2, 3, 4, 5, 6, 11, 13, 16, 24]


@pytest.mark.parametrize(
    ("file", "species", "ids"), [("bats-night-1.csv", "bat", None), ("mosquitoes-1.csv", "gnat", SWARM)]
)
def test_a_fit_is_within_a_fifth_of_the_data_that_was_held_out(samples, file, species, ids):
    result = teem.fit(samples / "tracks" / file, species, ids=ids)
    print(result)
    for name in ("speed", "turning", "acceleration", "nearest_neighbor"):
        score = result.scores[name]
        assert score.simulated.percentiles() == pytest.approx(score.real.percentiles(), rel=0.2), name
    score = result.scores["vertical_speed"]
    assert score.simulated.percentiles([50]) == pytest.approx(score.real.percentiles([50]), rel=0.2)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("species", "settings"),
    [
        ("gnat", {"flight": {"speed": 0.8}, "routine": {"radius": 0.25, "whim": 0.45}}),
        ("starling", {"flight": {"speed": 12.5}, "behaviors": {"wander": {"turn": 110}}}),
        ("bat", {"flight": {"speed": 6}, "behaviors": {"wander": {"turn": 150, "rise": 9}}}),
        ("sardine", {"swim": {"speed": 2}, "behaviors": {"separation": {"radius": 0.5}}}),
    ],
)
def test_what_is_called_pinned_down_is_within_15_percent(tmp_path, species, settings, seed):
    world = teem.World(seed=seed)
    world.add_marker((0, 0, 0), name="swarm")
    known = world.add(species, count=60, at=(0, 0, 0), **settings).species.model_dump()
    world.run(10)
    teem.bake(world, tmp_path / "tracks.npz", seconds=30)
    # The ten settings of a swarm stand in for each other, so that none is pinned down among them all.
    vary = ["flight.speed", "routine.radius", "routine.whim"] if species == "gnat" else None
    result = teem.fit(tmp_path / "tracks.npz", species, vary=vary)
    print(result)
    pinned = {name: each.value for name, each in result.settings.items() if each.is_pinned}
    assert pinned
    for name, value in pinned.items():
        assert value == pytest.approx(functools.reduce(dict.get, name.split("."), known), rel=0.15), name
