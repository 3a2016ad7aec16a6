"""Following butterflies through their approaches."""

from typing import NamedTuple

import numpy as np

import teem
from support.collision_checker import TOLERANCE_M, Checker, body_radii, terrain_triangles
from support.flocks import speeds
from teem.species.body import foot_depth_of

PRESETS = ("butterfly", "monarch", "morpho", "cabbage_white", "swallowtail", "common_blue")


def meadow_by_woods(seed, **settings):
    habitat = teem.Habitat(
        teem.Terrain.hills(size=200, seed=seed), biomes=teem.Biomes(patch_size=40), plants=True, seed=seed
    )
    return teem.World(habitat, seed=seed, **settings)


class Study(NamedTuple):
    seconds: np.ndarray
    """Of each approach that ended in a landing."""
    detours: np.ndarray
    given_up: int
    unfinished_s: np.ndarray
    touchdown_speeds: np.ndarray
    touchdown_gaps: np.ndarray
    """From the feet to the nearest triangle of the ground, or to the plant's top."""
    jumps: np.ndarray
    """The change of velocity in the tick around each change of state."""
    crossings: int


def study(world, group, seconds):
    names, dt, count = group.state_names, 1 / world.tick_rate, len(group)
    approach, rest = names.index("approach"), names.index("rest")
    ground = terrain_triangles(world.habitat.terrain)
    checker, radii = Checker(np.concatenate([world.habitat.triangles(), ground])), body_radii(group)
    feet = np.outer(foot_depth_of(group.species.body) * group.poses().size, (0, 0, 1))
    start, flown, since, seat = (
        np.zeros((count, 3)),
        np.zeros(count),
        np.zeros(count),
        np.full((count, 3), np.inf),
    )
    found, given_up, crossings = {name: [] for name in Study._fields}, 0, 0
    move = group.velocities * dt
    for _ in range(round(seconds / dt)):
        before, states, last_move = group.positions, group.states, move
        world.step(dt)
        after, move = group.positions, group.positions - before
        begins, ends = (
            (group.states == approach) & (states != approach),
            (states == approach) & (group.states != approach),
        )
        start[begins], flown[begins], since[begins], seat[begins] = (
            before[begins],
            0,
            world.time,
            group.targets[begins],
        )
        flown += speeds(move)
        lands = ends & (group.states == rest)
        given_up += (ends & ~lands).sum()
        found["seconds"] += list(world.time - since[lands])
        found["detours"] += list(flown[lands] / speeds(after - start)[lands])
        found["touchdown_speeds"] += list(speeds(last_move[lands]) / dt)
        found["touchdown_gaps"] += list(checker.distances((after - feet)[lands], (after - feet)[lands], 1))
        found["jumps"] += list(speeds(move - last_move)[group.states != states] / dt)
        # Within half a meter of its seat, a body has its wings folded.
        gaps = checker.distances(before, after, radii.max())
        is_folded = np.minimum(speeds(after - seat), speeds(before - seat)) < 0.5
        crossings += (gaps < np.where(is_folded, 2 * TOLERANCE_M, radii) - TOLERANCE_M).sum()
    arrays = {name: np.array(values) for name, values in found.items()}
    unfinished = world.time - since[group.states == approach]
    return Study(**arrays | {"given_up": given_up, "crossings": crossings, "unfinished_s": unfinished})
