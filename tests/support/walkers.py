"""Places for animals on foot, and a judge of how they get about that shares no code with teem."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

import teem
from support.collision_checker import Checker, terrain_triangles
from teem.bodies import pose_table

WALKERS = ("rat", "rabbit", "crab", "frog", "ant", "chicken")
_GAITS = ("walk", "run", "reverse")


def steep_hills(seed=1):
    """Slopes of up to some 65°, with a level place in the middle."""
    x, y = np.meshgrid(*[np.linspace(-20, 20, 81)] * 2)
    waves = np.random.default_rng(seed).normal(0, 0.45, (6, 2))
    heights = sum(np.sin(a * x + b * y + a / b) for a, b in waves) * np.minimum(np.hypot(x, y) / 6, 1)
    return teem.Habitat(teem.Terrain(heights, size=(40, 40)), biomes=teem.Biomes(everywhere="meadow"))


def shore():
    """A meadow that slopes down into water, to the east of x = 0."""
    heights = np.tile(np.clip(-0.12 * np.linspace(-100, 100, 201), -6, 0.6), (201, 1))
    biomes = teem.Biomes(everywhere="meadow")
    return teem.Habitat(teem.Terrain(heights, size=(200, 200)), water=teem.Water(level=0), biomes=biomes)


def yard():
    """A floor in the void, with thin walls, a dead end, a ramp, stairs, a post and a rug."""
    stairs = [
        teem.Box((1.5 - 0.3 * step, 1, 0.15), at=(2.2 + 0.15 * step, -2, 0.075 + 0.15 * step))
        for step in range(4)
    ]
    return teem.Habitat(
        solids=[
            teem.Box((7, 7, 0.4), at=(0, 0, -0.2)),
            teem.Box((0, 3, 1.5), at=(-2, 1, 0.75)),
            teem.Box((2, 0, 1.5), at=(-1, 2.5, 0.75)),
            teem.Box((0.1, 2.5, 1.5), at=(-1.4, 1.4, 0.75), rotation=20),
            teem.Box((2, 1, 0.05), at=(1.5, 1.5, 0.3), rotation=(0, -20, 0)),
            teem.Box((1, 1, 0.01), at=(-1, -2, 0.005)),
            teem.Cylinder(0.3, 2, at=(0.5, -1, 1)),
            *stairs,
        ]
    )


class Gait(NamedTuple):
    moves: int
    crossings: int
    falls: int
    """How many went down by more than they can leap, without a floor on the way."""
    least_range: float
    """How far the one that got about least ever was from its start, in body lengths."""
    foot_gaps: np.ndarray
    """For planted feet, the distance from the nearest surface in body lengths."""
    slides: np.ndarray
    """For each time that a foot was planted during a gait, how far it moved, in strides."""


def _vertices(group, table, rows, poses):
    """Where some vertices of each animal are drawn, in its own frame and in the world."""
    own, clips = (
        table.levels[0].positions[:, :, rows],
        np.array([table.clip_index(name) for name in group.clip_names]),
    )
    place = poses.phase * own.shape[1]
    before, onward = place.astype(int), (place % 1)[:, None, None]

    def played(clip):
        return (
            own[clips[clip], before] * (1 - onward) + own[clips[clip], (before + 1) % own.shape[1]] * onward
        )

    local = played(poses.clip) + poses.blend[:, None, None] * (played(poses.blend_clip) - played(poses.clip))
    turns = Rotation.from_quat(poses.orientation).as_matrix()
    return local, poses.position[:, None] + np.einsum(
        "nij,nvj->nvi", turns, local * poses.size[:, None, None]
    )


def _soles(table):
    """One vertex of each foot: those that come lowest in a walk, and are far apart."""
    poses = table.levels[0].positions[table.clip_index("walk")]
    lowest, rows = poses[..., 2].min(axis=0), []
    for row in np.argsort(lowest)[: (lowest < lowest.min() + 0.01 * table.foot_depth).sum()]:
        if all(
            np.linalg.norm(poses[:, row] - poses[:, other], axis=1).max() > 0.6 * table.foot_depth
            for other in rows
        ):
            rows.append(row)
    return rows


def judged(world, group, seconds, between=lambda: None, watched=60):
    """Run, and judge every move, and the feet of the first so many."""
    terrain, body = world.habitat.terrain, group.species.body
    checker = Checker(
        np.concatenate([world.habitat.triangles(), *([terrain_triangles(terrain)] if terrain else [])])
    )
    table, names = pose_table(body), np.array(group.clip_names)
    world.run(0.5)
    sizes, soles, first = group.poses().size.astype(float), _soles(table), group.positions
    radii, lengths, own = 0.59 * table.foot_depth * sizes, body.length * sizes, slice(watched)
    before, top, farthest, crossings, falls = (
        first,
        first[:, 2],
        np.zeros(len(group)),
        0,
        np.zeros(len(group), bool),
    )
    gaps, slides, anchors, slid = [], [], np.full((len(first[own]), len(soles), 3), np.nan), None
    ticks = round(seconds * world.tick_rate)
    for _ in range(ticks):
        between()
        world.run(1 / world.tick_rate)
        after, poses = group.positions, group.poses()
        crossings += (checker.distances(before, after, radii.max()) < radii).sum()
        is_down = (
            checker.distances(after, after, 2 * table.foot_depth * sizes.max())
            < 1.5 * table.foot_depth * sizes
        )
        falls |= after[:, 2] < top - group.species.walk.step - 2 * lengths - 0.1
        top, before = np.where(is_down, after[:, 2], top), after
        farthest = np.maximum(farthest, np.linalg.norm(after - first, axis=1) / lengths)
        local, feet = _vertices(group, table, soles, poses[np.arange(len(first[own]))])
        clips = names[poses.clip[own]]
        is_planted = (local[..., 2] < -table.foot_depth + 0.002 * body.length) & np.isin(
            clips, (*_GAITS, "idle")
        )[:, None]
        points = feet[is_planted]
        if len(points):
            gaps.append(
                checker.distances(points, points, body.length)
                / np.broadcast_to(lengths[own, None], is_planted.shape)[is_planted]
            )
        # A sprint of several strides a frame has no planted foot to see.
        is_legible = np.linalg.norm(group.velocities[own], axis=1) / world.tick_rate < 0.2 * lengths[own]
        is_planted &= (np.isin(clips, _GAITS) & is_legible)[:, None]
        if slid is not None:
            slides.append(slid[~is_planted & (slid > 0)])
        anchors = np.where(is_planted[..., None], np.where(np.isnan(anchors), feet, anchors), np.nan)
        slid = (
            np.nan_to_num(np.linalg.norm(feet - anchors, axis=2))
            / (lengths[own] * np.where(clips == "run", 1.2, 0.5))[:, None]
        )
    return Gait(
        ticks * len(group),
        crossings,
        falls.sum(),
        farthest.min(),
        np.concatenate(gaps),
        np.concatenate(slides),
    )
