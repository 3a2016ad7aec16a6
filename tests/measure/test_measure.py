import csv
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support.fish_worlds import rotation as plain_rotation
from support.flocks import nearest_distances, polarization

import teem
from teem.measure import correlation_length, measure, rotation, write


def ring(frames=12, count=40):
    """Fish on a circle of radius 10, at a quarter of a radian a second and 4 frames a second."""
    angles = np.arange(count) * math.tau / count + np.arange(frames)[:, None] / 16
    return np.round(10 * np.dstack([np.cos(angles), np.sin(angles)]), 4)


def ring_rows():
    return [
        (id_, frame / 4, *place)
        for frame, places in enumerate(ring().tolist())
        for id_, place in enumerate(places)
    ]


def as_text(header="id,time,x,y", rows=None, delimiter=","):
    return "\n".join([header, *(delimiter.join(map(str, row)) for row in rows or ring_rows())]) + "\n"


def medians(tmp_path, text, encoding="utf-8", **options):
    (path := tmp_path / "tracks.csv").write_bytes(text.encode(encoding))
    return measure(path, **options).medians["tracks"]


def test_a_ring_measures_as_geometry_says(tmp_path):
    found = medians(tmp_path, as_text())
    wanted = {"count": 40, "polarization": 0, "rotation": 1, "speed": 2.5, "sub_flocks": 1, "height": 0}
    wanted |= {
        "nearest_neighbor": 20 * math.sin(math.pi / 40),
        "width": math.sqrt(600),
        "correlation_length": math.sqrt(200),
    }
    assert {name: found[name] for name in wanted} == pytest.approx(wanted, rel=0.01, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (as_text("id;time;x;y", delimiter=";").replace(".", ","), "utf-8"),
        ("Tank 3, März\n\n" + as_text() + "Total,660,1.5,2.5\n", "cp1252"),
        ("sep=;\n" + as_text("id;time;x;y", delimiter=";"), "utf-8-sig"),
        (
            as_text(
                "Y (cm),Track ID,X (cm),Time [s]", [(y, f"f{i}", x, t) for i, t, x, y in ring_rows()][::-1]
            ),
            "utf-8",
        ),
        (as_text("id\ttime\tx\ty", delimiter="\t").replace("\n", "\r\n"), "utf-16"),
        (
            as_text(rows=[[f'"{cell}"'.replace(".", ",") for cell in row] for row in ring_rows()]) + ",,,\n",
            "utf-8",
        ),
    ],
    ids=["decimal commas", "a title and a total", "a hint", "other order", "UTF-16", "quoted commas"],
)
def test_tracks_as_spreadsheets_save_them_give_the_same_figures(tmp_path, text, encoding):
    assert medians(tmp_path, text, encoding) == pytest.approx(medians(tmp_path, as_text()), abs=1e-9)


def test_gaps_leave_out_only_what_they_hide(tmp_path):
    places = ring()
    places[np.random.default_rng(1).random(places.shape[:2]) < 0.2] = np.nan
    np.savez(tmp_path / "gaps.npz", xy=places, fps=4)
    rows = [
        (i, frame, *("" if math.isnan(v) else v for v in at))
        for frame, each in enumerate(places)
        for i, at in enumerate(each)
    ]
    found = measure(tmp_path / "gaps.npz").medians["tracks"]
    assert medians(tmp_path, as_text("id,frame,x,y", rows), fps=4) == pytest.approx(
        found, abs=1e-9, nan_ok=True
    )
    assert found["speed"] == pytest.approx(2.5, rel=0.01) and 28 < found["count"] < 36


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "header with the columns"),
        ("x,y\n1,2\n", "needs a column time"),
        ("id,frame,x,y\n1,0,1,2\n", "--fps"),
        ("id,time,x,y\n1,0,1,2\n1,1,oops,2\n", "line 3: x 'oops'"),
        ("id,time,x,y\n1,0,1,2\n1,0,3,2\n", "line 3.*twice"),
        ("id,time,x,y\n1,0,1,5,2,5\n", "line 2.*semicolons"),
        ("id;time;x;y\n1;0;1,234;2\n", "line 2.*thousands"),
        ("id,time,x,y\n", "no rows"),
        ("PK\x03\x04", "save it as CSV"),
    ],
)
def test_a_bad_track_file_is_explained(tmp_path, text, message):
    with pytest.raises(teem.TeemError, match=rf"tracks\.csv.*{message}"):
        medians(tmp_path, text)


def test_the_real_school_gives_its_stated_figures(samples):
    found = measure(samples / "tracks/sunbleak.npz").medians["tracks"]
    stated = {"polarization": 0.053, "rotation": 0.831, "nearest_neighbor": 2.0, "speed": 5.85}
    assert {name: found[name] for name in stated} == pytest.approx(stated, rel=0.01)


def two_groups():
    world = teem.World(teem.Habitat(teem.Terrain.flat()), seed=1)
    world.add("starling", count=150, at=(0, 0), name="=a").add(count=50, at=(400, 0))
    world.add("monarch", count=20, at=(0, 0), routine={"explore": 0, "ground": 1})
    return world


def test_a_world_measures_as_plain_code_does():
    world = two_groups()
    found, flock = measure(world, warmup=2, seconds=0).medians["=a"], world.groups["=a"]
    assert found["polarization"] == pytest.approx(polarization(flock.velocities), abs=1e-5)
    assert found["rotation"] == pytest.approx(plain_rotation(flock), abs=1e-5)
    assert found["nearest_neighbor"] == pytest.approx(np.median(nearest_distances(flock.positions)))
    assert (found["sub_flocks"], found["largest_share"], found["time_in_fly"]) == (2, 0.75, 1)


@pytest.mark.parametrize("kind", ["npz", "csv"])
def test_a_bake_measures_as_its_scene_does(tmp_path, kind):
    teem.bake(two_groups(), tmp_path / f"run.{kind}", seconds=8.5, fps=2)
    live, baked = measure(two_groups(), seconds=8, fps=2).medians, measure(tmp_path / f"run.{kind}").medians
    assert live["monarch"]["time_in_rest"] > 0
    for own, read in zip(live.values(), baked.values(), strict=True):
        # A recording has two more seconds of these, from the frames at its end.
        for name in ("climbing", "vertical_speed", "persistence", "from_center"):
            del own[name], read[name]
        assert read == pytest.approx(own, rel=0.01, abs=2e-3, nan_ok=True)


def test_too_few_animals_give_nan():
    assert math.isnan(rotation([(0, 0)], [(1, 0)])) and math.isnan(correlation_length([(0, 0)], [(1, 0)]))
    world = teem.World()
    world.add("bat", count=0)
    assert math.isnan(measure(world, seconds=0).medians["bat"]["speed"])


def test_results_are_written_as_tables_and_plots(tmp_path):
    result = measure(two_groups(), seconds=1)
    for name in ("medians.csv", "medians.json", "plot.png"):
        write(tmp_path / name, result, result)
    write(tmp_path / "series.csv", result, series=True)
    rows, series = (
        list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        for name in ("medians.csv", "series.csv")
    )
    assert [row["group"] for row in rows] == ["'=a", "monarch"] * 2 and [
        row["time"] for row in series[:3]
    ] == ["0.0", "0.5", "1.0"]
    assert json.loads((tmp_path / "medians.json").read_text())[0]["speed"] == float(rows[0]["speed"])
    assert np.array(Image.open(tmp_path / "plot.png")).std() > 10
    with pytest.raises(teem.TeemError, match=r"\.csv, \.json"):
        write(tmp_path / "out.xlsx", result)


def test_the_command_shows_two_sources_side_by_side(tmp_path):
    (tmp_path / "ring.csv").write_text(as_text())
    command = [
        sys.executable,
        "-m",
        "teem",
        "measure",
        "ring.csv",
        "couzin",
        "--seconds",
        "2",
        "-o",
        "out.json",
    ]
    lines = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert lines[0].split() == ["ring.csv", "couzin"] and lines[2].split() == ["count", "40", "100"]
    assert len(json.loads((tmp_path / "out.json").read_text())) == 2


@pytest.mark.parametrize(("noise", "order"), [(1, 0.94), (3, 0.56), (5, 0.06)])
def test_vicseks_order_falls_with_noise(noise, order):
    world = teem.load("vicsek")
    world.groups["vicsek"].set(particle={"noise": math.degrees(noise)})
    found = measure(world, warmup=700, seconds=500, every=50).medians["vicsek"]
    assert found["polarization"] == pytest.approx(order, abs=0.1) and found["speed"] == pytest.approx(0.03)


@pytest.mark.parametrize(
    ("zone", "is_polarized", "is_milling"), [(0, False, False), (1, False, True), (4, True, False)]
)
def test_couzins_three_states(zone, is_polarized, is_milling):
    world = teem.load("couzin")
    zones = {"alignment": {"radius": 1 + zone}, "cohesion": {"beyond": 1 + zone, "radius": 15 + zone}}
    world.groups["couzin"].set(behaviors=zones)
    found = measure(world, warmup=150, seconds=30, every=3).medians["couzin"]
    assert found["polarization"] > 0.9 if is_polarized else found["polarization"] < 0.35
    assert found["rotation"] > 0.65 if is_milling else found["rotation"] < 0.35


def test_a_measure_of_ones_own_joins_the_rest_for_worlds_and_tracks(tmp_path):
    @teem.measure.register
    def top(animals):
        return animals.positions[:, 2].max()

    teem.measure.register(lambda animals: animals.world and animals.world.tick, name="tick")
    world = teem.load("couzin")
    teem.bake(world, tmp_path / "run.npz", seconds=0.3, fps=10)
    live, baked = (measure(source, seconds=0.2).series["couzin"] for source in (world, tmp_path / "run.npz"))
    assert live["top"][0] == pytest.approx(baked["top"][-1]) and live["tick"].tolist() == [2]
    assert np.isnan(baked["tick"]).all()
    teem.measure.write(tmp_path / "plots.png", measure(world, seconds=0.5))
    teem.measure.register(lambda animals: animals.positions, name="top")
    with pytest.raises(teem.TeemError, match="'top' should return one number"):
        measure(world, seconds=0)
    with pytest.raises(teem.TeemError, match="uses the name 'speed' itself"):
        teem.measure.register(top, name="speed")
