"""Sweeps on a real Dask cluster, which the tests start on loopback."""

import json
import socket
import subprocess
import sys

import psutil
import pytest
from support.batch_project import GROUND, dask, wait_for

import teem

# It has no `if __name__ == "__main__"`. It takes the project away once the job is on its way, and
# ends a worker that is in the middle of a run.
SCRIPT = """
import json, pathlib, shutil, sys, time
import psutil, teem

scene, plugin, address, victim = sys.argv[1:]
STRENGTH = 4.0

class Breeze:
    def at(self, time):
        return (STRENGTH * time, 0, 0)

@teem.behavior
def drift(animals):
    return Breeze().at(animals.time)

@teem.measure.register
def east(animals):
    time.sleep(0.02)
    return animals.positions[:, 0].mean()

def sweep(**options):
    vary = {"group.1.behaviors.drift": [0, 1], "group.1.behaviors.rise.push": [1, 2]}
    return teem.sweep(scene, vary, seeds=3, seconds=0.5, every=0.1, plugins=plugin, **options).rows

def progress(done, total):
    if done == 0:
        shutil.rmtree(pathlib.Path(scene).parents[1])
    if done == 3:
        worker = psutil.Process(int(victim))
        print(len(worker.children()))
        worker.kill()

serial = sweep(workers=1)
print(json.dumps([serial, sweep(scheduler=address, progress=progress)]))
"""


def test_a_cluster_that_loses_a_worker_gives_the_serial_table(project, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    worker = "worker", "--nthreads", "1", "--no-nanny", "--local-directory", "scratch"
    with (
        dask(tmp_path, "scheduler", "--port", "0") as scheduler,
        dask(tmp_path, *worker) as victim,
        dask(tmp_path, *worker) as survivor,
    ):
        for each in (victim, survivor):
            wait_for(each, "Registered to")
        address = json.loads((tmp_path / "scheduler.json").read_text())["address"]
        command = [sys.executable, "script.py", *project, address, str(victim.pid)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        assert victim.wait(10) and not project[0].exists()
        sockets = [
            each for one in (scheduler, survivor) for each in psutil.Process(one.pid).net_connections()
        ]
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        assert not psutil.Process(survivor.pid).children()
    was_at_work, tables = done.stdout.splitlines()
    serial, clustered = json.loads(tables)
    assert was_at_work == "1" and clustered == serial
    assert [row["error"] for row in serial] == [None] * 12 and serial[0]["ground"] == pytest.approx(GROUND)
    assert len({row["east"] for row in serial}) == 12


def test_a_scheduler_that_does_not_answer_fails_before_any_run(monkeypatch):
    monkeypatch.setattr("teem.batch.cluster._ANSWER_S", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        for _ in ("refusing", "listening"):
            with pytest.raises(teem.TeemError, match=f"no Dask scheduler answers at {address}"):
                teem.sweep("couzin", scheduler=address, progress=pytest.fail)
            silent.listen()


def test_without_dask_a_cluster_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(teem.TeemError, match=r"pip install \"dask\[distributed\]\""):
        teem.sweep("couzin", scheduler="tcp://127.0.0.1:1")
