"""Sweeps on this machine."""

import csv
import json
import re
import sys

import numpy as np
import psutil
import pyarrow.parquet
import pytest
from PIL import Image
from support.batch_project import GROUND, PUSH

import teem
from teem.batch.addresses import with_changes
from teem.batch.job_spec import JobSpec
from teem.batch.table import Table
from teem.measure import measure


class Interrupted(Exception):
    pass


def spec_of(scene, vary, derive=None, sample=None, seed=None):
    return JobSpec(
        scene, vary=vary, derive=derive, sample=sample, seeds=1, seed=seed, warmup=None, plugins=()
    )


def test_rows_hold_what_a_world_built_by_hand_measures_and_failures_stop_nothing(project, tmp_path):
    scene, plugin = project
    outputs = [tmp_path / f"table.{kind}" for kind in ("png", "csv", "parquet")]
    listening = []

    def progress(done, total):
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        for process in (each for each in processes if each.status() != psutil.STATUS_ZOMBIE):
            listening.extend(each for each in process.net_connections() if each.status == "LISTEN")

    timing = {"warmup": 0.2, "seconds": 0.5, "every": 0.1}
    with pytest.warns(teem.TeemWarning, match=r"2 of 6 runs failed.*push=-1, seed=5.*ValueError: too low"):
        table = teem.sweep(
            scene,
            {PUSH: [0, -1, 4]},
            seeds=2,
            **timing,
            output=outputs,
            plugins=plugin,
            workers=1,
            progress=progress,
        )
    assert not listening
    assert [(row["run"], row[PUSH], row["seed"]) for row in table.rows] == [
        (1, 0, 5), (2, 0, 6), (3, -1, 5), (4, -1, 6), (5, 4, 5), (6, 4, 6)
    ]  # fmt: skip
    assert re.fullmatch(r"plugin.py: line \d+: ValueError: too low", table.rows[2]["error"])
    assert np.isnan(table["polarization"]).tolist() == [False, False, True, True, False, False]

    by_hand = scene.with_name("by_hand.toml")
    by_hand.write_text(scene.read_text().replace("rise = 2", "rise = { weight = 2, push = 4 }"))
    expected = measure(teem.load(by_hand, seed=6), **timing).medians["=birds"]
    last = table.rows[-1]
    del expected["leftovers"]
    assert {name: table[name][-1] for name in expected} == pytest.approx(expected, rel=1e-9, nan_ok=True)
    assert last["ground"] == pytest.approx(GROUND) and last["time_in_late"] > 0.5
    assert last["altitude"] > table.rows[1]["altitude"] and last["teem_version"] == teem.__version__
    # Neither a global list nor NumPy's own generator carries anything from run to run.
    assert last["leftovers"] == table.rows[1]["leftovers"] != table.rows[0]["leftovers"]

    assert pyarrow.parquet.read_table(outputs[2]).to_pylist() == table.rows
    written = list(csv.DictReader(outputs[1].read_text(encoding="utf-8").splitlines()))
    assert tuple(written[0]) == table.columns and written[2][PUSH] == "-1" and written[2]["speed"] == ""
    assert written[-1]["group"] == "'=birds" and float(written[-1]["speed"]) == last["speed"]
    assert Image.open(outputs[0]).width > 500


def test_a_sweep_resumes_unless_something_has_changed(project, tmp_path):
    scene, plugin = project
    output, counts = tmp_path / "table.csv", []

    def sweep(stop_at=None, **changes):
        def progress(done, total):
            counts.append(done)
            if done == stop_at:
                raise Interrupted

        sys.modules.pop("lifting", None)
        options = {"vary": {PUSH: "1:4"}, "seconds": 0.2, "every": 0.1, "series": True, "plugins": [plugin]}
        return teem.sweep(scene, **options | changes, output=output, workers=1, progress=progress)

    with pytest.raises(Interrupted):
        sweep(stop_at=3)
    assert not output.exists() and not psutil.Process().children()

    folder = scene.parents[1]
    for file, old, new, blamed in [
        (scene, "count = 12", "count = 13", "the scene"),
        (plugin, "import teem", "import teem  # now with a comment", "the plugin plugin.py"),
        (folder / "code/lifting.py", "3.0", "30.0", "your functions"),
        (folder / "code/heights.py", "mean()", "max()", "your functions"),
        (folder / "models/wall.mtl", "newmtl a", "newmtl a\nKd 1 0 0", "the file wall.mtl"),
    ]:
        text = file.read_text()
        file.write_text(text.replace(old, new))
        with pytest.raises(teem.TeemError, match=f"can't resume: {blamed} changed.*--restart"):
            sweep()
        file.write_text(text)
    for changes, blamed in [
        ({"warmup": 1}, "the option warmup"),
        ({"vary": {PUSH: "2:5"}}, "varied settings"),
    ]:
        with pytest.raises(teem.TeemError, match=f"{blamed} changed"):
            sweep(**changes)

    # A record that a power cut has emptied is run again, and one that is sound is not.
    first, second, _ = sorted(tmp_path.glob("table.csv.partial/run-*.json"))
    lost = json.loads(first.read_text())
    first.write_text("")
    second.write_text(second.read_text().replace('"count": 12.0', '"count": 99.0'))
    counts.clear()
    table = sweep()
    assert counts == [2, 3, 4]
    assert table["time"].tolist() == [0, 0.1, 0.2] * 4
    assert table["count"].tolist() == [12] * 3 + [99] * 3 + [12] * 6
    assert [row | again for row, again in zip(table.rows, lost, strict=False)] == table.rows[:3]
    assert {path.name for path in tmp_path.iterdir()} == {"project", "table.csv"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": {"group.couzin.cuont": [1]}}, "unknown key 'cuont'; did you mean 'count'"),
        ({"vary": {"group.cousin.count": [1]}}, "unknown group 'cousin'; did you mean 'couzin'"),
        ({"vary": {"grop.couzin.count": [1]}}, "did you mean 'group'"),
        ({"vary": {"group.couzin.behaviors.alignment.wieght": "1,2"}}, "did you mean 'weight'"),
        ({"vary": {"group.couzin.behaviors.alinement": "1,2"}}, "did you mean 'alignment'"),
        ({"vary": {"sky.hase": "1,2"}}, "did you mean 'haze'"),
        ({"vary": {"group.couzin.count": "5,-5,10"}}, "count=-5.*greater than or equal"),
        ({"vary": {"group.couzin.species": "bat,gull,batt"}}, "unknown species 'batt'"),
        ({"vary": {"group.couzin.model": "gone.glb"}}, "gone.glb: no such file"),
        ({"vary": {"group.couzin.count": []}}, "has no values"),
        ({"vary": {"group.couzin.count": ""}}, "has no values"),
        ({"vary": {"group.couzin.count": "10:1"}}, "has no values"),
        ({"vary": {"group.couzin.count": "1:1e30"}}, "over 100,000 values"),
        ({"vary": {"sky.haze": "0:1000", "sky.clouds": "0:1000"}}, "grid has 1,002,001 points"),
        ({"vary": {"sky.haze": "0..1"}}, "add --sample"),
        ({"vary": {"seed": "1,2"}}, "use --seeds"),
        ({"vary": {"x": "1,0"}, "derive": {"sky.haze": "1/x"}}, "1/x fails at x = 0"),
        ({"vary": {"x": "1"}, "derive": {"sky.haze": "open('made', 'w')"}}, "can't work out"),
        ({"vary": {"speed": "1"}, "derive": {"sky.haze": "speed"}}, "a column of that name"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": []}, "seeds"),
        ({"sample": 3}, "nothing to sample"),
        ({"seconds": -1}, "seconds"),
        ({"show": "polarisation"}, "did you mean 'polarization'"),
        ({"output": "table.xlsx"}, ".csv, .parquet"),
        ({"scheduler": "tcp://127.0.0.1:1", "workers": 2}, "a cluster has its own"),
    ],
)
def test_bad_input_is_refused_before_any_run(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(teem.TeemError, match=message):
        teem.sweep("couzin", **{"output": "table.csv", "progress": pytest.fail} | options)
    assert not list(tmp_path.iterdir())


def test_a_function_that_cannot_travel_is_named():
    with open(__file__) as file:  # noqa: PTH123
        teem.measure.register(lambda animals: len(list(lines)), name="reader")
        lines = (line for line in file)
        with pytest.raises(teem.TeemError, match="measure 'reader' can't be sent"):
            teem.sweep("couzin")


def test_a_bad_combination_is_left_for_its_own_run():
    band = "group.couzin.behaviors.height_band"
    spec = spec_of("couzin", {f"{band}.min": [0, 50], f"{band}.max": [20, 30], "group.1.count": 3})
    with pytest.raises(teem.TeemError, match="min=50"):
        spec.job(print, {}, 1, with_measures=False)
    spec = spec_of("couzin", {f"{band}.min": [30, 50], f"{band}.max": [20, 40, 60], "group.1.count": 3})
    with pytest.raises(teem.TeemError, match="max=20"):
        spec.job(print, {}, 1, with_measures=False)
    spec = spec_of("couzin", {f"{band}.min": [0, 50, 70], f"{band}.max": [20, 60, 80], "group.1.count": 3})
    spec.job(print, {}, 1, with_measures=False)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (" 100, 200 ,100,", [100, 200]),
        ("0:0.4:0.1", [0.0, 0.1, 0.2, 0.3, 0.4]),
        ("3:1:-1,10,1e2,.5", [3, 2, 1, 10, 100.0, 0.5]),
        ("[0,0],[1, 2.5]", [[0, 0], [1, 2.5]]),
        ('red,#ff0000,"a,b",True,../x.obj', ["red", "#ff0000", "a,b", True, "../x.obj"]),
        ('{ a = 1, b = "}" },2', [{"a": 1, "b": "}"}, 2]),
    ],
)  # fmt: skip
def test_values_are_read_from_text(text, values):
    assert json.dumps(spec_of("couzin", {"sky.haze": text}).grid.axes["sky.haze"]) == json.dumps(values)


def test_a_sample_repeats_spreads_evenly_and_takes_no_point_twice():
    vary = {"sky.haze": "log:0.01..100", "sky.clouds": teem.Between(0, 1), "tick_rate": [10, 20]}
    points = spec_of("couzin", vary, sample=20).grid.points
    assert (
        points
        == spec_of("couzin", vary, sample=20).grid.points
        != spec_of("couzin", vary, sample=20, seed=2).grid.points
    )
    haze, clouds, rates = np.array([list(point.values()) for point in points]).T
    assert sorted((20 * clouds).astype(int)) == list(range(20)) and (rates == 10).sum() == 10
    assert np.histogram(np.log10(haze), 4, (-2, 2))[0].tolist() == [5] * 4
    points = spec_of("couzin", {"sky.haze": "0:3", "tick_rate": "10:13"}, sample=15).grid.points
    assert len({tuple(point.values()) for point in points}) == len(points) == 15


def test_a_name_reaches_into_lists_and_short_forms(tmp_path):
    (tmp_path / "scene.toml").write_text(
        'threat = [{ name = "a.b", at = [1, 2] }]\n'
        '[[group]]\nspecies = "Cabbage White"\nbehaviors.Wander = 3\nbehaviors.cohesion.radius = 9\n'
        '[[group]]\nspecies = "bat"\nroutine = "flocking"\nmodel = "bat.glb"\n'
    )
    vary = {
        'threat."a.b".at.y': 7,
        "group.*.count": 4,
        "group.cabbage_white.behaviors.wander.priority": 1,
        "group.1.behaviors.cohesion": 5,
        "group.bat.species": "gull",
        "group.bat.body.model.up": "z",
        "n": 9,
    }
    derive = {"wind.speed": "sqrt(n) + 2 ** -1", "group.2.at": "[-n, round(n / 2.5)]"}
    spec = spec_of(tmp_path / "scene.toml", vary, derive)
    behaviors = {"Wander": {"weight": 3, "priority": 1}, "cohesion": {"radius": 9, "weight": 5}}
    model = {"file": "bat.glb", "up": "z"}
    assert with_changes(spec._scene, spec.runs[0].changes) == {
        "threat": [{"name": "a.b", "at": [1, 7]}],
        "wind": {"speed": 3.5},
        "group": [
            {"species": "Cabbage White", "count": 4, "behaviors": behaviors},
            {"species": "gull", "count": 4, "routine": "flocking", "model": model, "at": [-9, 4]},
        ],
    }


@pytest.mark.parametrize("form", ["heat map", "sample", "series"])
def test_each_form_of_table_plots(form, tmp_path):
    rows = [
        {"a": a, "b$": b, "seed": 1, "group": "$x$", "speed": None if a == 2 else a, "error": None}
        | ({"time": time} if form == "series" else {})
        for a in (1, 2, 300)
        for b in ("$\\no$", [1, 2])
        for time in (0, 1)
    ]
    Table(rows, ("a", "b$"), ("speed",), form == "sample").write(tmp_path / "plot.svg", show="speed")
    picture = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert "speed" in picture and ("time, s" in picture) == (form == "series")
