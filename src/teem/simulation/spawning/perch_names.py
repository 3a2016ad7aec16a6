"""The names by which Python's users ask for perches, and suggestions for those that they misspell."""

import difflib
import warnings

import numpy as np

from teem.engine.spatial.bvh import bvh_over, tree_over
from teem.errors import TeemWarning, unknown
from teem.habitat import queries
from teem.habitat.perches import PerchTable
from teem.habitat.shapes.mesh import Mesh, object_triangles
from teem.habitat.state import HabitatState
from teem.routines.base import CEILING, GROUND
from teem.settings import SettingError
from teem.simulation.registry import Registry
from teem.species.species import Species

_ON_AN_OBJECT_M = 0.005
_BUILT_IN_KINDS = {
    *("perch", "ground", "tree", "bush", "flower", "rock", "ledge", "ridge", "rail", "top", "plaza", "roof"),
    *("bench", "trash_can", "transformer", "pole", "wire", "street_lamp", "news_rack", "stop_sign"),
    *("fence", "hedge", "wall", "mailbox", "helipad", "bridge", CEILING),
}


def warn_of_misspelled_kinds(perches: PerchTable, species: Species) -> None:
    """A kind may be added later, so only one that is close to a known one is suspect."""
    for kind in sorted(set(species.routine.kinds_named()) - _BUILT_IN_KINDS):
        known = _BUILT_IN_KINDS | set(perches.kinds_in_use)
        if kind not in known:
            for near in difflib.get_close_matches(kind, sorted(known), n=1, cutoff=0.8):
                warnings.warn(
                    f"routine: no perch is of the kind {kind!r}; did you mean {near!r}?",
                    TeemWarning,
                    stacklevel=4,
                )


def check_kinds(perches: PerchTable, kinds: tuple[str, ...]) -> None:
    for kind in kinds:
        if kind not in (*perches.kinds_in_use, GROUND, CEILING):
            raise SettingError(unknown("kind of perch", kind, perches.kinds_in_use), ("seated",))


def perches_of(name: str, habitat: HabitatState, registry: Registry) -> np.ndarray:
    """The ids of the perches that have this name, or lie on a solid or a mesh's object that has it."""
    perches, solids = registry["perch"], registry["solid"]
    meshes = [shape for _, shape in habitat.solids.shapes() if isinstance(shape, Mesh)]
    known = dict.fromkeys([*perches, *solids, *(each for mesh in meshes for each in mesh.object_names)])
    if name not in known:
        raise SettingError(unknown("object", name, known), ("seated", "on"))
    found = [perches[name].ids] if name in perches else []
    found += [solids[name].perch_ids] if name in solids else []
    for mesh in meshes:
        if name in mesh.object_names:
            skin = bvh_over([tree_over(object_triangles(mesh, name), np.zeros(0), np.zeros(0))])
            gaps = queries.nearest(skin.current(), habitat.perches.positions, _ON_AN_OBJECT_M).distance
            found.append(habitat.perches.listed_ids[np.isfinite(gaps)])
    return np.concatenate(found)
