"""What the viewer does to a world and to its scene file. None of it needs a window."""

import re
import tomllib

import numpy as np
import pytest
from support.filmed_worlds import flock, posts

import teem
from teem.render.camera.animal_finder import drawables_of
from teem.render.scenery import Scenery
from teem.scene.template import template
from teem.species.presets import built_in
from teem.viewer.navigation import Navigation
from teem.viewer.outline import species_outline
from teem.viewer.saving import Place, toml_text
from teem.viewer.session import Session

COMMENT = re.compile("# .*")
GROUP = '# My scene.\n[[group]]\nspecies = "starling"  # the usual\ncount = 5\n'
OTHER_GROUP = '\n# The second.\n[[group]]\nspecies = "bat"\ncount = 3\n'
LAYOUTS = {
    "bare": GROUP + OTHER_GROUP,
    "no last line end": GROUP.rstrip(),
    "one table": GROUP.replace("[[group]]", "[group]"),
    "dotted": GROUP
    + "behaviors.cohesion.weight = 3  # tight\nflight.beat = 9\nbehaviors.wander = 2\n"
    + OTHER_GROUP,
    "short": GROUP + 'behaviors.cohesion = 3  # tight\nroutine = "flocking"\n' + OTHER_GROUP,
    "inline": GROUP + "behaviors = { cohesion = { weight = 3 }, wander = 2 }  # mine\n" + OTHER_GROUP,
    "headers": GROUP + "\n# Close.\n[group.behaviors.cohesion]\nweight = 3  # tight\n" + OTHER_GROUP,
    "one header": GROUP + "[group.behaviors]\ncohesion = 3\nwander.weight = 2\n[sky]\nhaze = 2\n",
    "own camera": "[camera]\nposition = [0, 0, 9]\ntarget = [0, 1, 0]\n" + GROUP,
    "inline groups": 'group = [{ species = "starling", count = 5 }]  # all\n',
    "windows": (GROUP + OTHER_GROUP).replace("\n", "\r\n"),
    "teem new": template().replace('generate = "hills"', 'generate = "flat"').replace("2000 ", "5 "),
}
EDITS = [
    (Place("starling", ("behaviors", "cohesion", "weight")), 12.5),
    (Place("starling", ("behaviors", "cohesion", "radius")), 4.0),
    (Place("starling", ("behaviors", "wander", "priority")), 2),
    (Place("starling", ("behaviors", "stay_home")), {"weight": 2.0}),
    (Place("starling", ("behaviors", "stay_home", "radius")), 70.0),
    (Place("starling", ("flight", "speed")), 9.0),
    (Place("starling", ("body", "color")), "#aa3300"),
    (Place("starling", ("routine",)), "visit_posts"),
    (Place("starling", ("routine", "rest_time")), 8.0),
    (Place(None, ("sky", "haze")), 3.0),
    (Place(None, ("camera",)), teem.OrbitCamera(distance=30)),
]


def opened(scene):
    session = Session(scene, None, None)
    session.load()
    return settled(session)


def settled(session):
    while session.task:
        session.poll()
    return session


def reloaded(session, text):
    session.file.write_text(text)
    session.poll()
    session.poll()
    assert session.task
    return settled(session)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_saved_scene_has_the_tuned_settings_and_all_its_comments(tmp_path, layout):
    file, old = tmp_path / "scene.toml", LAYOUTS[layout]
    file.write_bytes(old.encode())
    session = opened(file)
    for place, value in EDITS:
        session.tune(place, value)
    session.save()
    tuned, saved, new = session.world, teem.load(file), file.read_bytes().decode()
    assert [each.species for each in saved.groups.values()] == [
        each.species for each in tuned.groups.values()
    ]
    assert (saved.sky, saved.camera) == (tuned.sky, tuned.camera)
    assert COMMENT.findall(new) == COMMENT.findall(old)
    assert ("\r\n" in new) == (layout == "windows") and not session.unsaved
    if OTHER_GROUP in old:
        assert OTHER_GROUP in new
    session.poll()
    session.poll()
    assert session.task is None, "its own save is no reason to start over"


@pytest.mark.filterwarnings("ignore:.*where its head is")
@pytest.mark.parametrize("key", ["model", "body.model"])
def test_a_setting_of_a_model_is_saved_beside_its_file(tmp_path, key):
    (tmp_path / "dart.obj").write_text("v 0 0 1\nv 1 0 0\nv -1 0 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n")
    (tmp_path / "scene.toml").write_text(f'{GROUP}{key} = "dart.obj"\n')
    session = opened(tmp_path / "scene.toml")
    session.tune(Place("starling", ("body", "model", "tint")), 0.5)
    session.save()
    tuned = session.world.groups["starling"].species
    assert teem.load(session.file).groups["starling"].species == tuned
    assert all(toml_text(leaf.value) for leaf in species_outline(tuned).leaves() if leaf.value is not None)


@pytest.mark.filterwarnings("ignore:.*where its head is")
def test_a_file_that_is_chosen_is_saved_by_its_way_from_the_scene(tmp_path):
    (tmp_path / "dart.obj").write_text("v 0 0 1\nv 1 0 0\nv -1 0 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n")
    (tmp_path / "scene.toml").write_text(GROUP)
    session = opened(tmp_path / "scene.toml")
    session.tune(Place("starling", ("body", "model")), {"file": str(tmp_path / "dart.obj")})
    session.save()
    assert tomllib.loads(session.file.read_text())["group"][0]["body"]["model"] == {"file": "dart.obj"}


def test_a_mixed_group_is_tuned_and_saved_kind_by_kind(tmp_path):
    (tmp_path / "scene.toml").write_text(
        '[[group]]\nname = "mix"\nspecies = { monarch = 3, morpho = 1 }\ncount = 9\nat = [0, 0, 2]\n'
    )
    session = opened(tmp_path / "scene.toml")
    session.tune(Place("mix", ("kinds", "morpho", "body", "span")), 0.2)
    session.save()
    assert teem.load(session.file).groups["mix"].species == session.world.groups["mix"].species


def test_a_built_in_scene_is_saved_to_a_new_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "barn.toml").write_text("mine")
    original = built_in("scene")["barn"].read_bytes()
    session = opened("barn")
    session.tune(Place("bat", ("flight", "beat")), 7.0)
    session.save()
    assert teem.load("barn-2.toml").groups["bat"].species.flight.beat == 7
    assert (tmp_path / "barn.toml").read_text() == "mine"
    assert built_in("scene")["barn"].read_bytes() == original


def test_a_broken_file_leaves_the_old_world_running_and_is_not_saved_over(tmp_path):
    file = tmp_path / "scene.toml"
    file.write_text(GROUP)
    session = opened(file)
    old = session.world
    reloaded(session, GROUP + "cont = 9\n").advance(0.1)
    assert "did you mean 'count'" in session.error
    assert session.world is old and old.tick == 6
    with pytest.raises(teem.TeemError, match="has changed since"):
        session.save()
    reloaded(session, GROUP.replace("5", "8"))
    assert session.error is None and len(session.world.groups["starling"]) == 8


def test_a_refused_setting_is_not_kept():
    session = opened(flock()[0])
    with pytest.raises(teem.TeemError, match="speed"):
        session.tune(Place("starling", ("flight", "speed")), -1.0)
    assert not session.edits
    with pytest.raises(teem.TeemError, match="no scene file"):
        session.save()


def test_speed_and_single_steps_show_the_same_flight_as_a_plain_run():
    session, twin = opened(flock()[0]), flock()[0]
    session.shift_speed(9)
    session.advance(0.1)
    session.step()
    session.advance(0.1)
    twin.run(0.8 + 1 / 60)
    assert session.is_paused and session.world.state_hash() == twin.state_hash()


def test_a_reset_starts_over_with_the_tuning_and_the_mode():
    session = opened(flock(modes={"loose": {"cohesion": 0}})[0])
    start = session.world.groups["starling"].positions
    session.advance(0.1)
    session.tune(Place("starling", ("flight", "speed")), 9.0)
    session.tune(Place("starling", ("mode",)), "loose")
    session.reset()
    birds = session.world.groups["starling"]
    assert session.world.tick == 0 and (birds.positions == start).all()
    assert (birds.species.flight.speed, birds.mode) == (9, "loose")


def test_the_next_take_off_is_foreseen_and_comes_to_pass():
    (world, birds), twin = posts(2), posts(2)[0]
    session, followed = opened(world), []
    session.find_takeoff(np.zeros(3), followed.append)
    session.advance(0.1)
    assert world.tick == 0
    settled(session)
    while session.is_looking_ahead:
        session.advance(0.1)
    twin.run(world.time)
    assert world.state_hash() == twin.state_hash()
    assert birds.state_names[birds.states[followed[0]]] == "rest"
    world.run(1.6)
    assert followed[0] in world.events.id[world.events.kind == "took_off"]


def test_where_nobody_rests_there_is_no_next_take_off():
    with pytest.raises(teem.TeemError, match="ever rests"):
        opened(flock()[0]).find_takeoff(np.zeros(3), print)


def test_a_new_behavior_gets_its_place_in_the_panel_from_its_metadata():
    @teem.behavior
    def updraft(animals, lift=teem.setting(2.0, "How hard it lifts.", unit="m/s²", ge=0, le=9)):  # noqa: B008
        return np.tile((0, 0, lift), (len(animals), 1))

    species = teem.Species.load("starling", behaviors={"updraft": True}, routine="visit_posts")
    leaves = {leaf.keys: leaf for leaf in species_outline(species).leaves()}
    lift = leaves["behaviors", "updraft", "lift"]
    assert (lift.value, lift.about, lift.unit, lift.limits) == (2, "How hard it lifts.", "m/s²", (0, 9))
    assert leaves["routine", "rest_time"].value == 3
    assert "bird" in leaves["body", "shape"].choices


@pytest.mark.parametrize("preset", built_in("species"))
def test_every_setting_of_a_preset_can_be_shown(preset):
    leaves = [leaf for leaf in species_outline(teem.Species.load(preset)).leaves() if leaf.value is not None]
    assert len(leaves) > 40
    for leaf in leaves:
        assert "value" in tomllib.loads(f"value = {toml_text(leaf.value)}")


@pytest.mark.parametrize("dimensions", [2, 3])
def test_no_change_of_camera_makes_the_view_jump(dimensions):
    world = teem.World(dimensions=dimensions)
    world.add("starling", count=20, at=(0, 0))
    navigation, drawables = Navigation(world, Scenery(world), (320, 180)), drawables_of(world)
    navigation.aim(drawables)
    first = navigation.shot
    for change in (navigation.to_orbit, navigation.to_fly, navigation.to_orbit):
        change()
        navigation.aim(drawables)
        assert navigation.shot.position == pytest.approx(first.position)
        assert navigation.shot.target == pytest.approx(first.target)
    navigation.pan(np.array([0.1, 0]))
    navigation.aim(drawables)
    shifts = np.subtract((navigation.shot.position, navigation.shot.target), (first.position, first.target))
    assert shifts[0] == pytest.approx(shifts[1]) and shifts[0].any()


def test_a_reload_keeps_the_panels_changes_but_for_those_that_the_file_makes_too(tmp_path):
    (file := tmp_path / "scene.toml").write_text(GROUP + OTHER_GROUP)
    session = opened(file)
    session.tune(Place("starling", ("flight", "speed")), 9.0)
    session.tune(Place("starling", ("flight", "beat")), 7.0)
    session.tune(Place("bat", ("flight", "beat")), 7.0)
    flight = reloaded(session, GROUP + "flight.beat = 12\n").world.groups["starling"].species.flight
    assert (flight.speed, flight.beat) == (9, 12) and "overrides 2" in session.notice
    session.save()
    assert tomllib.loads(file.read_text())["group"][0]["flight"] == {"beat": 12, "speed": 9}
