"""Slips that newcomers make are refused with the cure, or do what was meant."""

from typing import ClassVar

import pytest

import teem
from teem.behaviors.base import BEHAVIORS, Behavior
from teem.measure import measure, register
from teem.routines.base import ROUTINES, Routine


@pytest.fixture
def world():
    world = teem.World()
    world.add("starling", count=3)
    return world


def test_a_misspelled_attribute_is_refused(world):
    with pytest.raises(teem.TeemError, match="did you mean 'observer'"):
        world.obsever = (0, 0, 0)
    with pytest.raises(teem.TeemError, match=r"'speed'.*group\.set"):
        world.groups["starling"].speed = 3
    with pytest.raises(teem.TeemError, match="did you mean 'radius'"):
        world.add_threat((0, 0)).radus = 3
    assert not hasattr(world, "obsever")


def test_a_subclass_may_have_attributes_of_its_own():
    class Level(teem.World):
        def win(self, points=1):
            self.score = points

    level = Level()
    level.win(points=3)
    assert level.score == 3


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda world: world.add_threat((0, 0), radus=3), "radius"),
        (lambda world: world.add_perch((0, 0), kinds="post"), "kind"),
        (lambda world: world.startle((0, 0), raduis=3), "radius"),
        (lambda world: world.run(second=1), "seconds"),
        (lambda world: world.groups["starling"].add(cont=1), "count"),
        (lambda world: world.groups["starling"].set_mode("free", blnd=1), "blend"),
        (lambda world: world.add_solid(teem.Box(1)).move(rotate=9), "rotation"),
        (lambda world: teem.bake(world, "never.npz", secs=1), "seconds"),
        (lambda _: teem.load("meadow", sed=1), "seed"),
        (lambda _: teem.restore("never.teem", function=[]), "functions"),
        (lambda _: teem.Habitat(terain=None), "terrain"),
        (lambda _: teem.Terrain.hills(sise=100), "size"),
        (lambda _: teem.City.generate("suburb", sead=1), "seed"),
        (lambda _: teem.behavior(memroy={}), "memory"),
    ],
)
def test_a_misspelled_keyword_gets_the_nearest(world, call, meant):
    with pytest.raises(teem.TeemError, match=f"unknown keyword .*did you mean '{meant}'"):
        call(world)


def test_a_list_of_species_is_a_mix_in_equal_shares():
    listed = teem.Species.load(["monarch", "morpho"])
    assert listed == teem.Species.load({"monarch": 1, "morpho": 1})
    assert list(teem.World().add(["monarch", "morpho"], count=4).bodies) == ["monarch", "morpho"]
    with pytest.raises(teem.TeemError, match="at least one species"):
        teem.Species.load([])


@pytest.mark.parametrize(
    ("modes", "place"),
    [
        ("tight", "modes"),
        ({"cohesion": 25}, "modes.cohesion"),
        ({"tight": {"behaviors": {"cohesion": 25}}}, "modes.tight.behaviors"),
        ({"tight": {"cohesion": {"weight": 25}}}, "modes.tight.cohesion"),
    ],
)
def test_a_wrongly_nested_mode_is_shown_the_right_way(modes, place):
    with pytest.raises(teem.TeemError, match=rf"^{place}: .*modes = {{ tight = {{ cohesion = 20 }} }}"):
        teem.Species.load("starling", modes=modes)


def test_a_helicopter_is_seated_only_on_what_it_lands_on():
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=300), plants=False))
    world.add_perch((0, 0, 0.5), kind="bench")
    with pytest.raises(teem.TeemError, match="stands only on 'helipad'"):
        world.add("helicopter", count=1, seated="bench")
    assert len(world.add("helicopter", count=1, seated="bench", routine={"kinds": ["bench"]})) == 1


def test_a_sky_in_2d_gets_a_warning(tmp_path):
    (tmp_path / "flat.toml").write_text("dimensions = 2\n[sky]\nhaze = 3\n", encoding="utf-8")
    with pytest.warns(teem.TeemWarning, match="sky: has no effect in 2D"):
        teem.load(tmp_path / "flat.toml")


def test_a_measure_reads_memory_and_is_told_its_full_name(world):
    @teem.behavior(memory={"ticks": 0})
    def counting(animals):
        animals.memory["ticks"] += 1
        return 0, 0, 0

    world.groups["starling"].set(behaviors={"counting": 1})
    register(lambda animals: animals.memory["counting.ticks"].mean(), name="ticks")
    assert measure(world, warmup=0.5, seconds=0).medians["starling"]["ticks"] == 30
    with pytest.raises(teem.TeemError, match=r"unknown memory 'ticks'.*counting\.ticks"):
        world.groups["starling"].memory["ticks"]


@pytest.mark.parametrize(("known", "base"), [(BEHAVIORS, Behavior), (ROUTINES, Routine)])
def test_a_users_name_wins_over_a_later_built_in(world, known, base):
    class Later(base):
        name: ClassVar[str] = "from_a_later_version"

    calls = []

    def from_a_later_version(animals):
        calls.append(animals.tick)
        return (0, 0, 0) if base is Behavior else None

    try:
        assert known[Later.name] is Later
        if base is Behavior:
            teem.behavior(from_a_later_version)
            world.groups["starling"].set(behaviors={Later.name: 1})
        else:
            teem.routine(states=["fly"])(from_a_later_version)
            world.groups["starling"].set(routine=Later.name)
        world.run(0.1)
        assert len(calls) == 6
    finally:
        del known[Later.name]
