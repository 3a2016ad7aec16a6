"""Showing a host the bodies and sprites in its pack."""

from typing import Annotated

import numpy as np

from teem.embedding.arguments import Pointer, checked, checked_index, pointer_to
from teem.embedding.session import Session, teem_world_view
from teem.engine.native.intrinsics import node_of, record_at
from teem.engine.native.kinds import F32, I32, Of
from teem.engine.native.marks import native
from teem.engine.native.records import Record
from teem.engine.runtime.documents import (
    BOOLS,
    F32S,
    I8S,
    I16S,
    U8S,
    U32S,
    Node,
    child,
    item,
    real_of,
    text_of,
    unless_none,
    whole_of,
)
from teem.engine.runtime.text import refuse
from teem.engine.vectors import f32
from teem.simulation.groups.posing import PoseArrays
from teem.simulation.groups.profiles import facts_of
from teem.simulation.packs.game import Game, GameGroup
from teem.simulation.packs.sealing import array_in, damaged, table_in, whole_in

_MOST_SIDE = 2**14


class HostBody(Record):
    levels: I32
    clips: I32
    poses: I32
    vertices: I32
    triangles: I32
    coat_rows: I32
    coat_columns: I32
    step: F32
    gloss: F32
    plays_once: Pointer
    positions: Pointer
    normals: Pointer
    indices: Pointer
    colors: Pointer
    dye: Pointer
    translucency: Pointer
    uvs: Pointer
    back_uvs: Pointer
    coat_colors: Pointer
    coat_dye: Pointer


class HostSprites(Record):
    frames: I32
    rows: I32
    columns: I32
    pivot: tuple[F32, F32]
    pixel_size: F32
    is_smooth: I32
    colors: Pointer
    dye: Pointer


@native
def teem_kind_count(session: Session, group: int) -> int:
    return len(session.game.group(group).group.tuning.traits.kinds)


@native
def _clip_names(session: Session, group: int) -> Node:
    return facts_of(node_of(session.game.group(group).group.tuning.lead.locomotion))["clips"]


@native
def teem_clip_name(session: Session, group: int, clip: int) -> int:
    names = _clip_names(session, group)
    return session.reply(text_of(item(names, checked_index(clip, len(names), "clip")), ""))


@native
def _looks_if_any(game: Game, entry: GameGroup, kind: int) -> Node | None:
    number = whole_of(item(child(item(game.species, entry.species), "looks"), kind), -1)
    return game.looks[number] if 0 <= number < len(game.looks) else None


@native
def _looks_of(session: Session, group: int, kind: int) -> Node:
    checked_index(kind, teem_kind_count(session, group), "kind")
    looks = _looks_if_any(session.game, session.game.group(group), kind)
    if looks is None:
        refuse("this world was saved without its bodies; add the species of the pack that it began as")
    return looks


@native
def _clip_count(looks: Node) -> int:
    return len(looks["plays_once"].array(BOOLS, np.uint8))


@native
def keep_to_stored_clips(game: Game, entry: GameGroup, poses: PoseArrays) -> None:
    """An older pack lacks the later clips. Each of those fades from an earlier one, which stands in."""
    looks = _looks_if_any(game, entry, 0)
    count = 0 if looks is None else _clip_count(looks)
    if count in (0, len(facts_of(node_of(entry.group.tuning.lead.locomotion))["clips"])):
        return
    for rank in range(len(poses.clip)):
        if max(poses.clip[rank], poses.blend_clip[rank]) >= count:
            poses.clip[rank] = poses.blend_clip[rank] = min(poses.clip[rank], poses.blend_clip[rank])


@native
def _sprites_in(looks: Node | None, view: int) -> Node | None:
    """An overhead view has the top view's sprites."""
    return child(child(looks, "sprites"), "side" if view == 2 else "top")


@native
def timetables_of(session: Session, entry: GameGroup) -> Annotated[np.ndarray, Of(Node)]:
    """Those of the world's own view, with None for a kind that has no sprites."""
    timetables = session.heap.scratch(len(entry.group.tuning.traits.kinds), Node)
    for kind in range(len(timetables)):
        sprites = _sprites_in(_looks_if_any(session.game, entry, kind), teem_world_view(session))
        timetables[kind] = child(sprites, "timetable")
    return timetables


@native
def teem_get_body(session: Session, group: int, kind: int, level: int, body: HostBody | None) -> None:
    looks = _looks_of(session, group, kind)
    clips = _clip_count(looks)
    if not 1 <= clips <= len(_clip_names(session, group)):
        damaged("plays_once")
    mesh, coat = (
        item(looks["levels"], checked_index(level, len(looks["levels"]), "level")),
        unless_none(looks["coat"]),
    )
    if body is None or mesh is None:
        refuse("`body` is NULL")
    poses, vertices = (
        whole_in(looks, "poses", 1, _MOST_SIDE),
        len(mesh["colors"].array(F32S, np.float32)) // 3,
    )
    indices = array_in(mesh, "triangles", U32S, np.uint32, -1)
    for index in indices:
        if index >= vertices:
            damaged("triangles")
    body.levels, body.clips, body.poses, body.vertices = len(looks["levels"]), clips, poses, vertices
    body.triangles, body.step, body.indices = len(indices) // 3, looks.get("step", 0.0), pointer_to(indices)
    body.plays_once = pointer_to(array_in(looks, "plays_once", BOOLS, np.uint8, clips))
    body.positions = pointer_to(array_in(mesh, "positions", I16S, np.int16, clips * poses * vertices * 3))
    body.normals = pointer_to(array_in(mesh, "normals", I8S, np.int8, clips * poses * vertices * 3))
    body.colors = pointer_to(array_in(mesh, "colors", F32S, np.float32, 3 * vertices))
    body.dye = pointer_to(array_in(mesh, "dye", F32S, np.float32, 3 * vertices))
    body.uvs = pointer_to(array_in(mesh, "uvs", F32S, np.float32, 2 * vertices))
    body.back_uvs = pointer_to(array_in(mesh, "back_uvs", F32S, np.float32, 2 * vertices))
    body.coat_rows, body.coat_columns, body.gloss = 0, 0, looks.get("gloss", 0.0)
    body.coat_colors = body.coat_dye = body.translucency = record_at(0, Pointer)
    if "translucency" in mesh:
        body.translucency = pointer_to(array_in(mesh, "translucency", F32S, np.float32, vertices))
    if coat is not None:
        rows, columns = whole_in(coat, "rows", 1, _MOST_SIDE), whole_in(coat, "columns", 1, _MOST_SIDE)
        body.coat_colors = pointer_to(array_in(coat, "colors", U8S, np.uint8, 4 * rows * columns))
        body.coat_dye = pointer_to(array_in(coat, "dye", U8S, np.uint8, 3 * rows * columns))
        body.coat_rows, body.coat_columns = rows, columns


@native
def teem_get_sprites(session: Session, group: int, kind: int, view: int, sprites: HostSprites | None) -> None:
    own = _sprites_in(_looks_of(session, group, kind), int(checked(view, 1, 3, "view")))
    if own is None:
        refuse("the pack has no sprites for this view; pack a 2D world that has it, or use the presets' pack")
    if sprites is None:
        refuse("`sprites` is NULL")
    frames = whole_in(table_in(own, "timetable"), "frames", 1, _MOST_SIDE)
    rows, columns = whole_in(own, "rows", 1, _MOST_SIDE), whole_in(own, "columns", 1, _MOST_SIDE)
    sprites.colors = pointer_to(array_in(own, "colors", U8S, np.uint8, 4 * frames * rows * columns))
    sprites.dye = pointer_to(array_in(own, "dye", U8S, np.uint8, 3 * frames * rows * columns))
    sprites.frames, sprites.rows, sprites.columns = frames, rows, columns
    sprites.pivot = f32(real_of(item(own["pivot"], 0), 0.0)), f32(real_of(item(own["pivot"], 1), 0.0))
    sprites.pixel_size, sprites.is_smooth = own.get("pixel_size", 0.0), own["is_smooth"].whole()
