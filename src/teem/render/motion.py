"""The animals a moment before or after what the world shows, for motion blur.

Each is carried along at its present rates. Stepping the world to each moment would change what it does, since
a step spreads a host's moves over its ticks and renews the events.
"""

import dataclasses

import numpy as np

from teem.render.camera.animal_finder import Drawables
from teem.render.drawables import Drawable
from teem.simulation.group import Group
from teem.simulation.poses import Poses
from teem.simulation.world import World

_PROBE_TICKS = 0.25  # short enough that no wing gets through half a beat
# A pose that outruns its animal's velocity by this much has jumped, as at the edge of wrapped bounds.
_JUMP_FACTOR, _JUMP_M_PER_S = 4.0, 20.0


class Motion:
    """A group's poses, and how much they change in a second."""

    def __init__(self, world: World, group: Group, drawable: Drawable) -> None:
        self.drawable, poses = drawable, drawable.poses
        early, late = _probes(world, group)
        is_known = np.isin(poses.ids, early.ids) & np.isin(poses.ids, late.ids)
        early, late = (each[np.searchsorted(each.ids, poses.ids[is_known])] for each in (early, late))
        per_second = world.tick_rate / _PROBE_TICKS

        self.velocities = group.velocities.astype(float)
        # Before the first tick, poses have no past.
        if world.tick or not np.array_equal(early.position, late.position):
            found, own = (late.position - early.position) * per_second, self.velocities[is_known]
            most = _JUMP_FACTOR * np.linalg.norm(own, axis=1) + _JUMP_M_PER_S
            self.velocities[is_known] = np.where((np.linalg.norm(found, axis=1) > most)[:, None], own, found)
        first, second = (_beside(each.orientation, poses.orientation[is_known]) for each in (early, late))
        self.turns = np.zeros_like(poses.orientation)
        """The rates of the quaternions."""
        self.turns[is_known] = (second - first) * per_second
        self.beats = np.zeros_like(poses.phase)
        self.beats[is_known] = ((late.phase - early.phase + 0.5) % 1 - 0.5) * per_second

    def after(self, seconds: float) -> Drawable:
        poses = self.drawable.poses
        turned = poses.orientation + self.turns * np.float32(seconds)
        moved = dataclasses.replace(
            poses,
            position=poses.position + self.velocities * seconds,
            orientation=turned / np.linalg.norm(turned, axis=1, keepdims=True),
            # A hair under 0 comes out as 1 the first time.
            phase=(poses.phase + self.beats * np.float32(seconds)) % 1 % 1,
        )
        return self.drawable._replace(poses=moved)


def motions_of(world: World, drawables: Drawables) -> dict[Group, Motion]:
    return {group: Motion(world, group, drawable) for group, drawable in drawables.items()}


def _probes(world: World, group: Group) -> tuple[Poses, Poses]:
    """Two poses close to now: just before it, or just after it at a bake's start."""
    clock = world._state.clock
    shown = clock.blend

    def at(blend: float) -> Poses:
        clock.blend = blend
        return group.poses()

    try:
        start = max(shown - _PROBE_TICKS, 0.0)
        early, late = at(start), at(start + _PROBE_TICKS)
        is_still = np.array_equal(early.position, late.position) and np.array_equal(early.phase, late.phase)
        return (late, at(start + 2 * _PROBE_TICKS)) if is_still else (early, late)
    finally:
        clock.blend = shown


def _beside(quaternions: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The same turns, each with the sign that is nearer to the other's."""
    return np.where((quaternions * others).sum(axis=1, keepdims=True) < 0, -quaternions, quaternions)
