"""Tracks as trackers and archives write them. Unless a test says otherwise, three go 10 apart at speed 1."""

import math
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import pyproj
import pytest

import teem
from teem.errors import TeemWarning
from teem.measure import correlation_length, measure, polarization

STEPS = [(animal, step) for step in range(12) for animal in range(3)]


@pytest.fixture
def saved(tmp_path):
    def save(header, rows, name="a.csv"):
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return save


def figures(path, **options):
    found = measure(path, **options).medians["tracks"]
    return found["count"], found["speed"], found["nearest_neighbor"]


def assert_usual(path, **options):
    assert figures(path, **options) == pytest.approx((3, 1, 10), rel=1e-3)


def timed(time):
    """`time` gives the cell for a number of seconds."""
    return [(animal, time(10 * step), 10 * step, 10 * animal) for animal, step in STEPS]


def dated(form, start=datetime(2024, 5, 12, 23, 59)):
    return timed(lambda seconds: (start + timedelta(seconds=seconds)).strftime(form))


@pytest.mark.parametrize(
    ("heading", "seconds"),
    [("time (ms)", 1e-3), ("t_us", 1e-6), ("Time [min]", 60), ("timeMs", 1e-3), ("time in hours", 3600)],
)
def test_a_time_has_the_unit_in_its_heading(saved, heading, seconds):
    assert_usual(saved(f"id,{heading},x,y", timed(lambda time: time / seconds)))


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S.000",
        "%Y/%m/%d %H:%M:%S UTC",
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%y %I:%M:%S %p",
    ],
)
def test_dates_run_on_past_midnight(saved, form):
    assert_usual(saved("id,timestamp,x,y", dated(form)))


def test_dates_and_times_of_day_may_be_apart_or_in_other_zones(saved):
    assert_usual(saved("id,date,time,x,y", dated("%Y-%m-%d,%H:%M:%S")))
    assert_usual(saved("id,time,x,y", dated("%H:%M:%S", datetime(2024, 1, 1, 6))))
    here, there = dated("%Y-%m-%dT%H:%M:%SZ"), dated("%Y-%m-%dT%H:%M:%S+02:00", datetime(2024, 5, 13, 1, 59))
    assert_usual(saved("id,time,x,y", here[::2] + there[1::2]))


@pytest.mark.parametrize(
    ("first", "second", "readings"),
    [
        ("01/02/2024 06:00", "02/02/2024 06:00", "day or the month"),
        ("06:00", "06:10", "hours and minutes, or minutes and seconds"),
        ("23:59:50", "00:00:10", "same day, or past midnight"),
        ("2024-05-01 06:00Z", "2024-05-01 06:01", "UTC or in local"),
        ("2024-05-01 06:00", "2024-05-41 06:01", "no date"),
    ],
)
def test_a_time_with_two_readings_is_refused_with_both(saved, first, second, readings):
    with pytest.raises(teem.TeemError, match=rf"a\.csv, line \d: time.*{readings}"):
        measure(saved("id,time,x,y", [(1, first, 0, 0), (1, second, 1, 0)]))


def test_lengths_and_velocities_take_the_unit_of_x(saved):
    rows = [(a, step, step / 10, 0, 100 * a, 0.1, 0) for a, step in STEPS]
    assert_usual(saved("id,frame,x (cm),y_cm,z [mm],vx (cm/frame),vy (cm/frame)", rows), fps=10)
    rows = [(a, 100 * step, step / 10, 10 * a, 0.001, 0) for a, step in STEPS]
    assert_usual(saved("id,time_ms,x,y,vx,vy", rows))


def test_units_may_have_a_row_of_their_own(saved):
    assert_usual(saved("id,time,x,y", [("", "ms", "", ""), *timed(lambda time: 1000 * time)]))


def test_the_id_is_the_column_that_makes_tracks(saved):
    blobs = saved("time,id,track,x,y", [(step, (a + step) % 3, a, step, 10 * a) for a, step in STEPS])
    with pytest.warns(TeemWarning, match="both 'track' and 'id'"):
        assert_usual(blobs)
    assert_usual(blobs, columns={"id": "track"})
    assert figures(blobs, columns={"id": "id"})[1] > 2
    pieces = [(step, a, f"{a}-{step // 3}", step, 10 * a) for a, step in STEPS]
    assert_usual(saved("time,id,track,x,y", pieces))


def test_trackmate_has_rows_of_names_and_units(saved):
    rows = [(f"ID{a}{step}", 3 * step + a, a, 60 * step, 10 * a, step) for a, step in STEPS]
    more = [("Label", "Spot ID", "Track ID", "X", "Y", "T"), ("", "", "", "(micron)", "(micron)", "(min)")]
    assert_usual(saved("LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_T", more + rows))


def test_any_column_can_be_named_and_twins_must_be(saved):
    path = saved("who,when,x (px),y (px),x (cm),y (cm)", [(a, s, 0, a, s, 10 * a) for a, s in STEPS])
    with pytest.raises(teem.TeemError, match=r"'x \(px\)' and 'x \(cm\)'"):
        measure(path)
    assert_usual(path, columns={"id": "who", "time": "when", "x": "x (cm)", "y": "y (cm)"})
    with pytest.raises(teem.TeemError, match="unknown column 'whom'"):
        measure(path, columns={"id": "whom"})


def body(animal, step):
    """A head and a tail with their scores. Each is hidden now and then, and the head goes twice as fast."""
    head, tail = (4 + step / 7.5, 10 * animal, 0.9), (step / 15, 10 * animal, 0.9)
    return (*head, *tail) if step not in (4, 7) else (*head, "", "", 0) if step == 4 else ("", "", 0, *tail)


def test_sleap_gives_the_mean_of_the_parts_which_does_not_jump(saved):
    header = "track,frame_idx,instance.score,head.x,head.y,head.score,tail.x,tail.y,tail.score"
    path = saved(header, [(f"track_{a}", step, 1, *body(a, step)) for a, step in STEPS])
    series = measure(path, fps=10).series["tracks"]
    assert series["speed"][2:-2] == pytest.approx(1) and set(series["count"]) == {3}
    assert figures(path, fps=10, body_part="Tail")[1] == pytest.approx(2 / 3)
    with pytest.raises(teem.TeemError, match=r"body part 'fin'.*head, tail"):
        measure(path, fps=10, body_part="fin")
    untracked = saved(header, [("", step, 1, *body(0, step)) for step in range(12)])
    assert figures(untracked, fps=10)[:2] == pytest.approx((1, 1))


@pytest.mark.parametrize("count", [1, 3])
def test_deeplabcut_leaves_out_unlikely_parts_and_landmarks(saved, count):
    names = [f"fish{a}" for a in range(count) for _ in range(6)] + ["single"] * 3 * (count > 1)
    header = [
        *[("individuals", *names)] * (count > 1),
        ("bodyparts", *((["head"] * 3 + ["tail"] * 3) * 4)[: len(names)]),
        ("coords", *("x", "y", "likelihood") * (len(names) // 3)),
    ]
    cells = [[500 if c == "" else c for a in range(count) for c in body(a, step)] for step in range(12)]
    rows = [(step, *[*each, 5, 5, 1][: len(names)]) for step, each in enumerate(cells)]
    path = saved("scorer" + ",DLC" * len(names), header + rows)
    series = measure(path, fps=10).series["tracks"]
    assert series["speed"][2:-2] == pytest.approx(1) and set(series["count"]) == {count}
    assert np.nanmax(measure(path, fps=10, likelihood=0).series["tracks"]["speed"]) > 100


@pytest.mark.parametrize("kind", ["csv", "npz"])
def test_trex_files_are_joined_by_a_star(saved, tmp_path, kind):
    names = ["frame", "time", "missing", "X", "Y", "X#wcentroid", "Y#wcentroid"]
    for a in range(3):
        rows = [(s, s / 10, int(s == 5), math.inf, math.inf, s / 10 * (s != 5), 10 * a) for s in range(12)]
        saved(",".join(f"{name} (cm)" if name[0] in "XY" else name for name in names), rows, f"t_fish{a}.csv")
        np.savez(tmp_path / f"t_fish{a}.npz", id=[a], **dict(zip(names, np.transpose(rows), strict=True)))
    assert_usual(tmp_path / f"t_fish*.{kind}")
    alone = measure(tmp_path / f"t_fish0.{kind}").series["tracks"]
    assert len(alone["count"]) == 11 and np.nanmax(alone["speed"]) == pytest.approx(1)


def test_numbered_columns_are_animals_and_a_box_has_a_middle(saved):
    assert_usual(saved("time,x1,y1,x2,y2,x3,y3", [(s, s, 0, s, 10, s, 20) for s in range(12)]))
    assert_usual(saved("id,time,x_min,y_min,x_max,y_max", [(a, s, 0, 0, 2 * s, 20 * a) for a, s in STEPS]))


@pytest.mark.parametrize("start", [(12, 55), (179.9995, -40), (-70, 89.99)])
def test_movebank_is_in_true_meters_anywhere(saved, start):
    globe, rows = pyproj.Geod(ellps="WGS84"), []
    for animal, time, east, north in dated("%Y-%m-%d %H:%M:%S.000"):
        place = globe.fwd(*start, math.degrees(math.atan2(east, north)), math.hypot(east, north))[:2]
        rows.append((len(rows), "true", time, *place, "tag", animal))
    rows += [rows[0], (98, "false", rows[4][2], 0, 0, "tag", 1), (99, "true", rows[4][2], "", "", "tag", 1)]
    header = "event-id,visible,timestamp,location-long,location-lat,tag-local-identifier"
    assert_usual(saved(f"{header},individual-local-identifier", rows))


def test_speeds_are_true_across_continents(saved):
    globe = pyproj.Geod(ellps="WGS84")
    rows = [(a, s, *globe.fwd(60 * a, 0, 0, s)[:2]) for a, s in STEPS]
    with pytest.warns(TeemWarning, match="too much of the globe"):
        assert figures(saved("id,time,lon,lat", rows))[1] == pytest.approx(1, rel=1e-4)


CLOCKS = {
    "a tenth of a millisecond apart": lambda a: np.arange(30) / 10 + 1e-4 * (a % 3),
    "in turns": lambda a: np.arange(30) * 8.0 + a,
    "at other rates": lambda a: np.arange(0, 61.0, (1, 1, 2, 5)[a % 4]),
    "with jitter": lambda a: np.arange(30) * 10 + np.random.default_rng(a).uniform(-2, 2, 30),
    "with a fix missed": lambda a: np.delete(np.arange(30) * 8.0 + a, 5 + a),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_animals_on_their_own_clocks_are_all_there_at_each_moment(saved, clock):
    rows = [(a, time, time, 10 * a) for a in range(8) for time in CLOCKS[clock](a)]
    series = measure(saved("id,time,x,y", rows)).series["tracks"]
    assert len(series["time"]) > 25
    for name, value in {"count": 8, "speed": 1, "nearest_neighbor": 10, "polarization": 1}.items():
        assert series[name] == pytest.approx(value)


def test_a_long_gap_is_not_bridged_and_a_shared_clock_is_not_filled(saved):
    rows = [(a, 10 * s + 3 * a, s, a) for a in range(3) for s in range(30) if a or not 10 < s < 20]
    series = measure(saved("id,time,x,y", rows)).series["tracks"]
    assert (series["count"] == np.where((series["time"] > 101) & (series["time"] < 199), 2, 3)).all()
    is_seen = np.random.default_rng(1).random((200, 4)) < 0.5
    series = measure(saved("id,time,x,y", [(a, s, s, a) for s, a in np.argwhere(is_seen)])).series["tracks"]
    assert series["count"].tolist() == [count for count in is_seen.sum(axis=1) if count]


def test_whole_times_count_frames_if_a_rate_is_given(saved):
    with pytest.warns(TeemWarning, match="read as frames.*if they are seconds"):
        assert_usual(saved("id,time,x,y", [(a, s, s / 25, 10 * a) for a, s in STEPS]), fps=25)


@pytest.mark.parametrize(
    "option", [{"fps": 25}, {"warmup": 5}, {"body_part": "head"}, {"likelihood": 0.5}], ids=str
)
def test_an_option_that_does_not_apply_is_named_and_changes_nothing(saved, option):
    path = saved("id,time (s),x,y,vx,vy", [(a, s, s, 10 * a, 1, 0) for a, s in STEPS])
    with pytest.warns(TeemWarning, match=f"{next(iter(option))} .* doesn't apply"):
        assert measure(path, **option).series["tracks"]["time"].tolist() == list(range(12))
    assert measure(path, start=5, seconds=2).series["tracks"]["time"].tolist() == [5, 6, 7]


def test_the_command_gives_each_kind_of_source_its_own_options(saved):
    path = saved("who,frame,x,y", [(a, s, s / 10, 10 * a) for a, s in STEPS])
    options = ["--fps", "10", "--column", "id=who", "--warmup", "2", "--seconds", "1", "--seed", "1"]
    command = [sys.executable, "-m", "teem", "measure", path, *options]
    both, alone = (
        subprocess.run(command + more, capture_output=True, text=True) for more in (["couzin"], [])
    )
    assert "apply" not in both.stderr and both.stdout.splitlines()[2].split() == ["count", "3", "100"]
    assert "(--warmup) doesn't apply" in alone.stderr and "(--seed) doesn't apply" in alone.stderr


def test_too_few_animals_have_no_order_shape_or_correlation(saved):
    alone = measure(saved("time,x,y", [(s, s, 0) for s in range(9)])).medians["tracks"]
    assert (alone["count"], alone["speed"]) == (1, 1) and math.isnan(alone["polarization"])
    assert math.isnan(polarization([(1, 0), (0, 0)]))
    places = np.random.default_rng(1).random((40, 2))
    assert math.isnan(correlation_length(places[:12], places[:12])) and correlation_length(places, places) > 0
    assert math.isnan(correlation_length(places, 1 + 1e-12 * places))
    rows = [(a, s, a % 7, a // 7, a % 7, 1) for s in range(9) for a in range(40 if s < 2 else 4)]
    result = measure(saved("id,time,x,y,vx,vy", rows))
    for name in ("length", "thickness", "correlation_length"):
        assert np.isfinite(result.series["tracks"][name]).tolist() == [True] * 2 + [False] * 7
        assert math.isnan(result.medians["tracks"][name])
