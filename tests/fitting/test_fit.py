"""Fits to tracks that teem made itself, with short searches."""

import json
import tomllib

import numpy as np
import pytest
from PIL import Image
from support import recordings
from support.batch_project import dask, wait_for

import teem
from teem.measure import measure

BRIEF = {"vary": ["flight.speed", "routine.whim"], "runs": 80, "workers": 1}


@pytest.fixture(scope="module")
def swarm(tmp_path_factory):
    file = tmp_path_factory.mktemp("tracks") / "swarm.csv"
    return recordings.swarm(file, flight={"speed": 0.8}, routine={"whim": 0.6})


@pytest.fixture(scope="module")
def fitted(swarm):
    return teem.fit(swarm, "gnat", swarm.with_name("midges.toml"), **BRIEF)


def test_it_finds_known_settings_and_calls_them_pinned(fitted):
    for name, known in {"flight.speed": 0.8, "routine.whim": 0.6}.items():
        assert fitted.settings[name].value == pytest.approx(known, rel=0.15)
    assert fitted.settings["flight.speed"].is_pinned
    assert max(score.distance for score in fitted.scores.values()) < 0.2
    assert all(0 < score.floor < 0.2 for score in fitted.scores.values())


def test_a_setting_that_changes_nothing_is_not_called_pinned(swarm):
    result = teem.fit(
        swarm,
        "gnat",
        **BRIEF | {"vary": ["flight.speed", "routine.sight"], "settings": {"routine": {"whim": 0.6}}},
    )
    assert result.settings["flight.speed"].is_pinned
    assert not result.settings["routine.sight"].is_pinned and "not pinned down" in repr(result)


def test_the_scene_resembles_the_recording_and_the_species_stands_alone(fitted, swarm, tmp_path):
    scene, species, report = fitted.files
    real, simulated = (
        next(iter(each.distributions.values()))
        for each in (measure(swarm), measure(scene, warmup=6, seconds=15, fps=30))
    )
    for name in ("speed", "turning", "acceleration", "nearest_neighbor"):
        assert simulated[name].percentiles() == pytest.approx(real[name].percentiles(), rel=0.2)
    assert teem.Species.load(species) == fitted.species
    teem.World().pack(tmp_path / "game.teempack", species=[species], detail=3)
    assert "# from 0.34; " in scene.read_text() and Image.open(report).width > 1000
    assert sorted(each.name for each in scene.parent.glob("midges*")) == sorted(
        each.name for each in fitted.files
    )


def test_an_interrupted_fit_resumes_and_ends_as_an_unbroken_one(fitted, swarm, tmp_path):
    def interrupt(done, total):
        if done == 40:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        teem.fit(swarm, "gnat", tmp_path / "midges.toml", progress=interrupt, **BRIEF)
    assert [each.name for each in tmp_path.iterdir()] == ["midges.toml.partial"]
    with pytest.raises(teem.TeemError, match="can't resume: the search changed"):
        teem.fit(swarm, "gnat", tmp_path / "midges.toml", seed=1, **BRIEF)
    counts = []
    teem.fit(
        swarm,
        "gnat",
        tmp_path / "midges.toml",
        progress=lambda done, _: counts.append(done),
        **BRIEF | {"workers": 2},
    )
    assert counts[0] == 41 and (tmp_path / "midges.toml").read_text() == fitted.files[0].read_text()


def test_a_cluster_gives_the_same_fit(fitted, swarm, tmp_path):
    with (
        dask(tmp_path, "scheduler", "--port", "0"),
        dask(tmp_path, "worker", "--nthreads", "1", "--no-nanny", "--local-directory", "scratch") as worker,
    ):
        wait_for(worker, "Registered to")
        address = json.loads((tmp_path / "scheduler.json").read_text())["address"]
        assert (
            teem.fit(swarm, "gnat", scheduler=address, **BRIEF | {"workers": None}).settings
            == fitted.settings
        )


def test_a_stream_gets_sources_a_sink_and_an_observed_volume(tmp_path):
    tracks = recordings.stream(tmp_path / "stream.npz", seconds=8)
    result = teem.fit(tracks, "bat", tmp_path / "bats.toml", vary={"flight.speed": (2, 20)}, runs=80)
    scene = tomllib.loads((tmp_path / "bats.toml").read_text())
    assert sum(each["rate"] for each in scene["source"]) == pytest.approx(8, rel=0.4)
    assert np.mean([each["toward"][0] for each in scene["source"]]) > 0.8
    assert scene["sink"][0]["outside"] and scene["observed"]["fps"] == 60
    assert result.species.flight.speed == pytest.approx(6, rel=0.15)


@pytest.mark.parametrize(
    ("species", "options", "words"),
    [
        ("gnat", {"seconds": 1}, "too little data: it has 31 frames"),
        ("gnat", {"ids": [0]}, "too little data: one half has"),
        ("starling", {}, "a starling can't move that way.*--unit"),
        (
            "gnat",
            {"vary": ["routine.sight"], "settings": {"routine": {"whim": 0.05}}, "runs": 50},
            "misses their .*acceleration",
        ),
        ("gnat", {"vary": ["flight.sped"]}, "vary flight.sped: .*'speed'"),
        ("gnat", {"vary": {"flight.speed": "3"}}, "should be a range"),
        ("rat", {}, "a rat can't be fitted to swarm.csv.*needs ground.*--axes x,y"),
        ("gnat", {"group": "bat"}, "unknown group 'bat'"),
        ("gnat", {"idz": [0]}, "'ids'"),
    ],
)
def test_what_cannot_be_fitted_is_said_and_nothing_is_written(swarm, tmp_path, species, options, words):
    with pytest.raises(teem.TeemError, match=words):
        teem.fit(swarm, species, tmp_path / "out.toml", **options)
    assert not list(tmp_path.iterdir())


def test_a_species_file_of_the_users_own_is_not_replaced(swarm, tmp_path):
    (own := tmp_path / "out.species.toml").write_text('based_on = "gnat"')
    with pytest.raises(teem.TeemError, match="teem didn't write it"):
        teem.fit(swarm, "gnat", tmp_path / "out.toml")
    assert own.read_text() == 'based_on = "gnat"'
