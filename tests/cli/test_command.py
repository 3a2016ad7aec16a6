"""The `teem` command, run as users run it."""

import re
import subprocess
import sys

import numpy as np
import pytest

import teem


@pytest.fixture
def run(tmp_path):
    def run(*arguments, status=0):
        command = [sys.executable, "-m", "teem", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr if status else done.stdout

    return run


def test_a_new_scene_checks_bakes_and_renders(run, tmp_path):
    run("new", "scene.toml")
    assert "2,000 of species starling" in run("check", "scene.toml")
    run("bake", "scene.toml", "-o", "out/run.npz", "--seconds", "0.2", "--fps", "10")
    assert np.load(tmp_path / "out/run.npz")["position"].shape == (4000, 3)
    run("render", "scene.toml", "-o", "flock.png", "--seconds", "0.2", "--size", "64x48")
    assert (tmp_path / "flock.png").read_bytes().startswith(b"\x89PNG")
    assert "exists already" in run("new", "scene.toml", status=2)


def test_the_defaults_that_a_new_scene_shows_are_the_true_ones(run, tmp_path):
    run("new", "scene.toml")
    plain = teem.load(tmp_path / "scene.toml").groups["starling"].species
    tables = re.split(r"\n\n", (tmp_path / "scene.toml").read_text(encoding="utf-8"))
    opened = [re.sub(r"(?m)^# (\w+ = [^…])", r"\1", text) if "\n[group." in text else text for text in tables]
    assert opened != tables
    (tmp_path / "opened.toml").write_text("\n\n".join(opened), encoding="utf-8")
    assert teem.load(tmp_path / "opened.toml").groups["starling"].species == plain


def test_every_listed_scene_loads_and_runs(run):
    scenes, species, behaviors = (re.findall(r"(?m)^  (\w+)", part) for part in run("list").split("\n\n")[:3])
    assert {"murmuration", "bats"} <= set(scenes)
    assert {"starling", "bat"} <= set(species)
    assert "flock_attraction" in behaviors
    for name in scenes:
        world = teem.load(name)
        world.run(0.5)
        assert all(len(group) and np.isfinite(group.positions).all() for group in world.groups.values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check gone.toml", "gone.toml: no such file"),
        ("check murmeration", "did you mean 'murmuration'"),
        ("bake bats -o run.xyz", ".npz, .csv, .glb"),
        ("bake bats -o run.npz --seconds nan", "seconds"),
        ("render bats -o a.mp4 --size big", "--size"),
        ("render bats -o a.mp4 --fps 0", "fps"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(run, tmp_path, arguments, message):
    assert message in run(*arguments.split(), status=2)
    assert not list(tmp_path.iterdir())


def test_a_plugin_registers_a_behavior_and_its_faults_have_a_line(run, tmp_path):
    plugin = "import teem\n@teem.behavior\ndef rise(animals, push=1.0):\n    return (0, 0, 9 / push)\n"
    (tmp_path / "mine.py").write_text(plugin)
    scene = '[[group]]\nspecies = "bat"\ncount = 5\nbehaviors.rise.push = {}\n'
    (tmp_path / "scene.toml").write_text(scene.format(1))
    assert "--plugin" in run("check", "scene.toml", status=2)
    bake = "bake", "scene.toml", "-o", "run.npz", "--seconds", "2", "--plugin", "mine.py"
    run(*bake)
    assert np.load(tmp_path / "run.npz")["velocity"][-5:, 2].min() > 1
    (tmp_path / "scene.toml").write_text(scene.format(0))
    assert "mine.py: line 4: ZeroDivisionError" in run(*bake, status=2)


def test_importing_teem_loads_neither_numba_nor_opengl():
    code = "import sys, teem, teem.cli; print({'numba', 'moderngl', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
