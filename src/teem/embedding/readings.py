"""What a host reads at each frame: poses, instances and events."""

from typing import NamedTuple

import numpy as np

from teem.embedding.arguments import checked_index, room_from
from teem.embedding.drawing import keep_to_stored_clips, timetables_of
from teem.embedding.session import Session
from teem.engine.native.intrinsics import array_at
from teem.engine.native.kinds import F32, I32, I64s
from teem.engine.native.marks import inline, native
from teem.engine.processor import run_on_cpu
from teem.engine.runtime.arrays import bytes_of, fill, part
from teem.engine.runtime.documents import is_word_among
from teem.engine.runtime.rules import BLOCK_ROWS, Rule
from teem.engine.runtime.table import NO_ROW
from teem.engine.runtime.text import refuse
from teem.engine.spatial.poses import UPRIGHT, Pose, turned_by
from teem.engine.vectors import Vec, Vec32, get, put
from teem.habitat.perch_store import REMOVED
from teem.simulation.groups.data import GroupData, condition_of
from teem.simulation.groups.posing import PoseArrays, write_poses, write_velocities
from teem.simulation.groups.sprite_posing import NO_SHADOW, Moment, SpritePoser, SpritePoses, lift_sprites
from teem.simulation.packs.game import LURE, TRIGGER, Game, GameGroup
from teem.simulation.world_data import WorldData

EVENT_KINDS = (
    "spawned",
    "removed",
    "landed",
    "took_off",
    "gave_up",
    "courted",
    "struck",
    "caught",
    "flushed",
    "entered",
    "left",
    *("lured", "ate", "eaten", "alerted", "held", "released", "sent", "arrived", "hit", "fell"),
    *("called", "clapped", "splashed"),
    *("hid", "emerged", "flashed"),
)
_INSTANCE_FLOATS = 20


class HostPose(NamedTuple):
    id: int
    position: Vec
    orientation: tuple[F32, F32, F32, F32]
    color: Vec32
    size: F32
    phase: F32
    blend: F32
    angle: F32
    frame: I32
    shadow_frame: I32
    lift: F32
    shadow_lift: F32
    sort_offset: F32
    clip: np.uint8
    blend_clip: np.uint8
    kind: np.uint8
    state: np.uint8
    is_mirrored: np.uint8
    condition: np.uint8
    unease: np.uint8


class HostEvent(NamedTuple):
    kind: I32
    source: I32
    animal: int
    count: int  # type: ignore[assignment]
    time: float
    position: Vec


@native
def teem_animal_count(session: Session, group: int) -> int:
    return len(session.game.group(group).group.table)


@native
def teem_read_positions(session: Session, group: int, xyz: int, capacity: int) -> None:
    table = session.game.group(group).group.table
    room = bytes_of(room_from(xyz, np.float64, len(table), 3, capacity))
    table.copy_by_id(table.storage.named("position"), room)  # type: ignore[arg-type]


@native
def teem_read_velocities(session: Session, group: int, xyz: int, capacity: int) -> None:
    own = session.game.group(group).group
    write_velocities(own, room_from(xyz, np.float32, len(own.table), 3, capacity))


@native
def _poses_now(world: WorldData, group: GroupData, rows: I64s) -> PoseArrays:
    heap, count = world.heap, len(rows)
    heap.reserve_scratch(104 * count + 256)
    poses = PoseArrays(
        ids=heap.scratch(count, np.int64),
        position=heap.scratch(3 * count, np.float64),
        orientation=heap.scratch(4 * count, np.float32),
        clip=heap.scratch(count, np.uint8),
        blend_clip=heap.scratch(count, np.uint8),
        blend=heap.scratch(count, np.float32),
        phase=heap.scratch(count, np.float32),
        size=heap.scratch(count, np.float32),
        color=heap.scratch(3 * count, np.float32),
        kind=heap.scratch(count, np.uint8),
    )
    write_poses(group, rows, world.environment, world.clock.blend, poses)
    return poses


@native
def teem_read_poses(session: Session, group: int, poses: int, capacity: int) -> None:
    entry = session.game.group(group)
    _read_poses(session, entry, entry.group.table.rows_by_id, poses, capacity)


@native
def teem_read_pose(session: Session, group: int, animal: int, pose: int) -> None:
    entry, rows = session.game.group(group), session.heap.scratch(1, np.int64)
    rows[0] = entry.group.table.row_of(animal)
    if rows[0] == NO_ROW:
        refuse(f"group '{entry.group.name}' has no animal with id {animal}")
    _read_poses(session, entry, rows, pose, 1)


@native
def _sprites_now(session: Session, entry: GameGroup, rows: I64s, now: PoseArrays) -> SpritePoses:
    heap, own, count, habitat = session.heap, entry.group, len(rows), session.world.environment.habitat_data
    sprites = SpritePoses(
        angle=heap.scratch(count, np.float32),
        is_mirrored=heap.scratch(count, np.bool_),
        frame=heap.scratch(count, np.int32),
        shadow_frame=heap.scratch(count, np.int32),
        lift=heap.scratch(count, np.float32),
        shadow_lift=heap.scratch(count, np.float32),
        sort_offset=heap.scratch(count, np.float32),
    )
    fill(sprites.shadow_frame, np.int32(NO_SHADOW))
    if habitat.is_flat or habitat.is_overhead:
        poser = entry.poser = (
            SpritePoser(heap, habitat.is_side_view, habitat.is_overhead)
            if entry.poser is None
            else entry.poser
        )
        states, activities = heap.scratch(count, np.uint8), heap.scratch(count, np.uint8)
        own_states, own_activities = own.table.read("state"), own.table.read("activity")
        for rank, row in enumerate(rows):
            states[rank], activities[rank] = own_states[row], own_activities[row]
        moment = Moment(now, states, activities, own.tuning.state_names, session.world.clock.time)
        poser.pose(timetables_of(session, entry), moment, count == len(own.table), sprites)
    if habitat.is_overhead:
        lift_sprites(habitat.solids.bvh.current(), habitat.lift, now.position, sprites)
    return sprites


@native
def _read_poses(session: Session, entry: GameGroup, rows: I64s, poses: int, capacity: int) -> None:
    room, states = room_from(poses, HostPose, len(rows), 1, capacity), entry.group.table.read("state")
    activities, unease = entry.group.table.read("activity"), entry.group.table.read("unease")
    now = _poses_now(session.world, entry.group, rows)
    keep_to_stored_clips(session.game, entry, now)
    sprites = _sprites_now(session, entry, rows, now)
    for rank, row in enumerate(rows):
        room[rank] = HostPose(
            now.ids[rank],
            get(now.position, rank),
            _quaternion(now.orientation, rank),
            get(now.color, rank),
            now.size[rank],
            now.phase[rank],
            now.blend[rank],
            sprites.angle[rank],
            sprites.frame[rank],
            sprites.shadow_frame[rank],
            sprites.lift[rank],
            sprites.shadow_lift[rank],
            sprites.sort_offset[rank],
            now.clip[rank],
            now.blend_clip[rank],
            now.kind[rank],
            states[row],
            np.uint8(sprites.is_mirrored[rank]),
            np.uint8(condition_of(activities[row])),
            unease[row] if len(unease) else np.uint8(0),
        )


@inline
def _quaternion(numbers: np.ndarray, rank: int) -> tuple[float, float, float, float]:
    return numbers[4 * rank], numbers[4 * rank + 1], numbers[4 * rank + 2], numbers[4 * rank + 3]


@native
def teem_read_instances(
    session: Session, group: int, kind: int, to_host: int, instances: int, capacity: int
) -> int:
    own, frame, count = session.game.group(group).group, UPRIGHT, 0
    if kind != -1:
        checked_index(kind, len(own.tuning.traits.kinds), "kind")
    if to_host:
        rows = array_at(to_host, np.float64, 12)
        frame = Pose(_column(rows, 3), _column(rows, 0), _column(rows, 1), _column(rows, 2))
    now = _poses_now(session.world, own, own.table.rows_by_id)
    ranks, processor = session.heap.scratch(len(now.kind) + 1, np.int64), own.processor
    for rank, each in enumerate(now.kind):
        ranks[count], count = rank, count + ((kind == -1) | (kind == each))
    floats = room_from(instances, np.float32, count, _INSTANCE_FLOATS, capacity)
    run_on_cpu(
        processor.workers,
        processor.threads,
        _write_instance.bind(ranks, now, frame, floats),
        count,
        BLOCK_ROWS,
    )
    return count


@inline
def _column(rows: np.ndarray, index: int) -> Vec:
    return Vec(rows[index], rows[4 + index], rows[8 + index])


@Rule
def _write_instance(slot: int, ranks: np.ndarray, now: PoseArrays, frame: Pose, floats: np.ndarray) -> None:
    rank = ranks[slot]
    x, y, z, w = _quaternion(now.orientation, rank)
    own, size = (
        turned_by(get(now.position, rank), float(x), float(y), float(z), float(w)),
        float(now.size[rank]),
    )
    axes = frame.turned(own.x) * size, frame.turned(own.y) * size, frame.turned(own.z) * size
    at, color = frame.placed(own.at), get(now.color, rank)
    numbers = part(floats, _INSTANCE_FLOATS * slot, _INSTANCE_FLOATS * (slot + 1))
    numbers[0], numbers[1], numbers[2], numbers[3] = axes[0].x, axes[1].x, axes[2].x, at.x
    numbers[4], numbers[5], numbers[6], numbers[7] = axes[0].y, axes[1].y, axes[2].y, at.y
    numbers[8], numbers[9], numbers[10], numbers[11] = axes[0].z, axes[1].z, axes[2].z, at.z
    numbers[12], numbers[13], numbers[14], numbers[15] = color.x, color.y, color.z, 1
    numbers[16], numbers[17] = now.clip[rank], now.blend_clip[rank]
    numbers[18], numbers[19] = now.blend[rank], now.phase[rank]


@native
def teem_event_count(session: Session) -> int:
    return len(session.world.log.last_step.ids)


@native
def teem_read_events(session: Session, events: int, capacity: int) -> None:
    last, start = session.world.log.last_step, 0
    room = room_from(events, HostEvent, len(last.ids), 1, capacity)
    for batch in last.batches:
        kind = 0
        while kind + 1 < len(EVENT_KINDS) and EVENT_KINDS[kind] != batch.kind:
            kind += 1
        source = np.int32(_source_of(session.game, batch.name, batch.kind))
        for index in range(start, batch.stop):
            room[index] = HostEvent(
                np.int32(kind),  # type: ignore[arg-type]
                source,  # type: ignore[arg-type]
                last.ids[index],
                batch.count_each,
                batch.time,
                get(last.positions.room, index),
            )
        start = batch.stop


@native
def _source_of(game: Game, name: str, kind: str) -> int:
    if is_word_among(kind, "entered left eaten"):
        thing = game.find(LURE if kind == "eaten" else TRIGGER, name)
        return -1 if thing is None else thing.id
    entry = game.group_named(name)
    return -1 if entry is None else entry.id


@native
def teem_perch_count(session: Session) -> int:
    count = 0
    for each in session.world.environment.habitat_data.perches.kind_counts:
        count += each
    return count


@native
def teem_read_perches(session: Session, xyz: int, capacity: int) -> None:
    perches, count = session.world.environment.habitat_data.perches, 0
    room = room_from(xyz, np.float64, teem_perch_count(session), 3, capacity)
    for row, holder in enumerate(perches.holders):
        if holder != REMOVED:
            put(room, count, get(perches.places.room, row))
            count += 1
