"""Sweeps whose processes die."""

import subprocess
import sys
import time

import psutil
import pytest
from batching import PUSH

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
