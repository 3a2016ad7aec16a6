"""Motion as an animator judges it in a close shot."""

import functools

import numpy as np
import pytest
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
    jumps, grounded = close_up.jumps(suburb(species, seed)), {"idle", "walk", "peck"}
    changes = [(a, b) for a, b in jumps if a != b and a in grounded and b in {*grounded, "take_off"}]
    assert {("idle", "walk"), ("walk", "idle"), ("idle", "take_off")} <= set(changes)
    for before, after in changes:
        assert jumps[before, after] <= max(jumps[before, before], jumps[after, after]), (before, after)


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
