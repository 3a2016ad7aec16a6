"""A game that has only the presets' pack, and hands over its own level."""

import io
import math

import numpy as np
import pytest
from support.collision_checker import Checker
from support.environment import ROOT
from support.libraries import Game, RefusedError, api, before_and_after_a_click, output_of, program
from support.manual import blocks

import teem
from teem.species.presets import built_in


@pytest.fixture(scope="module")
def presets(tmp_path_factory):
    file = tmp_path_factory.mktemp("presets") / "presets.teempack"
    teem.World().pack(file, species=sorted(built_in("species")))
    return file


@pytest.mark.filterwarnings("ignore:.*material file")
@pytest.mark.parametrize(("level", "scale"), [("nav_test.obj", 1), ("kaykit/building_A.gltf", 10)])
def test_pigeons_land_on_a_level_and_are_flushed_with_no_crossing(presets, samples, tmp_path, level, scale):
    triangles = teem.Mesh.from_file(samples / "level" / level, scale=scale).triangles().astype(np.float32)
    triangles.tofile(tmp_path / "level")
    said = output_of(program("flush_a_level.c"), presets, tmp_path / "level", tmp_path / "tracks")
    perches, landings, take_offs, flushes = map(int, said.split())
    print(f"{perches} perches, {landings} landings, {take_offs} take-offs, {flushes} flushes")
    assert perches > 60 and landings > 30 and take_offs > 5 and flushes > 2
    tracks = np.fromfile(tmp_path / "tracks").reshape(-1, 60, 3)
    assert (
        Checker(triangles).distances(tracks[:-1].reshape(-1, 3), tracks[1:].reshape(-1, 3), 0.1).min() > 0.02
    )


def meadow(game):
    hill = np.add.outer(np.arange(5), np.arange(5)).astype(np.float32) / 4
    game.add_chunk(0, 0, hill, None), game.add_chunk(1, 0, hill + 1, None), game.remove_chunk(1, 0)
    feet = np.array([(x, y, (x + y) / 32) for x in range(4, 30, 3) for y in range(4, 30, 3)], float)
    game.add_plants(
        np.full(len(feet), api().TEEM_FLOWER, np.uint8), feet, np.full(len(feet), 0.6), len(feet), None
    )
    game.add_group("monarch", None, {"count": 20, "at": [16, 16, math.nan]})
    assert game.populate_chunk(game.add_group("cabbage_white", None, None), 0, 0) == game.animal_count(1)


def pool(game):
    game.add_box([30, 30, 1], {"at": [0, 0, -6], "is_level": 1})
    game.add_capsule([0, 0, -6], [0, 0, 2], 0.5, {"rotation": [0.1, 0, 0, 1]})
    game.set_sea(0), game.set_bounds([-15, -15, -7], [15, 15, 9], 0)
    game.add_group("sardine", None, {"count": 50, "at": [5, 5, -3]})


def platforms(game):
    game.add_tile_grid(np.array([[0] * 9] * 5 + [[1] * 9], np.uint8), 9, 6, 2, {"is_level": 1})
    game.add_outline([4, 5, 9, 5, 9, 6, 4, 6], 4, 1, None)
    game.add_group("sparrow", None, {"count": 8, "is_seated": 1})


LEVELS = {
    meadow: ({"chunk_size": 32, "chunk_samples": 5}, lambda game: "rest" in game.states()),
    pool: ({"seed": -5}, lambda game: (np.abs(game.positions()[:, 2] + 2.75) < 2.75).all()),
    platforms: ({"view": 2, "tick_rate": 50}, lambda game: (game.positions()[:, 1] > 2).all()),
}


@pytest.mark.parametrize("build", LEVELS)
def test_a_level_is_lived_in_and_goes_on_the_same_from_a_save(presets, build):
    settings, is_right = LEVELS[build]
    build(game := Game(presets, settings))
    game.run(20)
    assert is_right(game)
    restored = teem.restore(io.BytesIO(game.saved(False)))
    restored.save(snapshot := io.BytesIO())
    twins = Game(game.saved(False)), restored, teem.restore(io.BytesIO(snapshot.getvalue()))
    for _ in range(300):
        for each in (game, *twins):
            each.step(1 / 60)
    assert [each.state_hash() for each in twins] == [game.state_hash()] * 3


def test_every_preset_can_be_added(presets):
    game = Game(presets, {})
    names = [game.species_name(index) for index in range(game.species_count())]
    assert names == sorted(built_in("species"))
    # Walkers need a floor, and ducks and fish water.
    game.add_box([20_000, 100, 1], {"at": [0, 0, 90]})
    game.set_sea(50)
    for index, name in enumerate(names):
        depth = 40 if teem.Species.load(name).swim else 100
        game.add_group(name, None, {"count": 2, "at": [200 * index, 0, depth]})
    game.run(1)
    assert all(np.isfinite(game.positions(group)).all() for group in range(len(names)))


def test_the_example_shows_birds_that_a_click_scares(presets):
    pictures = before_and_after_a_click(presets, 2)
    calm, scared = (np.asarray(each.convert("RGB")).astype(int) for each in pictures)
    assert (calm == (207, 234, 247)).all(axis=2).sum() > 200_000
    assert (np.abs(calm - scared).max(axis=2) > 40).sum() > 1000


def test_the_manuals_c_compiles(tmp_path):
    given = """void *bytes, size_t size, float *xyz, int vertex_count, uint32_t *indices,
        int triangle_count, double dt, double *player_position, double *camera_position,
        teem_instance *instances, int capacity, teem_event *events, int event_capacity"""
    first, *others = (text for language, text in blocks(ROOT / "docs" / "embedding.md") if language == "c")
    code = f'#include <stdio.h>\n#include "teem.h"\nvoid play({given}) {{ {{ {first} }} {"".join(others)} }}'
    (tmp_path / "manual.c").write_text(f"{code}\nint main(void) {{ return 0; }}")
    assert program(tmp_path / "manual.c", flags=("-Wno-unused-variable",)).exists()


def add_block(game, size, at):
    corners = teem.Box(size).triangles().astype(np.float32).reshape(-1)
    return game.add_triangles(corners, len(corners) // 3, None, len(corners) // 9, {"at": at, "is_level": 1})


def test_floors_are_the_same_whether_the_level_came_before_the_animals_or_after(presets):
    tracks = []
    for is_late in (False, True):
        game = Game(presets, {})
        add_block(game, (20, 80, 1), (-30, 0, -0.5)), add_block(game, (80, 20, 1), (0, -30, -0.5))
        if is_late:
            group = game.add_group("starling", None, None)
        game.remove(add_block(game, (9, 9, 1), (30, 30, -0.5)))
        add_block(game, (30, 12, 1), (0, 10, -0.5)), add_block(game, (2, 2, 1), (-30, 0, -0.5))
        if not is_late:
            group = game.add_group("starling", None, None)
        game.add_animals(group, {"count": 30, "at": [-20, -20, 10]})
        game.run(20)
        tracks.append(game.positions(group))
    assert np.array_equal(*tracks)


def test_an_observer_with_no_height_slows_nobody_near_it_in_2d(presets):
    game = Game(presets, {"view": 1})
    game.add_group("sardine", None, {"count": 5})
    game.set_observer([0, 0, math.nan])
    game.run(1)
    for _ in range(4):
        before = game.positions()
        game.step(1 / 60)
        assert (game.positions() != before).any(axis=1).all()


def test_a_budget_slows_far_animals_and_is_saved(presets):
    game = Game(presets, {"view_distance": 50})
    game.add_group("starling", None, {"count": 32, "at": [85, 0, 0], "radius": 3})
    game.set_observer([0, 0, 0])
    game.set_budget(2)
    game.run(0.1)
    game, steps = Game(game.saved()), 0
    for _ in range(16):
        before = game.positions()
        game.step(1 / 60)
        steps += (game.positions() != before).any(axis=1).sum()
    assert game.budget() == 2 and 16 <= steps <= 40
    with pytest.raises(RefusedError, match="budget"):
        game.set_budget(-1)
