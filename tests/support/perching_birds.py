"""Following perching birds through their trips."""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np
from scipy.spatial import cKDTree

import teem
from support.collision_checker import TOLERANCE_M, Checker, body_radii, terrain_triangles
from support.flocks import speeds
from teem.species.body import foot_depth_of

PRESETS = ("pigeon", "sparrow", "crow", "gull")
# Within this many spans of a perch that it is leaving or landing on, a bird's wings are partly folded.
FOLDING_SPANS = 3.5
LAST_S = 2.0


def town(style, seed, size=400, **settings):
    return teem.World(
        teem.Habitat(city=teem.City.generate(style, seed=seed, size=size)), seed=seed, **settings
    )


def is_in(group, *names):
    return np.isin(group.states, np.flatnonzero(np.isin(group.state_names, names)))


def study(world, group, seconds):
    """Facts of every trip that began and ended within the time, from positions and states alone."""
    dt, count, habitat = 1 / world.tick_rate, len(group), world.habitat
    ground = [] if habitat.terrain is None else [terrain_triangles(habitat.terrain)]
    checker, radii = Checker(np.concatenate([habitat.triangles(), *ground])), body_radii(group)
    perches, kinds = cKDTree(habitat.perches.positions), habitat.perches.kinds
    feet = np.outer(foot_depth_of(group.species.body) * group.poses().size, (0, 0, 1))
    start, since, move = group.positions.copy(), np.full(count, np.nan), group.velocities * dt
    goal = group.targets
    accelerations = np.zeros((round(LAST_S / dt), count, 2))
    found, crossings, shared = defaultdict(list), 0, 0
    for tick in range(round(seconds / dt)):
        before, stood, last_move = group.positions, is_in(group, "rest", "walk"), move
        world.step(dt)
        after, stands = group.positions, is_in(group, "rest", "walk")
        move, leaves, lands = after - before, stood & ~stands, stands & ~stood & ~np.isnan(since)
        change = (move - last_move) / dt**2
        accelerations[tick % len(accelerations)] = np.column_stack([speeds(change[:, :2]), abs(change[:, 2])])
        start[leaves], since[leaves] = before[leaves], world.time
        # The limits are those of a trip, and one that circles has none yet.
        accelerations[:, np.isnan(group.targets[:, 0])] = 0
        gaps, rows = perches.query((after - feet)[lands])
        facts = {
            "seconds": world.time - since[lands],
            "distances": speeds(after - start)[lands],
            "rises": (after - start)[lands, 2],
            "touchdown_speeds": speeds(last_move[lands]) / dt,
            "perch_gaps": gaps,
            "surface_gaps": checker.distances((after - feet)[lands], (after - feet)[lands], 1),
            "accelerations": accelerations[:, lands].max(axis=0),
            "kinds": np.append(kinds, "")[rows],
        }
        for name, values in facts.items():
            found[name] += list(values)
        since[stands] = np.nan
        goal = np.where(np.isnan(group.targets), goal, group.targets)
        from_perch = np.fmin(speeds(after - start), speeds(after - goal))
        is_folded = stands | (from_perch < FOLDING_SPANS * 2 * radii)
        flying = np.flatnonzero(move.any(axis=1))
        gaps = checker.distances(before[flying], after[flying], radii.max())
        crossings += (gaps < np.where(is_folded, feet[:, 2] / 2, radii)[flying] - TOLERANCE_M).sum()
        if lands.any():
            shared += len(cKDTree((after - feet)[is_in(group, "rest")]).query_pairs(0.05))
    arrays = {name: np.array(values) for name, values in found.items()}
    return SimpleNamespace(
        **arrays, crossings=crossings, shared=shared, unfinished_s=(world.time - since)[~np.isnan(since)]
    )
