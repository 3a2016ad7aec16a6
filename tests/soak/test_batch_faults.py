"""Batch work whose processes die."""

import json
import shutil
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from PIL import Image
from support.batch_project import PUSH, contents, dask, wait_for

import teem


def test_a_run_that_crashes_its_process_is_recorded(project):
    with pytest.warns(teem.TeemWarning, match="1 of 2 runs failed"):
        table = teem.sweep(project[0], {PUSH: [-2, 1]}, seconds=0.5, plugins=project[1], workers=2)
    assert "died, with status 7" in table.rows[0]["error"] and table.rows[1]["count"] == 12


def test_the_command_dies_with_its_workers_when_it_is_killed(tmp_path):
    options = "couzin --vary group.couzin.count=5,2000 --warmup 600 --seconds 0 --workers 1 -o table.csv"
    with subprocess.Popen([sys.executable, "-m", "teem", "sweep", *options.split()], cwd=tmp_path) as command:
        try:
            while command.poll() is None and not list(tmp_path.glob("table.csv.partial/run-*")):
                time.sleep(0.05)
            workers = psutil.Process(command.pid).children()
        finally:
            command.kill()

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    deadline = time.monotonic() + 20
    while not all(map(is_gone, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(workers) == 1 and is_gone(workers[0]) and not (tmp_path / "table.csv").exists()


def write_level(folder):
    """A Tiled map with a tileset of its own, and a fish that is a picture."""
    (folder / "art").mkdir(parents=True)
    Image.new("RGB", (16, 16), "#ff00ff").save(folder / "art/tiles.png")
    Image.new("RGB", (16, 8), "#ffff00").save(folder / "art/fish.png")
    tileset = {"tilewidth": 16, "tileheight": 16, "columns": 1, "tilecount": 1, "image": "tiles.png"}
    (folder / "art/set.tsj").write_text(json.dumps(tileset))
    size = {"width": 8, "height": 6}
    layer = size | {"type": "tilelayer", "name": "rock", "visible": True, "data": [0] * 40 + [1] * 8}
    level = size | {"tilewidth": 16, "tileheight": 16, "orientation": "orthogonal", "layers": [layer]}
    (folder / "level.tmj").write_text(
        json.dumps(level | {"tilesets": [{"firstgid": 1, "source": "art/set.tsj"}]})
    )
    (folder / "scene.toml").write_text(
        'tilemap = { file = "level.tmj", solid = ["rock"] }\n'
        'group = [{ species = "koi", count = 6, sprite = "art/fish.png" }]\n'
    )
    return folder / "scene.toml"


def test_a_dataset_outlives_its_scheduler_and_is_the_same_from_a_cluster(tmp_path):
    scene = write_level(tmp_path / "level")
    options = {"seeds": 6, "seconds": 1, "fps": 10, "size": (160, 120), "images": "png"}
    teem.dataset(scene, tmp_path / "local", **options)
    picture = np.asarray(Image.open(tmp_path / "local/teem-train/seed0-cam1/img1/000001.png"))
    assert (picture == (255, 0, 255)).all(axis=2).sum() > 500

    with (
        dask(tmp_path, "scheduler", "--port", "0") as scheduler,
        dask(tmp_path, "worker", "--nthreads", "2", "--no-nanny", "--local-directory", "scratch") as worker,
    ):
        wait_for(worker, "Registered to")
        address = json.loads((tmp_path / "scheduler.json").read_text())["address"]

        def progress(done, total):
            shutil.rmtree(scene.parent, ignore_errors=True)
            if list(tmp_path.glob("cluster/teem-train/*")):
                scheduler.kill()

        with pytest.raises(teem.TeemError, match="lost the scheduler"):
            teem.dataset(scene, tmp_path / "cluster", scheduler=address, progress=progress, **options)
    assert 0 < len(list(tmp_path.glob("cluster/teem-train/*"))) < 6
    teem.dataset(write_level(tmp_path / "moved"), tmp_path / "cluster", **options)
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")
