"""From stored postures to what is drawn."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F32s, F64s, I64s, U8s, annotations_of, kind_of
from teem.engine.native.marks import inline, native
from teem.engine.processor import run_on_cpu
from teem.engine.runtime.arrays import part
from teem.engine.runtime.rules import BLOCK_ROWS, Rule, WideRule
from teem.engine.runtime.table import read_only
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import HALF, ONE, ZERO, clamp, f32, get, put, widen
from teem.habitat.space import Box, wrapped
from teem.locomotion.animals import Posture, get_posture
from teem.locomotion.clips import ClipBlend
from teem.locomotion.collision.riding import RIDE
from teem.locomotion.drift import CARRIED
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import DROPPED, NEAR, GroupData, is_set_aside
from teem.simulation.groups.traits import Traits
from teem.simulation.poses import Poses


class PoseArrays(NamedTuple):
    """The arrays of `Poses`, flattened."""

    ids: I64s
    position: F64s
    orientation: F32s
    clip: U8s
    blend_clip: U8s
    blend: F32s
    phase: F32s
    size: F32s
    color: F32s
    kind: U8s


@inline
def put_orientation(quaternions: np.ndarray, index: int, held: Posture) -> None:
    """A yaw about Z, then a pitch about the new Y, then a roll about the new X."""
    # The sines and cosines are of half angles. Nose up turns about -Y, and leaning left about -X.
    ahead, left = np.float64(held.heading_x), np.float64(held.heading_y)
    cosine = ahead / math.sqrt(ahead * ahead + left * left) if ahead != 0 or left != 0 else 1.0
    cos_yaw, sin_yaw = (
        f32(math.sqrt(max(1 + cosine, 0.0) / 2)),
        f32(math.copysign(math.sqrt(max(1 - cosine, 0.0) / 2), left)),
    )
    rise = clamp(held.pitch, -ONE, ONE)
    cos_pitch = (math.sqrt(ONE + rise) + math.sqrt(ONE - rise)) * HALF
    sin_pitch, upright = -rise * HALF / cos_pitch, ONE / math.sqrt(ONE + held.bank * held.bank)
    cos_roll = math.sqrt((ONE + upright) * HALF)
    sin_roll = -held.bank * upright * HALF / cos_roll
    x, y, z, w = cos_pitch * sin_roll, sin_pitch * cos_roll, -sin_pitch * sin_roll, cos_pitch * cos_roll
    turned = (
        cos_yaw * x - sin_yaw * y,
        cos_yaw * y + sin_yaw * x,
        cos_yaw * z + sin_yaw * w,
        cos_yaw * w - sin_yaw * z,
    )
    for place in range(4):
        quaternions[np.uint64(4 * index + place)] = turned[place]


def orientations(postures: np.ndarray) -> np.ndarray:
    quaternions = np.empty((len(postures), 4), np.float32)
    _write_orientations(postures, quaternions)
    return quaternions


@native
def _write_orientations(postures: F32s, quaternions: F32s) -> None:
    for index in range(len(quaternions) // 4):
        put_orientation(quaternions, index, get_posture(postures, index))


@native
def write_velocities(group: GroupData, velocities: F32s) -> None:
    """They are over the ground, and in id order."""
    table = group.table
    own, rides, carried = table.read("velocity"), table.read(RIDE.name), table.read(CARRIED.name)
    for rank, row in enumerate(table.rows_by_id):
        velocity = get(own, row) + get(rides, row) if group.is_riding and len(rides) else get(own, row)
        put(velocities, rank, velocity + get(carried, row) if len(carried) else velocity)


def beats_a_second(group: GroupData, tick_rate: float) -> np.ndarray:
    """How fast each phase ran in the last tick. Far animals move at fewer ticks, and count as 0."""
    _write_beats(group, tick_rate, beats := np.empty(len(group.table), np.float32))
    return beats


@native
def _write_beats(group: GroupData, tick_rate: float, beats: F32s) -> None:
    now, last, activities = (
        group.table.read("posture"),
        group.table.read("last_posture"),
        group.table.read("activity"),
    )
    for rank, row in enumerate(group.table.rows_by_id):
        change = get_posture(now, row).phase - get_posture(last, row).phase
        beats[rank] = (change - np.floor(change)) * f32(tick_rate * (activities[row] == NEAR))


@native
def write_poses(
    group: GroupData, rows: I64s, environment: EnvironmentData, blend: float, poses: PoseArrays
) -> None:
    """The poses of some rows, at `blend` of the way from the tick before the last to the last."""
    table, traits, perches, used = (
        group.table,
        group.tuning.traits,
        environment.habitat_data.perches,
        group.heap.scratch_used,
    )
    efforts = group.heap.scratch(len(rows), np.float32)
    columns = _Columns(
        table.read("position"),
        table.read("move"),
        table.read("posture"),
        table.read("last_posture"),
        table.read("activity"),
    )
    workers, threads = group.processor.workers, group.processor.threads
    posing = _pose.bind(rows, columns, environment.space.box, 1 - blend, poses, efforts)
    run_on_cpu(workers, threads, posing, len(rows), BLOCK_ROWS)
    dressing = _dress.bind(rows, table.read("id"), table.read("size"), traits, poses)
    run_on_cpu(workers, threads, dressing, len(rows), BLOCK_ROWS)
    lead = group.tuning.lead
    lead.locomotion.clips(
        table,
        rows,
        efforts,
        group.rest,
        lead.body.length,
        ClipBlend(poses.clip, poses.blend_clip, poses.blend),
    )
    for rank, row in enumerate(part(rows, 0, len(rows) if table.active < len(table) else 0)):
        if columns.activities[row] != DROPPED and is_set_aside(columns.activities[row]):
            lead.locomotion.put_limp_clip(ClipBlend(poses.clip, poses.blend_clip, poses.blend), rank)
    group.heap.scratch_used = used
    # A perch may have moved in a frame that was too short for a tick.
    held = table.read("perch")
    for rank, row in enumerate(part(rows, 0, len(rows) if len(held) and len(perches.changed) else 0)):
        if perches.is_changed(held[row]) and group.stands(row):
            shift = group.seats.seat(row, held[row]) - get(table.read("target"), row)
            put(poses.position, rank, get(poses.position, rank) + (ORIGIN if math.isnan(shift.x) else shift))


class _Columns(NamedTuple):
    positions: np.ndarray
    moves: np.ndarray
    postures: np.ndarray
    last_postures: np.ndarray
    activities: np.ndarray


@inline
def _earlier(now: Posture, last: Posture, back: float) -> Posture:
    # The phase only ever goes forward, also where it starts over.
    beats = now.phase - last.phase
    return Posture(
        now.heading_x - (now.heading_x - last.heading_x) * back,
        now.heading_y - (now.heading_y - last.heading_y) * back,
        now.pitch - (now.pitch - last.pitch) * back,
        now.bank - (now.bank - last.bank) * back,
        now.phase - (beats - np.floor(beats)) * back,
        now.effort - (now.effort - last.effort) * back,
    )


@WideRule
def _pose(
    rank: int,
    rows: np.ndarray,
    columns: _Columns,
    box: Box,
    back: float,
    poses: PoseArrays,
    efforts: np.ndarray,
) -> None:
    row = rows[rank]
    position, held = get(columns.positions, row), get_posture(columns.postures, row)
    move, last = get(columns.moves, row), get_posture(columns.last_postures, row)
    # Far animals take longer steps at fewer ticks, so they are shown where they are.
    if (back > 0) & ((columns.activities[row] == NEAR) | is_set_aside(columns.activities[row])):
        position, held = wrapped(box, position - widen(move) * back), _earlier(held, last, f32(back))
    phase = held.phase - np.floor(held.phase)
    poses.phase[rank], efforts[rank] = phase if phase < ONE else ZERO, held.effort
    put(poses.position, rank, position)
    put_orientation(poses.orientation, rank, held)


@Rule
def _dress(
    rank: int, rows: np.ndarray, ids: np.ndarray, sizes: np.ndarray, traits: Traits, poses: PoseArrays
) -> None:
    identity = ids[rows[rank]]
    number = traits.kind_of(identity)
    kind = traits.kinds.room[number]
    poses.ids[rank], poses.kind[rank] = identity, number
    poses.size[rank] = sizes[rows[rank]] * f32(kind.drawn_size)
    put(poses.color, rank, traits.color_of(kind, identity))


def between_ticks(group: GroupData, environment: EnvironmentData, blend: float) -> Poses:
    count = len(group.table)
    widths = {"position": (3,), "orientation": (4,), "color": (3,)}
    arrays = {name: np.empty((count, *widths.get(name, ())), dtype) for name, dtype in _POSE_TYPES.items()}
    write_poses(group, group.table.rows_by_id, environment, blend, PoseArrays(**arrays))
    return Poses(**{name: read_only(array) for name, array in arrays.items()})


_POSE_TYPES = {name: kind_of(each).item.dtype for name, each in annotations_of(PoseArrays).items()}  # type: ignore[attr-defined]
