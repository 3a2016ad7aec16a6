"""Motion as an animator judges it in a close shot."""

import functools

import numpy as np
import pytest
from scipy.spatial import cKDTree
from support import close_up

import teem
from teem.bodies import pose_table

BIRDS = pytest.mark.parametrize(("species", "seed"), [("pigeon", 1), ("sparrow", 2), ("crow", 3)])
suburb = functools.cache(close_up.suburb)


@BIRDS
def test_a_bird_walks_the_way_that_it_faces_on_feet_that_hold(species, seed):
    shot = suburb(species, seed)
    assert close_up.sideways_share(shot) < 0.02
    assert close_up.foot_slide(shot) < 0.05


@BIRDS
def test_no_change_of_clip_on_the_ground_jumps_more_than_either_clip_moves(species, seed):
    jumps, grounded = (
        close_up.jumps(suburb(species, seed)),
        {"idle", "walk", "peck", "preen", "stretch", "step_left", "step_right"},
    )
    changes = [(a, b) for a, b in jumps if a != b and a in grounded and b in {*grounded, "take_off"}]
    assert {("idle", "walk"), ("walk", "idle"), ("idle", "take_off")} <= set(changes)
    for before, after in changes:
        assert jumps[before, after] <= max(jumps.get((each, each), 0) for each in (before, after)), (
            before,
            after,
        )


@pytest.mark.parametrize(("species", "seed"), [("crow", 3), ("gull", 1)])
def test_along_an_edge_a_bird_steps_sideways_to_the_clip_for_that_side(species, seed):
    shot = suburb(species, seed)
    for clip, bearing in (("step_left", 90), ("step_right", -90)):
        assert np.percentile(np.abs(close_up.off_course(shot, clip) - bearing), 90) < 10


def test_a_body_with_no_such_clips_never_steps_sideways(tmp_path):
    (file := tmp_path / "wedge.obj").write_text("v 1 0 0\nv -1 1 0\nv -1 -1 0\nv -1 0 1\nf 1 2 3\nf 1 4 2\n")
    world = teem.World(teem.Habitat(city=teem.City.generate("suburb", size=300)), seed=3)
    body = {"model": {"file": file, "forward": "+x", "up": "+z"}}
    shot = close_up.take(world, world.add("crow", count=40, seated=True, body=body), 30)
    assert "walk" in shot.clip and not np.isin(shot.clip, ("step_left", "step_right")).any()


@BIRDS
def test_resting_birds_preen_and_stretch_each_at_its_own_times(species, seed):
    shot = suburb(species, seed)
    starts = [first for first, _, _ in close_up.spells(shot.clip == "preen")]
    assert len(set(starts)) > 0.9 * len(starts) > 15 and "stretch" in shot.clip
    assert (shot.clip == "preen").mean(axis=1).max() < 0.5
    assert np.median([last - first for first, last, _ in close_up.spells(shot.clip == "preen")]) > 3 * 60
    assert not shot.move[np.isin(shot.clip, ("preen", "stretch"))].any()


@BIRDS
def test_a_bird_crouches_in_its_place_and_then_leaps(species, seed):
    shot = suburb(species, seed)
    speeds, leaps = np.linalg.norm(shot.move, axis=-1) * 60, []
    for first, last, row in close_up.spells(shot.clip == "take_off"):
        leaves = first + np.argmax(speeds[first:last, row] > 0.01)
        leaps.append((leaves - first, speeds[leaves + 2, row], speeds[leaves + 5, row]))
    crouch, early, late = np.median(leaps, axis=0)
    assert crouch >= 4 and early > 1.2 and late - early < 0.6 * early


@BIRDS
def test_take_offs_differ_and_lead_smoothly_into_a_wide_turn(species, seed):
    shot = suburb(species, seed)
    ticks = close_up.take_off_ticks(shot)
    assert np.ptp(ticks) > 0.2 * np.median(ticks)
    assert np.median(close_up.pitch_swings(shot)) < 15
    assert np.percentile(close_up.turn_radii(shot), 75) > 5 * shot.body.span


@BIRDS
def test_a_bird_lands_nose_up_and_facing_as_it_will_sit(species, seed):
    shot = suburb(species, seed)
    assert shot.pitch[shot.state == "glide"].min() > -10
    assert np.median(shot.pitch[(shot.state == "land") & (shot.clip != "landing")]) > 2
    assert (close_up.swivels(shot) > 30).mean() < 0.12


def test_a_sparrow_bounds_a_gull_glides_and_a_crow_rows():
    sparrows, gulls = suburb("sparrow", 2), suburb("gull", 1)
    assert 0.2 < close_up.still_share(sparrows) < 0.45
    assert 0.5 < close_up.still_share(gulls) < 0.75
    assert close_up.still_share(suburb("crow", 3)) < 0.05


@pytest.mark.parametrize("seed", [1, 2])
def test_a_butterfly_pitches_and_banks_in_flight_and_sits_level(seed):
    shot = close_up.free("butterfly", close_up.meadow(), seed)
    is_flying, is_sitting = shot.clip == "flap", shot.clip == "idle"
    assert shot.pitch[is_flying].std() > 3
    assert shot.roll[is_flying].std() > 10
    assert np.abs(np.append(shot.pitch[is_sitting], shot.roll[is_sitting])).max(initial=0) < 1


def test_each_butterfly_fans_at_its_own_rate():
    world = teem.World(close_up.meadow())
    world.add_perch([(x, 0, 0.5) for x in range(20)], kind="flower")
    shot = close_up.take(world, world.add("butterfly", count=12, seated=True), 1)
    rates = np.diff(shot.phase, axis=0)[-1][(shot.clip[-2:] == "idle").all(axis=0)] % 1
    assert rates.max() > 1.2 * rates.min()


@pytest.mark.parametrize("species", ["butterfly", "bat"])
def test_the_body_rises_as_the_wings_come_down(species):
    body = teem.World().add(species, count=1).species.body
    beat = np.array([pose_table(body).pose("flap", phase) for phase in np.arange(16) / 16])
    is_trunk, tip = np.abs(beat[..., 1]).max(axis=0) < 0.05 * body.length, beat[..., 1].max(axis=0).argmax()
    trunk = beat[:, is_trunk, 2].mean(axis=1)
    assert np.ptp(trunk) > 0.1 * body.length
    assert np.corrcoef(trunk, beat[:, tip, 2])[0, 1] < -0.6


@pytest.mark.parametrize("species", ["sardine", "koi"])
def test_fish_bank_into_their_turns(species):
    shot = close_up.free(species, close_up.sea())
    turning = close_up.turn_between(shot.yaw[:-1], shot.yaw[1:])
    assert shot.roll.std() > 5
    assert np.corrcoef(turning.ravel(), shot.roll[1:].ravel())[0, 1] < -0.7


def test_koi_wear_a_dozen_patterns_whose_flanks_differ():
    pond = teem.World(close_up.sea()).add("koi", count=30)
    coats = {pose_table(body).coat.dye.tobytes() for body in pond.bodies.values()}
    assert len(coats) == 12 and len(set(pond.poses().kind)) > 8
    for body in pond.bodies.values():
        mesh = pose_table(body).levels[0]
        left = mesh.positions[1, 0, :, 1] > 0.01
        mirrored = cKDTree(mesh.positions[1, 0]).query(mesh.positions[1, 0, left] * (1, -1, 1))[1]
        assert np.abs(mesh.dye[left] - mesh.dye[mirrored]).max() > 0.5


def test_a_flock_opens_around_a_falcon_and_closes_again():
    before, during, after = np.transpose([close_up.gaps_at_a_strike(seed) for seed in (1, 2, 3)])
    assert (during > 3 * before).all() and (after < during).all()
    # A strike near the edge may leave a bay instead.
    assert np.median(after / before) < 1.5


@pytest.mark.parametrize("seed", [1, 2])
def test_a_falcon_stoops_with_its_wings_drawn_in(seed):
    shot = close_up.stoop(seed)
    table, speeds = pose_table(shot.body), np.linalg.norm(shot.move, axis=-1) * 60
    stooping = np.flatnonzero((speeds > 30) & (shot.move[..., 2] * 60 < -15))
    spans = [np.ptp(shot.mesh(table, tick, 0)[:, 1]) for tick in stooping]
    assert np.median(spans) < 0.75 * shot.body.span


@pytest.mark.parametrize("seed", [1, 2])
def test_a_bait_ball_mills_while_a_shark_is_near(seed):
    world = teem.World(close_up.sea(), seed=seed)
    school, turning = world.add("sardine", count=300, at=(0, 0)), []
    world.add("shark", count=1, at=(15, 0), routine={"rest": 1000, "aside": 12})
    world.run(15)
    for _ in range(10):
        world.run(2)
        out, going = (
            each / np.linalg.norm(each, axis=1)[:, None]
            for each in (school.positions - school.positions.mean(axis=0), school.velocities)
        )
        turning.append(np.linalg.norm(np.cross(out, going).mean(axis=0)))
    assert np.mean(turning) > 0.6
