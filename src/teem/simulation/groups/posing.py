"""From stored postures to what is drawn."""

import numpy as np

from teem.engine.runtime.table import read_only
from teem.habitat.space import Box, wrap_points
from teem.locomotion.animals import PHASE, Posture
from teem.simulation.groups.state import NEAR, GroupState
from teem.simulation.poses import Poses


def orientations(posture: np.ndarray) -> np.ndarray:
    """Quaternions of a yaw about Z, then a pitch about the new Y, then a roll about the new X."""
    held = Posture(*np.ascontiguousarray(posture.T))
    # The sines and cosines are of half angles. Nose up turns about -Y, and leaning left about -X.
    yaw, rise = np.arctan2(held.heading_y, held.heading_x) / 2, np.clip(held.pitch, -1, 1)
    cos_yaw, sin_yaw = np.cos(yaw), np.sin(yaw)
    cos_pitch = (np.sqrt(1 + rise) + np.sqrt(1 - rise)) / 2
    sin_pitch = -rise / (2 * cos_pitch)
    upright = 1 / np.sqrt(1 + held.bank * held.bank)
    cos_roll = np.sqrt((1 + upright) / 2)
    sin_roll = -held.bank * upright / (2 * cos_roll)
    x, y, z, w = cos_pitch * sin_roll, sin_pitch * cos_roll, -sin_pitch * sin_roll, cos_pitch * cos_roll
    return np.column_stack(
        [
            cos_yaw * x - sin_yaw * y,
            cos_yaw * y + sin_yaw * x,
            cos_yaw * z + sin_yaw * w,
            cos_yaw * w - sin_yaw * z,
        ]
    )


def beats_a_second(group: GroupState, tick_rate: float) -> np.ndarray:
    """How fast each phase ran in the last tick. Far animals move at fewer ticks, and count as 0."""
    table = group.table
    change = table.peek("posture")[:, PHASE] - table.peek("last_posture")[:, PHASE]
    change -= np.floor(change)
    return (change * (table.peek("activity") == NEAR) * np.float32(tick_rate))[table.rows_by_id]


def between_ticks(group: GroupState, box: Box, blend: float) -> Poses:
    """Poses at `blend` of the way from the tick before the last to the last."""
    table = group.table
    ids, position, posture = table.by_id("id"), table.by_id("position"), table.by_id("posture")
    if blend < 1:
        # Far animals take longer steps at fewer ticks, so they are shown where they are.
        back = np.where(table.by_id("activity") == NEAR, 1 - blend, 0)[:, None]
        position -= table.by_id("move") * back
        wrap_points(box, position)
        change = posture - table.by_id("last_posture")
        # The phase only ever goes forward, also where it starts over.
        beats = change[:, Posture._fields.index("phase")]
        beats -= np.floor(beats)
        posture -= change * back.astype(np.float32)
    held = Posture(*posture.T)
    phase = held.phase - np.floor(held.phase)
    phase[phase >= 1] = 0
    effort, length = np.asarray(held.effort), group.scaled.body.length
    clip, blend_clip, share = group.locomotion.clips(table, effort, group.rest, length)
    kinds, color = group.traits.looks(ids)
    arrays = {
        "ids": ids,
        "position": position,
        "orientation": orientations(posture),
        "clip": clip,
        "blend_clip": blend_clip,
        "blend": share,
        "phase": phase,
        "size": table.by_id("size") * (group.species.scale / group.mix.sizes).astype(np.float32)[kinds],
        "kind": kinds,
        "color": color,
    }
    return Poses(**{name: read_only(array) for name, array in arrays.items()})
