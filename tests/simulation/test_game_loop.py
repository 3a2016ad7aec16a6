"""Calls as games make them: at every frame, in any order, and with uneven frames."""

import inspect
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.perching_birds import is_in

import teem

TICK = 1 / 60
SPECIES = ("pigeon", "starling", "monarch")


def square(seed):
    """Sitters and fliers, with one of everything that can be set."""
    habitat = teem.Habitat(teem.Terrain.flat(size=200))
    world = teem.World(habitat, seed=seed, threads=1, day=teem.Day(hour=10, length=600))
    world.add_solid(teem.Box((8, 8, 2), at=(0, 0, 1)), name="cart")
    world.add_perch([(20, y, 2) for y in range(6)], kind="flower", name="bed")
    world.add_threat((60, 0, 5), 8, name="cat")
    world.add_marker((0, 30, 10), name="flag")
    world.add_trigger((-40, 0), 10, mode="cluster", name="gate")
    world.add("pigeon", count=8, at=(0, 0, 2), seated=True, routine={"rest": 20})
    world.add("starling", count=30, at=(0, 0, 30))
    world.add("monarch", count=4, at=(20, 2, 2), seated=True)
    return world


def setters(world, rng):
    """For each setter, a call with some value. It may be made any number of times."""
    group, (x, y) = world.groups[rng.choice(SPECIES)], rng.uniform(-3, 3, 2).tolist()
    cart, cat, amount = world.solids["cart"], world.threats["cat"], float(rng.uniform(1, 2))
    mode, around = rng.choice(["cluster", "free"]), [None, "flag", (x, y, 9)][rng.integers(3)]
    style = rng.choice(["run_away", "run_around"])
    changes = [{"scale": amount}, {"behaviors": {"wander": amount}}, {"flight": {"max_turn": 200 * amount}}]
    change = changes[rng.integers(len(changes))]
    return {
        "World.sky": lambda: setattr(world, "sky", world.sky),
        "World.hour": lambda: setattr(world, "hour", world.hour),
        "World.wind": lambda: setattr(world, "wind", teem.Wind(speed=amount)),
        "World.current": lambda: setattr(world, "current", teem.Wind(speed=amount)),
        "World.camera": lambda: setattr(world, "camera", world.camera),
        "World.observer": lambda: setattr(world, "observer", (x - 25, y, 2)),
        "World.budget": lambda: setattr(world, "budget", int(20 * amount)),
        "World.set_sight": lambda: world.set_sight((x, y, 1), distance=50 * amount),
        "Group.set": lambda: group.set(**change),
        "Group.set_mode": lambda: group.set_mode(mode, blend=amount, around=around),
        "Solid.move": lambda: cart.move((x / 20, y / 20, 1), rotation=amount),
        "Solid.at": lambda: setattr(cart, "at", (x / 20, y / 20, 1)),
        "Perch.move": lambda: world.perches["bed"].move([(20 + x / 50, y, 2) for y in range(6)]),
        "Marker.move": lambda: world.markers["flag"].move((x, 30, 10)),
        "Trigger.move": lambda: world.triggers["gate"].move((x - 28, y)),
        "Threat.move": lambda: cat.move((x + 12, y, 5)),
        "Threat.radius": lambda: setattr(cat, "radius", 8 * amount),
        "Threat.style": lambda: setattr(cat, "style", style),
    }


SETTERS = tuple(setters(square(0), np.random.default_rng(0)))


def test_no_setter_is_left_out():
    world = square(0)
    owners = world, world.groups["pigeon"], world.solids["cart"], world.threats["cat"]
    found = {
        f"{type(owner).__name__}.{name}"
        for owner in owners
        for name, member in inspect.getmembers(type(owner))
        if name.startswith(("set", "move")) or (isinstance(member, property) and member.fset)
    }
    assert found - {"Threat.at"} <= set(SETTERS)


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.permutations(SETTERS))
def test_saying_again_what_holds_changes_nothing(seed, order):
    once, often = square(seed), square(seed)
    for index, name in enumerate(order):
        say, repeat = (setters(world, np.random.default_rng([seed, index]))[name] for world in (once, often))
        say()
        for dt in np.random.default_rng(index).uniform(0, 0.06, 6):
            repeat(), repeat()
            once.step(dt), often.step(dt)
        assert once.state_hash() == often.state_hash(), name


LOOKS = (
    lambda world, shade: world.groups["pigeon"].set(body={"color": f"#{round(255 * shade):02x}3030"}),
    lambda world, shade: world.groups["monarch"].set(body={"color": f"#30{round(255 * shade):02x}30"}),
    lambda world, shade: world.groups["starling"].set(body={"color": f"#3030{round(255 * shade):02x}"}),
    lambda world, shade: setattr(world, "sky", teem.Sky(clouds=shade)),
    lambda world, shade: setattr(world, "camera", teem.Camera(position=(shade, 9, 9), target=(0, 0, 0))),
)


@pytest.mark.parametrize("seed", range(3))
def test_a_change_of_looks_changes_no_behavior(seed):
    plain, painted = square(seed), square(seed)
    for index, change in enumerate(np.random.default_rng(seed).permutation(LOOKS * 4)):
        for world in (plain, painted):
            world.solids["cart"].move((index / 30, 0, 1), rotation=index / 2)
        change(painted, index / 20)
        plain.step(0.05), painted.step(0.05)
    for name in SPECIES:
        for column in ("positions", "velocities", "states"):
            assert np.array_equal(*(getattr(world.groups[name], column) for world in (plain, painted)))
    assert is_in(painted.groups["pigeon"], "rest", "walk").sum() >= 6


def crowd(seed, shape):
    world = teem.World(threads=1, seed=seed)
    solid = world.add_solid(shape)
    seek = {"seek": {"target": (0, 0, 50), "radius": 5}}
    return world, solid, world.add("starling", count=150, at=(0, 0, 50), radius=8, behaviors=seek)


@pytest.mark.parametrize("seed", range(3))
def test_a_wall_passes_through_nobody_however_long_the_frames_are(seed):
    world, wall, flock = crowd(seed, teem.Box((0.2, 400, 400), at=(-15, 0, 50), perches=False))
    for dt in np.random.default_rng(seed).choice([0.004, TICK, 0.05, 0.24, 0.6], 12):
        wall.move((wall.at[0] + 40 * dt, 0, 50))
        world.step(dt)
    world.step(TICK)
    assert wall.at[0] > 15 and (flock.positions[:, 0] > wall.at[0]).all()


@pytest.mark.parametrize(("size", "degrees_a_second"), [(24, 360), (24, 720), (6, 720)])
def test_a_turning_plate_passes_through_nobody(size, degrees_a_second):
    world, plate, flock = crowd(1, teem.Box((size, 0.2, size), at=(0, 0, 50), perches=False))

    def seen_from_the_plate():
        x, y, z = (flock.positions - (0, 0, 50)).T
        turned = (x + 1j * y) * np.exp(-1j * np.radians(degrees_a_second * world.time))
        return np.column_stack([turned.real, turned.imag, z])

    near = 0
    for tick in range(1, 200):
        old = seen_from_the_plate()
        plate.move(rotation=degrees_a_second * tick * TICK)
        world.step(TICK)
        new = seen_from_the_plate()
        is_within = (np.maximum(abs(old), abs(new))[:, [0, 2]] < size / 2 - 1).all(axis=1)
        assert (old[is_within, 1] * new[is_within, 1] > 0).all()
        near += (is_within & (abs(new[:, 1]) < 1)).sum()
    assert near > 20


def test_a_teleported_wall_shoves_nobody():
    world, wall, flock = crowd(1, teem.Box((0.2, 400, 400), at=(-15, 0, 50), perches=False))
    wall.move((15, 0, 50), teleport=True)
    world.step(0.2)
    assert (flock.positions[:, 0] < 15).all()


def test_a_move_that_no_tick_has_met_yet_is_saved():
    world, wall, _ = crowd(1, teem.Box((0.2, 400, 400), at=(-15, 0, 50), perches=False))
    world.step(0.1)
    wall.move((0, 0, 50), rotation=10)
    world.save(file := io.BytesIO())
    twin = teem.restore(io.BytesIO(file.getvalue()))
    world.step(0.2), twin.step(0.2)
    assert twin.state_hash() == world.state_hash()


@pytest.mark.parametrize("at", [(3, 4), [3.0, 4.0, 0], np.array([3, 4, 0]), np.float32([3, 4]), ("3", 4)])
def test_a_moved_solid_is_in_its_new_place_for_all_who_ask(at, tmp_path):
    world = teem.World()
    crate = world.add_solid(teem.Box(2, at=(9, 9, 9), rotation=90), name="crate")
    crate.move(at)
    assert np.allclose(world.habitat.triangles().mean(axis=(0, 1)), (3, 4, 0), atol=0.4)
    crate.move((5, 6, 7))
    world.save(tmp_path / "game.teem")
    assert teem.restore(tmp_path / "game.teem").solids["crate"].shape.at == (5, 6, 7)
    for wrong in [(1, float("nan")), (1, 2, 1e10), (1,), (1, 2, 3, 4)]:
        with pytest.raises(teem.TeemError, match="at"):
            crate.move(wrong)
    crate.move((1, 2, 3))
    crate.remove()
    assert (crate.at, crate.shape.at, crate.shape.rotation) == ((1, 2, 3), (1, 2, 3), 90)
