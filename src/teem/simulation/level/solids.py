"""Solids that come, move and go, with their perches."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.lists import Reals, Wholes
from teem.engine.runtime.text import refuse
from teem.engine.spatial.bvh import Tree
from teem.engine.spatial.poses import Pose
from teem.habitat.extent import Extent, rough_extent
from teem.habitat.landmarks import SOLID
from teem.habitat.perch_store import NewBatch
from teem.habitat.solid_flags import FOLIAGE, NO_FOOTING
from teem.habitat.solid_perches import (
    add_crowded,
    add_own_near,
    found_kinds,
    has_tipped,
    level_around,
    local_perches,
    prop_perches,
    recheck,
    spacing_of,
)
from teem.habitat.solid_set import FIXED, MESH, PROP, SolidData, SolidList
from teem.simulation.level.checks import check_name, checked_pose
from teem.simulation.level.spaces import NewSpace, commit_space, prepare_solids
from teem.simulation.world_data import WorldData


class SolidOptions(NamedTuple):
    name: str
    """What behaviors call it by. It may be empty."""
    pose: Pose
    has_perches: bool
    is_hollow: bool
    is_level: bool
    """Whether it is part of the fixed level, as a habitat's own solids are.

    Its perches leave room for, and get their kinds from, the ground and the level so far, and the level's
    perches that it spoils are removed. It counts toward the floors, and triangles, tile grids and 3D boxes
    also toward the default bounds, as it stands when it is added.
    """


class _NewPerches(NamedTuple):
    new: NewBatch
    local: F64s
    removed: I64s
    """The ids of those, new or old, that have to give way."""


@native
def new_solid(
    world: WorldData, options: SolidOptions, corners: F64s, radii: F64s, encloses: I64s
) -> SolidData:
    """A solid of these pieces, which isn't in the world yet."""
    pose, solids = checked_pose(options.pose), world.environment.habitat_data.solids
    check_name("name", options.name)
    if len(options.name):
        for each in world.landmarks.named:
            if each.noun == SOLID and each.name == options.name:
                refuse(f"there is a solid called '{options.name}' already; choose another name")
    tree = Tree(world.heap, len(corners) // 9)
    tree.fill(corners, radii, encloses)
    solid = solids.new(solids.next_serial, tree, pose, 0 if options.has_perches else NO_FOOTING)
    solid.is_hollow, solid.role = options.is_hollow, FIXED if options.is_level else PROP
    if len(options.name):
        solid.landmark = world.landmarks.new(options.name, SOLID, pose.at)
    return solid


@native
def add_solid(world: WorldData, solid: SolidData, role: int, extent: Extent) -> SolidData:
    """Put a new solid in the world, and find its perches. The `role` is for if it is part of the level."""
    perches, has_perches = world.environment.habitat_data.perches, not solid.part.flags & NO_FOOTING
    if solid.role != PROP:
        solid.role, solid.extent = role, extent
    found = _prepare_perches(world, solid, solid.pose, has_perches)
    if _shapes_the_space(world, solid):
        commit_space(world, _space_toggling(world, solid))
    insert_solid(world, solid)
    if has_perches:
        _commit_perches(world, solid, found)
    if len(found.removed):
        perches.remove_each(found.removed)
    return solid


@native
def insert_solid(world: WorldData, solid: SolidData) -> None:
    """This can't fail."""
    world.environment.habitat_data.solids.insert(solid)
    if solid.landmark is not None:
        world.landmarks.add(solid.landmark)


@native
def move_solid(world: WorldData, solid: SolidData, pose: Pose, is_jump: bool) -> None:
    """It glides there during the next frame's ticks, unless it jumps. Bounds and floors stay the same."""
    habitat, pose = world.environment.habitat_data, checked_pose(pose)
    _check_present(world, solid)
    if pose.is_like(solid.pose):
        return
    habitat.perches.reserve_removals(1)
    if not has_tipped(habitat, solid, pose):
        habitat.move_solid(solid, pose, is_jump)
        return
    found = _prepare_perches(world, solid, pose, True)
    _remove_perches_of(world, solid)
    habitat.move_solid(solid, pose, is_jump)
    _commit_perches(world, solid, found)
    if len(found.removed):
        habitat.perches.remove_each(found.removed)


@native
def remove_solid(world: WorldData, solid: SolidData) -> None:
    perches = world.environment.habitat_data.perches
    _check_present(world, solid)
    perches.complete()
    perches.reserve_removals(1)
    if _shapes_the_space(world, solid):
        commit_space(world, _space_toggling(world, solid))
    delete_solid(world, solid)


@native
def delete_solid(world: WorldData, solid: SolidData) -> None:
    """This can't fail if the perches have room for one removal."""
    _remove_perches_of(world, solid)
    world.environment.habitat_data.solids.delete(solid)
    if solid.landmark is not None:
        world.landmarks.remove(solid.landmark)


@native
def _check_present(world: WorldData, solid: SolidData) -> None:
    if solid is None or world.environment.habitat_data.solids.at(solid.serial) is not solid:
        refuse("this solid has been removed from its world; add a new one")


@native
def _shapes_the_space(world: WorldData, solid: SolidData) -> bool:
    """Whether the bounds or the floors may depend on it."""
    if solid.role != FIXED:
        return solid.role != PROP
    has_meshes = False
    for each in world.environment.habitat_data.solids.all:
        has_meshes |= each.role == MESH
    return has_meshes and not solid.part.flags & FOLIAGE and not world.environment.space.ground.exists


@native
def _space_toggling(world: WorldData, solid: SolidData) -> NewSpace:
    """The space without a solid that is in the world, or with one that isn't."""
    environment, solids = world.environment, SolidList(world.heap)
    present = environment.habitat_data.solids.all
    solids.reserve(len(present) + 1)
    for each in present:
        if each is not solid:
            solids.append(each)
    if len(solids) == len(present):
        solids.append(solid)
    return prepare_solids(world, solids, rough_extent(solid.part.tree, solid.pose).joined(solid.extent))


@native
def _prepare_perches(world: WorldData, solid: SolidData, pose: Pose, has_perches: bool) -> _NewPerches:
    heap, habitat, perches = (
        world.heap,
        world.environment.habitat_data,
        world.environment.habitat_data.perches,
    )
    perches.complete()
    local, kinds = heap.zeros(0, np.float64), heap.zeros(0, np.uint16)
    others, removed = Reals(heap), Wholes(heap)
    if solid.role != PROP:
        probes = level_around(habitat, solid, pose, world.environment.space.ground)
        if has_perches:
            local, kinds = local_perches(habitat, solid, pose, probes)
        else:
            probes.add(solid.part.tree, pose, 0)
        for perch in recheck(habitat, solid, pose, probes, others):
            removed.append(perch)
    elif has_perches:
        local, kinds = prop_perches(habitat, solid, pose)
    places = heap.zeros(len(local), np.float64)
    habitat.place_perches(local, pose, places)
    add_own_near(perches, rough_extent(solid.part.tree, pose), others)
    add_crowded(removed, perches.next_id, places, spacing_of(perches, others.items))
    new = perches.prepare(places, kinds, found_kinds(perches))
    new.batch.is_found, new.batch.is_on_prop = True, solid.role == PROP
    perches.reserve_removals(len(removed) + 1)
    return _NewPerches(new, local, removed.items)


@native
def _commit_perches(world: WorldData, solid: SolidData, found: _NewPerches) -> None:
    habitat = world.environment.habitat_data
    habitat.perches.commit(found.new)
    solid.first_perch, solid.local_perches = found.new.batch.first, found.local
    solid.found_up = solid.pose.unturned(habitat.up)


@native
def _remove_perches_of(world: WorldData, solid: SolidData) -> None:
    perches = world.environment.habitat_data.perches
    batch = perches.batch_at(solid.first_perch)
    if batch is not None:
        perches.remove_batch(batch)
