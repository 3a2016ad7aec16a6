"""The kinds of solid that a host can hand over."""

import numpy as np

from teem.engine.native.encoding import encoded
from teem.engine.native.kinds import F64s, I64s, U8s
from teem.engine.native.marks import built_in, native
from teem.engine.runtime.arrays import fill
from teem.engine.runtime.text import Count, refuse
from teem.engine.spatial.poses import UPRIGHT
from teem.engine.vectors import Vec, get, put
from teem.generators.stand import KINDS, PERCH_KIND_OF, PERCH_KINDS, plant_pieces, raise_to_tops
from teem.habitat.extent import NO_EXTENT, Extent, extent_of_corners
from teem.habitat.overhead import TALLEST_M, USUAL_HEIGHT_M, raise_prism
from teem.habitat.shapes.settings import MAX_RING_POINTS
from teem.habitat.shapes.shells import find_shells
from teem.habitat.shapes.skins import box_skin, capsule_skin, grid_skin, outline_skin
from teem.habitat.solid_flags import FOLIAGE
from teem.habitat.solid_perches import names_in
from teem.habitat.solid_set import FIXED, MAP, MESH, SolidData
from teem.readers.model import MAX_TRIANGLES
from teem.settings import MAX_COORDINATE_M
from teem.simulation.level.checks import check_length, check_point, check_points
from teem.simulation.level.solids import SolidOptions, add_solid, insert_solid, new_solid
from teem.simulation.world_data import WorldData

_MOST_CELLS = 2**26
_MOST_PLANTS = 1_000_000
_PLANT_KINDS = len(KINDS)
_LEAST_SIZE_M, _TALLEST_PLANT_M, _WIDEST_TILE_M = 1e-6, 1e4, 1e6


@built_in
def _plant_perch_kinds() -> bytes:
    return encoded(PERCH_KINDS)


@native
def add_triangles(world: WorldData, options: SolidOptions, vertices: F64s, indices: I64s) -> SolidData:
    """Triangles that are counterclockwise seen from outside. Without indices, each has three vertices."""
    heap, count = world.heap, len(indices) if len(indices) else len(vertices) // 3
    check_points("vertices", vertices, 3, 3, 3 * MAX_TRIANGLES)
    if count % 3 != 0 or count > 3 * MAX_TRIANGLES:
        name = "indices" if len(indices) else "vertices"
        refuse(
            f"{name}: should be 3 a triangle, for up to {Count(MAX_TRIANGLES)} of them, not {Count(count)}"
        )
    corners = heap.zeros(3 * count, np.float64)
    for corner in range(count):
        vertex = indices[corner] if len(indices) else corner
        if not 0 <= vertex < len(vertices) // 3:
            refuse(
                f"indices: should count the vertices from 0 to {len(vertices) // 3 - 1}, but one is {vertex}"
            )
        put(corners, corner, get(vertices, vertex))
    encloses = heap.zeros(0, np.int64) if options.is_hollow else find_shells(heap, corners)
    solid = new_solid(world, options, corners, heap.zeros(0, np.float64), encloses)
    return add_solid(world, solid, MESH, extent_of_corners(solid.part.tree, solid.pose))


@native
def add_box(world: WorldData, options: SolidOptions, size: Vec) -> SolidData:
    """A block about its origin. With one side 0, it is a wall or a floor of no thickness."""
    zeros = 0
    for side in size:
        check_length("size", side, 0.0, MAX_COORDINATE_M)
        zeros += side == 0
    if zeros > 1:
        refuse("size: may be 0 along one axis at most; for a wire or a pole, use a capsule")
    solid = _skinned(world, options, box_skin(world.heap, size), zeros == 0)
    role = FIXED if world.environment.space.is_flat or world.environment.habitat_data.is_overhead else MESH
    return add_solid(world, solid, role, extent_of_corners(solid.part.tree, solid.pose))


@native
def add_capsule(world: WorldData, options: SolidOptions, start: Vec, end: Vec, radius: float) -> SolidData:
    """All points within `radius` of a line. With equal ends it is a sphere, or in 2D a circle."""
    heap = world.heap
    check_point("start", start)
    check_point("end", end)
    check_length("radius", radius, _LEAST_SIZE_M, MAX_COORDINATE_M)
    if options.is_hollow:
        # A rounded piece is solid all through, so a tank needs a skin of triangles.
        solid = _skinned(world, options, capsule_skin(heap, start, end, radius), False)
    else:
        corners, radii = heap.zeros(9, np.float64), heap.zeros(1, np.float64)
        for corner in range(3):
            put(corners, corner, end if corner else start)
        radii[0] = radius
        solid = new_solid(world, options, corners, radii, heap.zeros(0, np.int64))
    return add_solid(world, solid, FIXED, NO_EXTENT)


@native
def add_outline(
    world: WorldData, options: SolidOptions, points: F64s, is_closed: bool, height: float
) -> SolidData:
    """For 2D: a polygon whose (n, 2) corners run either way, or a wall along them if it isn't closed."""
    _check_flat(world, "an outline")
    check_points("points", points, 2, 3 if is_closed else 2, MAX_RING_POINTS)
    corners = outline_skin(world.heap, points, is_closed, world.environment.habitat_data.is_overhead)
    solid = _skinned(world, options, _raised(world, corners, height), is_closed)
    return add_solid(world, solid, FIXED, NO_EXTENT)


@native
def add_tile_grid(
    world: WorldData, options: SolidOptions, cells: U8s, columns: int, tile_size: float, tallness: float
) -> SolidData:
    """For 2D: cells that are open where they are 0. Row 0 is the top, and the origin at the bottom left."""
    _check_flat(world, "a tile map")
    if columns < 1 or len(cells) % columns != 0 or not 0 < len(cells) <= _MOST_CELLS:
        refuse(f"cells: should be whole rows of {columns}, and from 1 to {Count(_MOST_CELLS)} in all")
    check_length("tile_size", tile_size, _LEAST_SIZE_M, _WIDEST_TILE_M)
    width, height = columns * tile_size, len(cells) // columns * tile_size
    check_point("the map's size", Vec(width, height, 0.0))
    corners = grid_skin(world.heap, cells, columns, tile_size)
    if len(corners) == 0:
        refuse("cells: are all 0, so this tile map has nothing solid")
    solid, extent = _skinned(world, options, _raised(world, corners, tallness), True), NO_EXTENT
    for index in range(4):
        corner = solid.pose.placed(Vec(index % 2 * width, index // 2 * height, 0.0))
        extent = extent.joined(Extent(corner, corner))
    return add_solid(world, solid, MAP, extent)


@native
def add_plants(world: WorldData, name: str, kinds: I64s, positions: F64s, sizes: F64s) -> SolidData:
    """Plants as one solid, each with a perch on top. `positions` are feet, and `sizes` heights."""
    heap, perches, count = world.heap, world.environment.habitat_data.perches, len(kinds)
    if world.environment.space.is_flat:
        refuse('a 2D world can\'t have plants; add perches of the kind "flower" instead')
    check_points("positions", positions, 3, 1, _MOST_PLANTS)
    if len(positions) != 3 * count or len(sizes) != count:
        refuse("kinds, positions and sizes should have an entry for each plant")
    own_kinds, perch_kinds = heap.zeros(count, np.uint8), heap.zeros(count, np.uint16)
    heights, tops = heap.zeros(count, np.float32), heap.copy_of(positions)
    for plant, kind in enumerate(kinds):
        if not 0 <= kind < _PLANT_KINDS:
            refuse(f"kinds: should be from 0 to {_PLANT_KINDS - 1}, but plant {plant} has {kind}")
        check_length("sizes", sizes[plant], _LEAST_SIZE_M, _TALLEST_PLANT_M)
        own_kinds[plant], perch_kinds[plant], heights[plant] = kind, PERCH_KIND_OF[kind], sizes[plant]
    variants, yaws = heap.zeros(count, np.uint8), heap.zeros(count, np.float32)
    corners, radii = plant_pieces(heap, own_kinds, variants, positions, heights, yaws)
    raise_to_tops(tops, heights)
    solid = new_solid(
        world, SolidOptions(name, UPRIGHT, False, False, True), corners, radii, heap.zeros(0, np.int64)
    )
    new = perches.prepare(tops, perch_kinds, names_in(perches, _plant_perch_kinds()))
    solid.part.flags, solid.first_perch, solid.local_perches = (
        solid.part.flags | FOLIAGE,
        new.batch.first,
        tops,
    )
    insert_solid(world, solid)
    perches.commit(new)
    return solid


@native
def _check_flat(world: WorldData, thing: str) -> None:
    if not (world.environment.space.is_flat or world.environment.habitat_data.is_overhead):
        refuse(f"a 3D world can't have {thing}; give triangles instead, or set dimensions = 2")


@native
def _raised(world: WorldData, corners: F64s, height: float) -> F64s:
    """Only an overhead view heeds the height, for which 0 is the usual one."""
    check_length("height", height, 0.0, TALLEST_M)
    if world.environment.habitat_data.is_overhead:
        raise_prism(corners, height or USUAL_HEIGHT_M)
    return corners


@native
def _skinned(world: WorldData, options: SolidOptions, corners: F64s, is_closed: bool) -> SolidData:
    encloses = world.heap.zeros(len(corners) // 9, np.int64)
    fill(encloses, int(is_closed and not options.is_hollow))
    return new_solid(world, options, corners, world.heap.zeros(0, np.float64), encloses)
