"""A game with fish and butterflies, that is saved and goes on."""

import io
import runpy
import shutil

import numpy as np
import pygame
import pytest
from PIL import Image
from support.environment import ROOT

import teem
from teem.adapters.pygame import PixelWorld

GARDEN = ROOT / "examples" / "garden.py"


@pytest.mark.parametrize("edge", ["turn", "wrap"])
@pytest.mark.parametrize("seed", range(3))
def test_fliers_keep_above_a_side_views_water_and_fish_below(edge, seed):
    sea = PixelWorld((900, 600), view="side", water_line=300, edge=edge, seed=seed)
    fliers = [sea.add("monarch", count=30, length=12), sea.add("starling", count=20, length=8)]
    fish = sea.add("sardine", count=30, length=20)
    for _ in range(100):
        heights = np.concatenate([each.positions[:, 1] for each in fliers])
        assert 0 < heights.min() <= heights.max() < 300 < fish.positions[:, 1].min()
        sea.step(0.1)
    assert np.ptp(fliers[0].positions[:, 1]) > 100, "they use the air that they have"


def test_fliers_need_air():
    with pytest.raises(teem.TeemError, match="no air to fly in"):
        PixelWorld((900, 600), view="side", water_line=0).add("monarch", count=1)


def test_a_restored_game_keeps_its_scale_and_origin():
    sea, file = PixelWorld(pygame.Rect(200, 100, 600, 400), pixels_per_meter=37), io.BytesIO()
    fish = sea.add("koi", count=5, length=20)
    sea.add_threat((300, 200), 50, name="player")
    sea.save(file)
    again = PixelWorld(teem.restore(file))
    assert np.array_equal(again["koi"].positions, fish.positions)
    assert (again["player"].at, again["player"].radius) == ((300, 200), pytest.approx(50))
    with pytest.raises(teem.TeemError, match="did you mean 'camera'"):
        again.camra = (0, 0)


def test_a_saved_game_holds_its_sprites_and_no_path(tmp_path):
    first, file = tmp_path / "author", io.BytesIO()
    first.mkdir()
    Image.new("RGBA", (16, 8), "red").save(first / "fish.png")
    sea = PixelWorld((200, 200))
    sea.add("koi", count=1, length=40, sprite=[first / "fish.png"])
    sea.save(file)
    shutil.rmtree(first)
    assert b"author" not in file.getvalue()
    surface = pygame.Surface((200, 200), depth=32)
    PixelWorld(teem.restore(file)).draw(surface)
    assert pygame.surfarray.array_red(surface).max() == 255


def test_the_example_saves_on_quitting_and_goes_on_from_there(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr(pygame.system, "get_pref_path", lambda *_: tmp_path)
    times, landings = [], []

    def play(garden, dt):
        times.append(garden.world.time)
        garden.world.run(30)
        landings.extend(event for event in garden.events if event.kind == "landed")
        pygame.event.post(pygame.event.Event(pygame.QUIT))

    monkeypatch.setattr(PixelWorld, "step", play)
    for _ in range(2):
        flowers = runpy.run_path(str(GARDEN), run_name="__main__")["FLOWERS"]
    assert times == [0, 30]
    assert len(landings) > 5
    assert max(min(map(each.position.distance_to, flowers)) for each in landings) < 5
