"""Groups, their arrays, edits and events."""

import numpy as np
import pytest
from support.flocks import SEEDS, only, over, speeds, track

import teem


def test_arrays_are_in_id_order_read_only_and_never_change():
    world = teem.World(seed=1)
    flock = world.add("starling", count=300)
    world.run(1.5)
    shapes = {"ids": (), "positions": (3,), "velocities": (3,), "orientations": (4,), "states": ()}
    arrays = {name: getattr(flock, name) for name in shapes}
    copies = {name: array.copy() for name, array in arrays.items()}
    world.run(1.5)
    for name, array in arrays.items():
        assert array.shape == (300, *shapes[name])
        assert not array.flags.writeable
        assert np.array_equal(array, copies[name])
    assert flock.ids.dtype == np.int64
    assert np.array_equal(flock.ids, np.arange(300))
    assert flock.positions.dtype == np.float64
    assert np.allclose(np.linalg.norm(flock.orientations, axis=1), 1, atol=1e-5)


def test_rows_stay_with_their_animals_while_storage_is_reordered():
    world = teem.World(seed=1)
    flock = world.add("starling", count=500)
    steps = speeds(np.diff(track(world, flock, 3), axis=0))
    assert steps.max() <= flock.species.flight.max_speed / 60 + 1e-5


def test_groups_keep_their_order_and_need_unique_names():
    world = teem.World()
    world.add("starling", count=2)
    world.add("Bat", count=3)
    with pytest.raises(teem.TeemError, match="'starling' already"):
        world.add("starling", count=1)
    world.add("starling", count=1, name="more")
    assert {name: len(group) for name, group in world.groups.items()} == {"starling": 2, "bat": 3, "more": 1}
    assert list(world.groups) == ["starling", "bat", "more"]
    world.remove("bat")
    assert list(world.groups) == ["starling", "more"]


def test_ids_are_never_reused():
    world = teem.World()
    flock = world.add("starling", count=10)
    flock.remove(flock.ids[5:])
    assert flock.add(count=2).tolist() == [10, 11]
    assert world.add("bat", count=1).ids.tolist() == [12]
    assert flock.ids.tolist() == [0, 1, 2, 3, 4, 10, 11]


@pytest.mark.parametrize("seed", SEEDS)
def test_edits_leave_the_others_undisturbed(seed):
    worlds = teem.World(seed=seed), teem.World(seed=seed)
    calm, edited = (world.add(only(wander=1, cohesion=2, separation=9), count=200) for world in worlds)
    for _ in range(5):
        strangers = edited.add(count=70, at=(5000, 0, 0))
        for world in worlds:
            world.run(0.4)
        edited.remove(strangers[::2])
    assert np.array_equal(edited.positions[:200], calm.positions)
    before = dict(zip(edited.ids, edited.positions.tolist(), strict=True))
    edited.remove(edited.ids[::3])
    assert [before[each] for each in edited.ids] == edited.positions.tolist()


def test_a_failed_edit_changes_nothing():
    world = teem.World()
    flock = world.add("starling", count=10)
    before = world.state_hash()
    for edit in (
        lambda: flock.remove([1, 99]),
        lambda: flock.remove([0.5]),
        lambda: flock.add(positions=[[0, 0, np.nan]]),
        lambda: flock.set(scale=2, flight={"sped": 3}),
        lambda: world.add("bat", count=-1),
    ):
        with pytest.raises(teem.TeemError):
            edit()
    assert world.state_hash() == before
    assert flock.species.scale == 1


def test_events_tell_what_the_last_step_did():
    world = teem.World()
    flock = world.add("starling", count=3)
    places = flock.positions
    flock.remove([1])
    world.step(1 / 60)
    events = world.events
    assert events.kind.tolist() == ["spawned"] * 3 + ["removed"]
    assert events.id.tolist() == [0, 1, 2, 1]
    assert events.group.tolist() == ["starling"] * 4
    assert np.array_equal(events.position, places[[0, 1, 2, 1]])
    assert events.time.tolist() == [0] * 4
    world.step(1 / 60)
    assert len(world.events) == 0
    assert world.events.position.shape == (0, 3)


def test_an_empty_group_steps():
    world = over(teem.Terrain.flat())
    flock = world.add("starling", count=0)
    world.run(1)
    assert world.tick == 60
    assert flock.positions.shape == (0, 3)
    assert len(flock.poses()) == len(flock.flock_labels) == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_two_numbers_start_in_the_height_band_and_three_are_absolute(seed):
    terrain = teem.Terrain.hills(size=600, height_range=(500, 560), seed=seed)
    world = over(terrain, seed=seed)
    flock = world.add("starling", count=400, at=(100, -50), radius=30)
    band, heights = (
        flock.species.behaviors["height_band"],
        flock.positions[:, 2] - terrain.height(flock.positions),
    )
    assert band.min <= heights.min() and heights.max() <= band.max
    assert 25 < speeds(flock.positions[:, :2] - (100, -50)).max() <= 30
    high = world.add("bat", count=400, at=(0, 0, 900), radius=10)
    assert speeds(high.positions - (0, 0, 900)).max() <= 10


def test_explicit_positions_and_velocities_are_kept():
    positions, velocities = [[0, 0, 10], [3, 4, 12]], [[9, 0, 0], [0, -8, 1]]
    flock = teem.World().add("starling", positions=positions, velocities=velocities)
    assert flock.positions.tolist() == positions
    assert flock.velocities.tolist() == velocities


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"count": -5}, "count"),
        ({"count": 2.5}, "count"),
        ({"count": 10**9}, "count"),
        ({"at": (0, 0)}, "count"),
        ({"count": 5, "at": (np.nan, 0)}, "at"),
        ({"count": 5, "at": (0, 0, -50), "radius": 3}, "under the ground"),
        ({"count": 5, "at": (9000, 0)}, "outside the bounds"),
        ({"count": 5, "radius": -1}, "radius"),
        ({"count": 5, "raduis": 1}, "did you mean 'radius'"),
        ({"count": 5, "speed": 1}, "flight.speed"),
        ({"count": 3, "positions": np.ones((2, 3))}, "2 rows for 3"),
        ({"count": 5, "behaviors": {"cohesoin": 1}}, "did you mean 'cohesion'"),
        ({"count": 5, "behaviors": {"seek": 1}}, "behaviors.seek.target"),
    ],
)
def test_bad_arguments_are_named(arguments, named):
    terrain = teem.Terrain(np.array([[-100.0, 0, 0], [0, 0, 0], [0, 0, 0]]), size=1000)
    with pytest.raises(teem.TeemError, match=named):
        over(terrain).add("starling", **arguments)


def test_scale_enlarges_the_whole_flight():
    tracks = []
    for scale in (1, 4):
        world = teem.World(seed=5)
        tracks.append(track(world, world.add("starling", count=60, at=(0, 0, 0), scale=scale), 1))
    assert np.allclose(tracks[1], 4 * tracks[0], atol=0.02)


def test_set_retunes_a_running_group():
    world = teem.World(seed=1)
    flock = world.add("starling", count=100)
    world.run(1)
    flock.set(flight={"speed": 15})
    world.run(6)
    assert speeds(flock.velocities).mean() == pytest.approx(15, abs=0.7)


@pytest.mark.parametrize("edge", ["turn", "wrap"])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_animals_keep_within_the_bounds(edge, dimensions):
    low, high = (-60, -40, 0)[:dimensions], (60, 40, 50)[:dimensions]
    world = teem.World(dimensions=dimensions, bounds=teem.Bounds(min=low, max=high, edge=edge), seed=2)
    flock = world.add("starling", count=150)
    path = track(world, flock, 40)
    assert (path[..., :dimensions] >= low).all() and (path[..., :dimensions] <= high).all()
    assert (speeds(np.diff(path, axis=0)).max() > 30) == (edge == "wrap")
    assert flock.contacts < 0.001 * 150 * len(path)
    assert dimensions == 3 or not path[..., 2].any()
