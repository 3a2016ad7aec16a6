"""A running world as a source of frames."""

from collections.abc import Callable

import numpy as np

from teem.errors import TeemError
from teem.export.info import BakeInfo, GroupInfo, Vector
from teem.export.solids import solids_of
from teem.export.tracks import EVENT_FIELDS, FIELDS, Frame, Frames, Tracks, no_rows
from teem.simulation.frames import frames
from teem.simulation.group import Group
from teem.simulation.groups.posing import beats_a_second
from teem.simulation.world import World

# A 32-bit number resolves half a millimeter this far out.
_NEAR_ORIGIN_M = 4000.0
_ORIGIN_STEP_M = 1000.0
_IN_ROWS = {"color", "palette", "grays", "color_spread", "size_spread"}


def live_info(world: World, fps: float) -> BakeInfo:
    groups = tuple(
        GroupInfo(group.name, group.species, group.state_names, group.clip_names, group.bodies)
        for group in world.groups.values()
    )
    origin = origin_for(np.vstack([np.empty((0, 3)), *(group.positions for group in world.groups.values())]))
    return BakeInfo(float(fps), groups, lambda: world, origin, _wrap(world), solids_of(world))


def live_frames(
    world: World, seconds: float, fps: float, each_frame: Callable[[World], object] | None = None
) -> Frames:
    groups, start, nothing = list(world.groups.values()), world.time, no_rows(EVENT_FIELDS)
    looks = [_looks(group) for group in groups]
    for number in frames(world, seconds, fps):
        events = {name: getattr(world.events, name) for name in EVENT_FIELDS} if world.events else nothing
        if each_frame:
            each_frame(world)
        for late in set(world.groups.values()) - set(groups):
            raise TeemError(
                f"group {late.name!r} was added during the bake; add it before with count=0, "
                "and its animals later with group.add(…)"
            )
        for group, before in zip(groups, looks, strict=True):
            if each_frame and _looks(group) != before:
                raise TeemError(
                    f"group {group.name!r} got another body or routine during the bake, which holds one; "
                    "set them before, or use a second group"
                )
        tracks = [_tracks(group, world.tick_rate) for group in groups]
        yield Frame(number / fps, tracks, events | {"time": events["time"] - start}, solids_of(world))


def _looks(group: Group) -> object:
    """What a bake holds once for a group. Each animal's own color and size are in its rows."""
    bodies = [body.model_dump(exclude=_IN_ROWS) for body in group.bodies.values()]
    return bodies, group.state_names, group.clip_names


def _tracks(group: Group, tick_rate: float) -> Tracks:
    poses = group.poses()
    own = {
        "id": poses.ids,
        "velocity": group.velocities,
        "state": group.states,
        "beat": beats_a_second(group._group, tick_rate),
    }
    return {name: own[name] if name in own else getattr(poses, name) for name in FIELDS}


def origin_for(positions: np.ndarray) -> Vector:
    """The world's own, so that an export lines up with the user's level, unless the animals are far off."""
    middle = np.median(positions, axis=0) if len(positions) else np.zeros(3)
    x, y, z = np.where(np.abs(middle) > _NEAR_ORIGIN_M, np.rint(middle / _ORIGIN_STEP_M), 0).tolist()
    return x * _ORIGIN_STEP_M, y * _ORIGIN_STEP_M, z * _ORIGIN_STEP_M


def _wrap(world: World) -> Vector:
    bounds = world.bounds
    if bounds is None or bounds.edge != "wrap":
        return 0.0, 0.0, 0.0
    x, y, z = [*np.subtract(bounds.max, bounds.min).tolist(), 0.0][:3]
    return x, y, z
