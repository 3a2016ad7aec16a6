"""Each kind of a mixed group behaves as its own species, and a setting works or is refused."""

import io

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.flocks import speeds
from support.perching_birds import is_in

import teem


def field(**settings):
    return teem.World(teem.Habitat(teem.Terrain.flat(size=600)), seed=2, threads=1, **settings)


def of_kind(group, name):
    return group.poses().kind == list(group.bodies).index(name)


def median_speeds(world, group, names):
    world.run(4)
    logs = {name: [] for name in names}
    for _ in range(20):
        world.run(0.5)
        for name in names:
            logs[name] += list(speeds(group.velocities[of_kind(group, name) & ~is_in(group, "rest")]))
    return [np.median(log) for log in logs.values()]


@pytest.mark.parametrize("names", [("monarch", "cabbage_white"), ("morpho", "monarch"), ("sardine", "koi")])
def test_each_kind_keeps_its_own_pace_in_either_order(names):
    def alone(name):
        world = teem.World(seed=2, threads=1) if name in ("sardine", "koi") else field()
        group = world.add(name, count=20)
        return median_speeds(world, group, list(group.bodies)[:1])[0]

    wanted = dict(zip(names, map(alone, names), strict=True))
    for order in (names, names[::-1]):
        world = teem.World(seed=2, threads=1) if "koi" in names else field()
        group = world.add(dict.fromkeys(order, 1), count=40)
        kinds = [next(kind for kind in group.bodies if name in kind) for name in order]
        assert median_speeds(world, group, kinds) == pytest.approx([wanted[name] for name in order], rel=0.25)


@pytest.mark.parametrize("order", [("starling", "pigeon"), ("pigeon", "starling")])
def test_only_the_kind_that_perches_lands(order):
    world = field()
    group, landed = world.add(dict.fromkeys(order, 1), count=40, at=(0, 0, 20)), set()
    for _ in range(40):
        world.run(1)
        landed |= set(world.events.id[world.events.kind == "landed"])
    assert len(landed) >= 8 and landed <= set(group.ids[of_kind(group, "pigeon")])


def test_a_mix_is_retuned_and_saved_whole():
    world = field()
    group = world.add({"starling": 1, "pigeon": 1}, count=30, at=(0, 0, 20))
    world.run(1)
    group.set(behaviors={"wander": 2})
    group.set_mode("cluster")
    world.run(0.3)
    world.save(file := io.BytesIO())
    twin = teem.restore(io.BytesIO(file.getvalue()))
    world.run(2), twin.run(2)
    assert twin.state_hash() == world.state_hash()


@pytest.mark.parametrize("mix", [("pigeon", "helicopter"), ("monarch", "falcon")])
def test_kinds_that_cannot_share_a_group_are_refused(mix):
    with pytest.raises(teem.TeemError, match="group"):
        field().add(dict.fromkeys(mix, 1), count=2)


@pytest.mark.parametrize(
    "mix", [("pigeon", "falcon"), ("falcon", "pigeon"), ("gull", "helicopter"), ("helicopter", "crow")]
)
def test_a_stored_scene_whose_kinds_cannot_keep_their_routines_opens_with_the_first_ones(mix, tmp_path):
    scene = tmp_path / "scene.toml"
    scene.write_text(f"[[group]]\nspecies = {list(mix)}\ncount = 8\nat = [0, 0, 300]\nradius = 200")
    with pytest.warns(teem.TeemWarning, match=f"a {mix[1]} can't keep its own routine.*two groups"):
        world = teem.load(scene)
    (group,) = world.groups.values()
    world.run(1)
    assert group.state_names == teem.Species.load(mix[0]).routine.state_names
    assert set(mix) <= set(group.bodies) and len(set(group.poses().kind)) > 1


def test_no_leader_of_any_kind_can_be_removed():
    world = field()
    kinds = {}
    for kind, leader in (("starling", "first"), ("gull", "second")):
        world.add("goose", name=leader, count=1, at=(0, 0))
        kinds[kind] = {"settings": {"behaviors": {"follow_leader": {"group": leader}}}}
    world.add(list(kinds), count=10, at=(0, 0), kinds=kinds)
    for leader in ("first", "second"):
        with pytest.raises(teem.TeemError, match=f"follows '{leader}'"):
            world.remove(leader)
    with pytest.raises(teem.TeemError, match=r"behaviors\.follow_leader: unknown group 'third'"):
        world.add("starling", count=1, name="lost", behaviors={"follow_leader": {"group": "third"}})


@pytest.mark.parametrize("max_bank", [0, 40])
def test_a_butterfly_banks_as_far_as_it_is_told(max_bank):
    world = field()
    group, steepest = world.add("monarch", count=20, flight={"max_bank": max_bank}), 0
    for _ in range(100):
        world.run(0.1)
        left = Rotation.from_quat(group.orientations).apply((0, 1, 0))
        steepest = max(steepest, np.degrees(np.arcsin(abs(left[:, 2]).max())))
    assert max_bank / 2 <= steepest <= max_bank + 0.1


@pytest.mark.parametrize(
    ("species", "settings", "place"),
    [
        ("helicopter", {"flight": {"max_bank": 11}}, "flight.max_bank"),
        ("helicopter", {"behaviors": {"cohesion": 3}}, "behaviors.cohesion"),
        ("vicsek", {"flight": {"max_climb": 0.01}}, "flight.max_climb"),
        ("starling", {"body": {"fish": {"width": 0.13}}}, "body.fish"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(species, settings, place):
    with pytest.raises(teem.TeemError, match=f"{place}.*no effect"):
        field().add(species, count=1, **settings)
