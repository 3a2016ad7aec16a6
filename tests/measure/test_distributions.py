"""Each animal's own motion, the past, and choosing among tracks."""

import csv

import numpy as np
import pytest
from support import recordings

import teem
from teem.measure import measure, write
from teem.measure.custom import OWN_MEASURES

FPS, RADIUS, RATE, CLIMB = 50, 2.0, 1.5, -0.4


@pytest.fixture
def helices(tmp_path):
    """Two animals on helices that are 3 m apart, and one that sits 50 m off."""
    times, rows = np.arange(200) / FPS, ["time,id,x,y,z"]
    for name, lift in (("7", 0), ("b", 3)):
        rows += [
            f"{t},{name},{RADIUS * np.cos(RATE * t)},{RADIUS * np.sin(RATE * t)},{CLIMB * t + lift}"
            for t in times
        ]
    (file := tmp_path / "helices.csv").write_text("\n".join([*rows, *(f"{t},9.0,50,0,0" for t in times)]))
    return file


def test_a_helix_has_the_rates_that_geometry_gives(helices):
    found, speed = (
        measure(helices, ids=[7, "b"], lag=0.4).distributions["tracks"],
        np.hypot(RADIUS * RATE, CLIMB),
    )
    wanted = {
        "speed": speed,
        "turning": np.degrees(RADIUS * RATE**2 / speed),
        "acceleration": RADIUS * RATE**2,
        "climbing": CLIMB,
        "vertical_speed": -CLIMB,
        "persistence": ((RADIUS * RATE) ** 2 * np.cos(0.4 * RATE) + CLIMB**2) / speed**2,
        "nearest_neighbor": 3,
        "from_center": 1.5,
        "above_or_below": 1.5,
        "polarization": 1,
    }
    for name, value in wanted.items():
        assert found[name].percentiles() == pytest.approx([value] * 3, rel=0.005), name
    assert [len(found[name].values) for name in ("speed", "turning", "persistence")] == [392, 384, 352]


@pytest.mark.parametrize(
    ("file", "ids", "stated"),
    [
        (
            "bats-night-1.csv",
            None,
            [(5.38, 7.05, 7.99), (41, 97, 184), (7.1, 14.3, 26.8), (0.62, 1.47, 3.19)],
        ),
        (
            "mosquitoes-1.csv",
            "2,3,4,5,6,11,13,16,24",
            [(0.359, 0.486, 0.641), (66, 230, 689), (0.71, 2.15, 5.04), (0.057, 0.113, 0.195)],
        ),
    ],
)
def test_real_tracks_have_their_stated_percentiles(samples, file, ids, stated):
    found = measure(samples / "tracks" / file, ids=ids).distributions["tracks"]
    for name, wanted in zip(("speed", "turning", "acceleration", "nearest_neighbor"), stated, strict=True):
        assert found[name].percentiles() == pytest.approx(wanted, rel=0.012)


@pytest.mark.parametrize(("edge", "fps"), [("turn", 30), ("wrap", 30), ("turn", 24)])
def test_a_world_and_its_bake_give_the_same_samples(tmp_path, edge, fps):
    def world():
        made = teem.World(
            seed=1,
            bounds={"min": (-15,) * 3, "max": (15,) * 3, "edge": edge},
            observed={"at": (0, 0, 0), "radius": 6 if fps == 30 else 12},
        )
        made.add("bat", count=30, at=(0, 0, 0))
        made.run(1)
        return made

    teem.bake(world(), tmp_path / "bats.npz", seconds=4 + 1 / fps, fps=fps)
    live = measure(world(), seconds=4, every=1 / 30, fps=fps).distributions["bat"]
    baked = measure(tmp_path / "bats.npz").distributions["bat"]
    for name in ("turning", "acceleration"):
        assert 0 < len(live[name].values) < 113 * 30
        assert live[name].percentiles() == pytest.approx(
            baked[name].percentiles(), rel=1e-4 if fps == 30 else 0.04
        )


def test_a_users_measure_sees_the_past_and_may_keep_a_name_that_teem_now_has(helices, monkeypatch):
    def turning(animals):
        gone = np.linalg.norm(animals.positions - animals.positions_ago(1), axis=1)
        return np.mean(gone / np.linalg.norm(animals.velocities_ago(0.5), axis=1))

    monkeypatch.setitem(OWN_MEASURES, "turning", turning)
    chord = np.hypot(2 * RADIUS * np.sin(RATE / 2), CLIMB) / np.hypot(RADIUS * RATE, CLIMB)
    result = measure(helices, ids="b")
    assert result.medians["tracks"]["turning"] == pytest.approx(chord, rel=0.002)
    assert np.isnan(result.series["tracks"]["turning"]).sum() == FPS
    world = teem.World()
    world.add("goose", count=3, behaviors={"wander": 0})
    series = measure(world, warmup=5, seconds=3).series["goose"]["turning"]
    assert np.isnan(series[:2]).all() and series[2:] == pytest.approx(1, rel=0.05)


def test_tracks_are_chosen_by_id_and_region_and_turned_to_teems_axes(helices):
    assert measure(helices, ids=9).medians["tracks"]["speed"] == 0
    assert measure(helices, region=[(-5, -5), (5, 5)]).medians["tracks"]["count"] == 2
    assert measure(helices, ids=7, axes="y,x,-z", unit=0.5).medians["tracks"]["climbing"] == pytest.approx(
        -CLIMB / 2
    )
    assert measure(helices, axes="y,z,x", unit=2, region="-1,-1,99,1,1,101").medians["tracks"]["count"] == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"ids": [8]}, "there is no '8'; it has 7, b, 9"),
        ({"axes": "x,x,z"}, "axes: should name"),
        ({"region": (0, 0, 1)}, "region: should be a low corner"),
        ({"region": (90, 90, 91, 91)}, "nobody is in it; the tracks reach from"),
    ],
)
def test_a_bad_choice_is_explained(helices, options, words):
    with pytest.raises(teem.TeemError, match=words):
        measure(helices, **options)


def test_percentiles_and_histograms_are_written(helices, tmp_path):
    result = measure(helices)
    for name in ("out.csv", "out.png"):
        write(tmp_path / name, result, distributions=True)
    rows = {row["measure"]: row for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())}
    assert float(rows["speed"]["p10"]) == 0 and float(rows["speed"]["p90"]) == pytest.approx(3.03, abs=0.01)
    assert int(rows["speed"]["samples"]) == 588 and int(rows["speed"]["bin_1"]) == 196


@pytest.mark.parametrize("species", ["crow", "sardine", "rat", {"monarch": 1, "morpho": 1}])
def test_tracks_play_with_any_body_and_face_the_way_that_they_go(helices, species, tmp_path):
    world = teem.play(helices, species=species, ids="7,b", start=1)
    world.run(1)
    group = world.groups["tracks"]
    assert group.positions[0] == pytest.approx(
        (RADIUS * np.cos(2 * RATE), RADIUS * np.sin(2 * RATE), 2 * CLIMB), abs=1e-3
    )
    x, y, z, w = group.orientations[0]
    ahead = 1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)
    assert ahead == pytest.approx(group.velocities[0] / np.linalg.norm(group.velocities[0]), abs=0.01)
    assert world.duration == pytest.approx(3) and group.poses().phase[0] != group.poses().phase[1]
    teem.bake(world, tmp_path / "out.glb", seconds=0.2)
    with pytest.raises(teem.TeemError, match="would replace the input"):
        teem.bake(world, helices)


def test_tracks_that_come_and_go_play_as_they_were_seen(tmp_path):
    file = recordings.stream(tmp_path / "stream.npz", seconds=3)
    counts = measure(file).series["bat"]["count"]
    world, shown = teem.play(file, species="pigeon", region=[(1, -3, -3), (9, 3, 3)]), []
    for frame in range(len(counts)):
        world.seek(frame / 60)
        shown.append(len(world.groups["bat"]))
    assert shown == counts.tolist() and np.ptp(counts) > 2


def test_tracks_without_a_body_are_refused_with_the_cure(helices):
    with pytest.raises(teem.TeemError, match="--species"):
        teem.play(helices)


def test_a_bake_with_nobody_in_its_observed_volume_is_not_measured_but_plays_whole(tmp_path):
    world = teem.World(observed={"at": (900, 0, 0), "radius": 1})
    world.add("bat", count=5, at=(0, 0, 0))
    teem.bake(world, tmp_path / "bats.npz", seconds=0.5)
    with pytest.raises(teem.TeemError, match=r"bats\.npz: no animal is ever in .*observed"):
        measure(tmp_path / "bats.npz")
    world = teem.World(observed={"at": (0, 0, 0), "radius": 20})
    world.add("bat", positions=[(0, 0, 0), (100, 0, 0)])
    teem.bake(world, tmp_path / "two.npz", seconds=0.5)
    assert len(teem.play(tmp_path / "two.npz", species="crow").groups["bat"]) == 2
