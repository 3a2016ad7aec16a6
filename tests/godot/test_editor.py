"""The add-on in the editor, and in an exported game."""

import re
import shutil

import pytest
from support.godot_projects import EXPORT_PRESET, godot, new_project, use_editor

import teem

SOME_SCENES = EXPORT_PRESET.replace(
    '"all_resources"', '"scenes"\nexport_files=PackedStringArray("res://game.tscn")'
).replace('include_filter=""', 'include_filter="addons/teem/*"')
PACKED_SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/teem/nodes/world_3d.gd" id="1"]
[ext_resource type="Script" path="res://addons/teem/nodes/group_3d.gd" id="2"]
[ext_resource type="Resource" path="res://barn.teempack" id="3"]
[sub_resource type="GDScript" id="4"]
script/source = "extends Node3D
func _ready() -> void:
	for group in $World.get_animal_groups():
		print('%s has %d' % [group.name, group.get_animal_count()])
"
[node name="Game" type="Node3D"]
script = SubResource("4")
[node name="World" type="Node3D" parent="."]
script = ExtResource("1")
pack = ExtResource("3")
[node name="Crows" type="Node3D" parent="World"]
position = Vector3(0, 15, 0)
script = ExtResource("2")
species = "crow"
amount = 4
"""


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    project = tmp_path_factory.mktemp("edited")
    return project, use_editor(project)


def test_the_demos_are_previewed_with_gizmos_and_no_warnings(edited):
    _, found = edited
    assert found["previewed"] == [110, True]
    assert (found["gizmos"], found["warnings"], found["dragged"]) == (1, [], [300, 260])


def test_the_inspector_has_the_settings_that_bear_on_the_species(edited):
    shown = edited[1]["shown"]
    assert shown["flight_speed"][1] == teem.Species.load("pigeon").flight.speed
    assert "suffix:m/s" in shown["flight_speed"][0] and "pigeon,rabbit" in shown["species"][0]
    assert {"perching_rest", "cohesion_radius", "seek_target"} <= shown.keys()
    assert shown["seek_weight"][1] == 0
    assert not {"swim_speed", "roosting_rest", "seek_priority"} & shown.keys()


def test_a_saved_scene_holds_only_what_the_user_set(edited):
    project, _ = edited
    for name in ("square", "dive"):
        saved, given = (
            file.read_text()
            for file in (project / f"{name}.tscn", project / f"addons/teem/demos/{name}/{name}.tscn")
        )
        assert re.findall(r'\[node name="(.*?)"', saved) == re.findall(r'\[node name="(.*?)"', given)
    assert '"flight.speed": 12.0' in (project / "square.tscn").read_text()
    assert (project / "new.tscn").read_text().count("[node ") == 2


def test_a_lone_group_is_previewed_and_warns_of_a_wrong_setup(edited):
    count, [warning], switched_off = edited[1]["new"]
    assert count == 50 and "free perches" in warning and switched_off == [0, []]


@pytest.mark.parametrize("files", [EXPORT_PRESET, SOME_SCENES], ids=["all", "some"])
def test_packs_go_along_in_an_exported_game(tmp_path, files):
    project, game = tmp_path / "project", tmp_path / "game"
    project.mkdir(), game.mkdir()
    (world := teem.load("barn")).pack(project / "barn.teempack", detail=3)
    (project / "game.tscn").write_text(PACKED_SCENE)
    (project / "export_presets.cfg").write_text(files)
    new_project(project, '[application]\nrun/main_scene="res://game.tscn"\n')
    godot(project, "--export-pack", "game", game / "game.pck")
    # A whole export puts the library beside the game too, but needs Godot's templates.
    shutil.copytree(project / "addons/teem/bin", game / "addons/teem/bin")
    said = godot(game, "--main-pack", game / "game.pck", "--quit-after", 20)
    counts = {name: len(group) for name, group in world.groups.items()} | {"Crows": 4}
    assert all(f"{name} has {count}" in said for name, count in counts.items()), said
