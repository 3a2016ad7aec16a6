"""The perches that go along with one solid: finding them, and which give way to others."""

from teem.engine.native.encoding import encoded
from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import built_in, inline, native
from teem.engine.runtime.documents import Node
from teem.engine.runtime.lists import Reals, Texts, Wholes
from teem.engine.spatial.poses import Pose
from teem.engine.vectors import Vec, dot, get, is_zero, put
from teem.habitat.extent import Extent, rough_extent
from teem.habitat.footholds.finding import FoundPlaces, find_perches, still_suits
from teem.habitat.footholds.probing import OFFERS, SEALS, SOLE_M, Probes
from teem.habitat.footholds.spots import KINDS, LEDGE
from teem.habitat.footholds.thinning import LEAST_GAP_M, Spacing
from teem.habitat.ground import Ground, height_over
from teem.habitat.habitat_data import HabitatData
from teem.habitat.perch_store import REMOVED, PerchBatch, PerchStore
from teem.habitat.solid_flags import NO_FOOTING
from teem.habitat.solid_set import PROP, SolidData

# A solid that has tipped by 20° has other tops and ledges than it had.
_TIPPED_COSINE = 0.9396926207859084
# Whether a place is a perch depends on the solids this near to it.
_NEAR_M = 4.0
# Farther than this from a new solid's box, a perch stays as good as it was.
_TOUCHING_M = 1.0
# Perches that can't be checked within as much work again as finding may take are given up.
_LAST_EFFORT = 2.0


@built_in
def _found_kinds() -> bytes:
    return encoded(KINDS)


@native
def names_in(perches: PerchStore, kinds: Node) -> Texts:
    names = Texts(perches.heap)
    for kind in kinds:
        names.append(kind.text())
    return names


@native
def found_kinds(perches: PerchStore) -> Texts:
    return names_in(perches, _found_kinds())


@native
def has_tipped(habitat: HabitatData, solid: SolidData, pose: Pose) -> bool:
    """Whether its perches would have to be found anew at a pose."""
    return not is_zero(solid.found_up) and dot(solid.found_up, pose.unturned(habitat.up)) < _TIPPED_COSINE


@native
def local_perches(habitat: HabitatData, solid: SolidData, pose: Pose, probes: Probes) -> FoundPlaces:
    """The perches that a solid has at a pose, beside those in `probes`. They are in its own frame."""
    if not is_zero(habitat.up):
        probes.add(solid.part.tree, pose, OFFERS if solid.is_hollow else OFFERS | SEALS)
    found = find_perches(probes, habitat.is_side_view)
    for index in range(len(found.kinds)):
        put(found.places, index, pose.unturned(get(found.places, index) - pose.at))
    return FoundPlaces(habitat.heap.copy_of(found.places), found.kinds)


@native
def prop_perches(habitat: HabitatData, solid: SolidData, pose: Pose) -> FoundPlaces:
    """Those of a solid on its own, wherever it is. In 2D, what counts is where the plane cuts it."""
    at = Vec(0.0, 0.0, pose.at.z if habitat.is_flat else 0.0)
    return local_perches(habitat, solid, pose.moved_to(at), Probes(habitat.heap))


@inline
def _is_level_in(solid: SolidData, extent: Extent) -> bool:
    return solid.role != PROP and extent.meets(rough_extent(solid.part.tree, solid.pose))


@native
def level_around(habitat: HabitatData, solid: SolidData, pose: Pose, ground: Ground) -> Probes:
    """The ground, and the level's other solids near one that is to stand at a pose."""
    probes, extent = Probes(habitat.heap), rough_extent(solid.part.tree, pose).grown(_NEAR_M)
    probes.ground = ground
    for other in habitat.solids.all:
        if other is not solid and _is_level_in(other, extent):
            seals = not other.is_hollow and not other.part.flags & NO_FOOTING
            probes.add(other.part.tree, other.pose, SEALS if seals else 0)
    return probes


@native
def recheck(habitat: HabitatData, solid: SolidData, pose: Pose, probes: Probes, kept: Reals) -> I64s:
    """The ids of the found perches that a new solid of the level spoils, which must be among the `probes`.

    The places of the other ones near it are added to `kept`.
    """
    perches, spoiled, extent = habitat.perches, Wholes(habitat.heap), rough_extent(solid.part.tree, pose)
    extent, ledge = extent.grown(_TOUCHING_M), perches.code_of(KINDS[LEDGE])
    for batch in perches.batches:
        if batch.first != solid.first_perch and _is_of_the_level(batch):
            start = perches.start_of(batch)
            for row in range(start, start + batch.count):
                feet = get(perches.places.room, row)
                if extent.holds(feet) and perches.holders[row] != REMOVED:
                    is_ledge = perches.kinds[row] == ledge
                    if probes.effort < _LAST_EFFORT and still_suits(
                        probes, feet, is_ledge, habitat.is_side_view
                    ):
                        _add_place(kept, feet)
                    else:
                        spoiled.append(perches.ids[row])
    return spoiled.items


@inline
def _is_of_the_level(batch: PerchBatch) -> bool:
    return batch.is_found and not batch.is_on_prop


@native
def buried(perches: PerchStore, ground: Ground) -> I64s:
    """The ids of the level's found perches that are under this ground or its water."""
    ids = Wholes(perches.heap)
    for batch in perches.batches:
        start = perches.start_of(batch)
        for row in range(start, start + (batch.count if _is_of_the_level(batch) else 0)):
            if (
                perches.holders[row] != REMOVED
                and height_over(ground, get(perches.places.room, row)) <= -SOLE_M
            ):
                ids.append(perches.ids[row])
    return ids.items


@inline
def _add_place(places: Reals, place: Vec) -> None:
    for number in place:
        places.append(number)


@native
def add_own_near(perches: PerchStore, extent: Extent, places: Reals) -> None:
    """Add the places of the user's own perches that may crowd those in an extent."""
    near = extent.grown(LEAST_GAP_M)
    for batch in perches.batches:
        if batch.is_own:
            own = perches.places_in(batch)
            for index in range(batch.count):
                if near.holds(get(own, index)):
                    _add_place(places, get(own, index))


@native
def spacing_of(perches: PerchStore, places: F64s) -> Spacing:
    spacing = Spacing(perches.heap, LEAST_GAP_M, len(places) // 3)
    for index in range(len(places) // 3):
        spacing.add(get(places, index))
    return spacing


@native
def add_crowded(ids: Wholes, first: int, places: F64s, others: Spacing) -> None:
    """Add the ids of those of a batch's perches that are too near to any of the others."""
    for index in range(len(places) // 3 if others.count else 0):
        if others.is_crowded(get(places, index)):
            ids.append(first + index)


@native
def found_beside(perches: PerchStore, places: F64s) -> I64s:
    """The ids of the found perches that give way to the user's own at these places."""
    ids = Wholes(perches.heap)
    if len(places):
        perches.complete()
        others, extent = spacing_of(perches, places), Extent(get(places, 0), get(places, 0))
        for index in range(len(places) // 3):
            extent = extent.joined(Extent(get(places, index), get(places, index)))
        extent = extent.grown(LEAST_GAP_M)
        for batch in perches.batches:
            found = perches.places_in(batch)
            for index in range(batch.count if batch.is_found else 0):
                if extent.holds(get(found, index)) and others.is_crowded(get(found, index)):
                    ids.append(batch.first + index)
    return ids.items


@native
def give_way(perches: PerchStore, solid: SolidData) -> None:
    """Remove those of a solid's perches that are beside the user's own. Only then must they be found now."""
    own, ids = Reals(perches.heap), Wholes(perches.heap)
    add_own_near(perches, rough_extent(solid.part.tree, solid.pose), own)
    if len(own):
        perches.complete()
        batch = perches.batch_at(solid.first_perch)
        if batch is not None:
            add_crowded(ids, batch.first, perches.places_in(batch), spacing_of(perches, own.items))
            perches.remove_each(ids.items)
