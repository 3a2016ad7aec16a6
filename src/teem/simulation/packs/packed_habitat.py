"""A habitat in a pack, and its solids and perches."""

import numpy as np

from teem.engine.native.encoding import LIST
from teem.engine.native.intrinsics import address_of, record_at
from teem.engine.native.kinds import U8s
from teem.engine.native.lanes import NODE_FLOATS
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import Ranked, copy_into, part, sort
from teem.engine.runtime.documents import BOOLS, F32S, F64S, I64S, U16S, Node, is_well_formed
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.writing import Writer
from teem.engine.spatial.bvh import PIECE_FLOATS, Tree
from teem.engine.spatial.point_tree import node_count
from teem.engine.spatial.poses import UPRIGHT
from teem.habitat.extent import NO_EXTENT
from teem.habitat.perch_search import NO_PERCH
from teem.habitat.perch_store import REMOVED, PerchStore
from teem.habitat.solid_flags import MOVING, THREAT_BODY
from teem.habitat.solid_set import JUMPED, MAP, MESH, MOVED, PROP, UNCHANGED, SolidSet
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.packs.packed_environment import read_environment, write_environment
from teem.simulation.packs.sealing import (
    array_in,
    damaged,
    extent_in,
    floats_in,
    point_in,
    pose_in,
    whole_in,
    write_extent,
    write_point,
    write_pose,
)

_MOST_ID = 2**60


@native
def write_habitat(writer: Writer, environment: EnvironmentData, media: int) -> None:
    """`media` has a bit for each medium whose region is in use."""
    write_environment(writer, environment, media)
    _write_perches(writer, environment.habitat_data.perches)
    _write_solids(writer, environment.habitat_data.solids)


@native
def read_habitat(node: Node, environment: EnvironmentData) -> None:
    """It replaces the solids and perches that there are. There must be no groups yet."""
    solids, perches = environment.habitat_data.solids, environment.habitat_data.perches
    while len(solids):
        solids.delete(solids.all[len(solids) - 1])
    while len(perches.batches):
        perches.remove_batch(perches.batches[len(perches.batches) - 1])
    solids.next_serial, perches.next_id, perches.has_deferred = 0, 0, False
    perches.changed.count, perches.kind_counts.count, perches.kind_names.count = 0, 0, 0
    read_environment(node, environment)
    _read_perches(node, perches)
    _read_solids(node, solids, perches)


@native
def habitat_document(heap: Heap, environment: EnvironmentData, media: int) -> Node:
    """For Python, as is the next."""
    writer = Writer(heap)
    writer.begin("")
    write_habitat(writer, environment, media)
    writer.end()
    return writer.document


@native
def read_habitat_document(environment: EnvironmentData, data: U8s) -> None:
    if not len(data) or not is_well_formed(address_of(data), len(data), 0):
        damaged("habitat")
    read_habitat(record_at(address_of(data), Node), environment)


@native
def _write_solids(writer: Writer, solids: SolidSet) -> None:
    """A tree that several share is stored with the first."""
    ranking, firsts = writer.heap.zeros(len(solids), Ranked), writer.heap.zeros(len(solids), np.int64)
    for index, solid in enumerate(solids.all):
        ranking[index] = Ranked(float(address_of(solid.part.tree)), float(index), index)
    sort(ranking)
    for place, each in enumerate(ranking):
        is_shared = place > 0 and ranking[place - 1].first == each.first
        firsts[each.item] = firsts[ranking[place - 1].item] if is_shared else each.item
    writer.whole("next_solid", solids.next_serial)
    writer.begin("solids", LIST)
    for index, solid in enumerate(solids.all):
        writer.begin("")
        writer.whole("serial", solid.serial)
        writer.whole("flags", solid.part.flags & ~(MOVING | THREAT_BODY))
        writer.switch("is_hollow", solid.is_hollow)
        writer.whole("role", solid.role)
        write_extent(writer, "extent", solid.extent if solid.role >= MESH else NO_EXTENT)
        write_point(writer, "found_up", solid.found_up)
        write_pose(writer, "pose", solid.pose)
        writer.whole("change", solid.change)
        write_pose(writer, "before", solid.before if solid.change == MOVED else UPRIGHT)
        writer.whole("first_perch", solid.first_perch)
        writer.array("local_perches", F64S, solid.local_perches)
        writer.whole("tree_of", firsts[index])
        if firsts[index] == index:
            _write_tree(writer, solid.part.tree)
        writer.end()
    writer.end()


@inline
def _write_tree(writer: Writer, tree: Tree) -> None:
    write_point(writer, "center", tree.nodes.center)
    write_point(writer, "half", tree.nodes.half)
    writer.array("boxes", F32S, part(tree.nodes.boxes, 0, node_count(len(tree)) * NODE_FLOATS))
    writer.array("pieces", F64S, tree.pieces)
    writer.array("tags", I64S, part(tree.tags, 0, len(tree) * tree.has_tags))


@native
def _read_solids(node: Node, solids: SolidSet, perches: PerchStore) -> None:
    """The perches must have been read."""
    for index, each in enumerate(node["solids"]):
        first = whole_in(each, "tree_of", 0, index)
        tree = _read_tree(solids.heap, each) if first == index else solids.all[first].part.tree
        serial, flags = (
            whole_in(each, "serial", solids.next_serial, _MOST_ID),
            whole_in(each, "flags", 0, 255),
        )
        solid = solids.new(serial, tree, pose_in(each, "pose"), flags & ~(MOVING | THREAT_BODY))
        solid.is_hollow, solid.first_perch = (
            each["is_hollow"].whole() != 0,
            each["first_perch"].whole(NO_PERCH),
        )
        solid.role, solid.extent, solid.found_up = (
            whole_in(each, "role", PROP, MAP),
            extent_in(each, "extent", False),
            point_in(each, "found_up", 3),
        )
        batch = perches.batch_at(solid.first_perch)
        # Those of plants don't go along with it.
        count = (
            0 if batch is None or not len(each["local_perches"].array(F64S, np.float64)) else 3 * batch.count
        )
        solid.local_perches = solids.heap.copy_of(floats_in(each, "local_perches", F64S, np.float64, count))
        solids.insert(solid)
    solids.forget_changes()
    for index, each in enumerate(node["solids"]):
        if whole_in(each, "change", UNCHANGED, JUMPED) != UNCHANGED:
            solids.note_change(solids.all[index], each["change"].whole(), pose_in(each, "before"))
    solids.next_serial = whole_in(node, "next_solid", solids.next_serial, _MOST_ID)


@native
def _read_tree(heap: Heap, node: Node) -> Tree:
    """The boxes are kept, since their last bits settle ties between equally near surfaces."""
    pieces, tags = floats_in(node, "pieces", F64S, np.float64, -1), array_in(node, "tags", I64S, np.int64, -1)
    count = len(pieces) // PIECE_FLOATS
    if count == 0 or len(tags) not in (0, count):
        damaged("pieces")
    tree = Tree(heap, count)
    copy_into(tree.pieces, pieces)
    copy_into(tree.tags, tags)
    tree.has_tags, tree.nodes.center, tree.nodes.half = (
        len(tags) > 0,
        point_in(node, "center", 3),
        point_in(node, "half", 3),
    )
    tree.nodes.adopt(count, array_in(node, "boxes", F32S, np.float32, node_count(count) * NODE_FLOATS))
    return tree


@native
def _write_perches(writer: Writer, perches: PerchStore) -> None:
    """Who holds each is in the groups' columns."""
    perches.complete()
    writer.whole("next_perch", perches.next_id)
    writer.begin("perch_kinds", LIST)
    for name in perches.kind_names:
        writer.text("", name)
    writer.end()
    writer.array("changed_perches", I64S, perches.changed.items)
    writer.begin("perches", LIST)
    for batch in perches.batches:
        start = perches.start_of(batch)
        writer.begin("")
        writer.whole("first", batch.first)
        writer.switch("is_found", batch.is_found)
        writer.switch("is_on_prop", batch.is_on_prop)
        writer.switch("is_own", batch.is_own)
        writer.array("places", F64S, perches.places_in(batch))
        writer.array("kinds", U16S, part(perches.kinds.room, start, start + batch.count))
        is_removed = writer.room("is_removed", BOOLS, batch.count)
        for index in range(batch.count):
            is_removed[index] = perches.holders[start + index] == REMOVED
        if batch.has_moved:
            writer.array("moved_from", F64S, batch.moved_from)
        writer.end()
    writer.end()


@native
def _read_perches(node: Node, perches: PerchStore) -> None:
    for code, name in enumerate(node["perch_kinds"]):
        if perches.add_kind(name.text()) != code:
            damaged("perch_kinds")
    for each in node["perches"]:
        first, kinds = (
            whole_in(each, "first", perches.next_id, _MOST_ID),
            array_in(each, "kinds", U16S, np.uint16, -1),
        )
        if perches.batch_at(first) is not None:
            damaged("perches")
        for code in kinds:
            if code >= len(perches.kind_names):
                damaged("kinds")
        places = floats_in(each, "places", F64S, np.float64, 3 * len(kinds))
        perches.insert(first, places, kinds, each["is_found"].whole() != 0)
        batch = perches.batches[len(perches.batches) - 1]
        batch.is_on_prop, batch.is_own = each["is_on_prop"].whole() != 0, each["is_own"].whole() != 0
        removed, count = perches.heap.zeros(len(kinds), np.int64), 0
        for index, is_removed in enumerate(array_in(each, "is_removed", BOOLS, np.uint8, len(kinds))):
            removed[count], count = first + index, count + (is_removed != 0)
        perches.remove_each(part(removed, 0, count))
        if "moved_from" in each:
            perches.note_origin(batch, floats_in(each, "moved_from", F64S, np.float64, len(places)))
    changed = array_in(node, "changed_perches", I64S, np.int64, -1)
    for index in range(len(changed) // 2):
        perches.note_changed(changed[2 * index], changed[2 * index + 1])
    # A side view's fixed perches have ids far above those that are added next.
    perches.next_id = whole_in(node, "next_perch", 0, _MOST_ID)
    for batch in perches.batches:
        if batch.first + batch.count > perches.next_id and batch.first < perches.next_id + 2**40:
            damaged("next_perch")
