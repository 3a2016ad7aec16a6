"""Starting animals on perches."""

import difflib
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pydantic

from teem.engine.bvh import Bvh, Tree
from teem.engine.random import stream, uniform
from teem.errors import TeemWarning, unknown
from teem.habitat import queries
from teem.habitat.perches import NOBODY
from teem.habitat.shapes import Mesh
from teem.locomotion.animals import NO_STATE
from teem.locomotion.clips import IDLE
from teem.settings import SettingError, Settings, setting
from teem.simulation import helipads, perching
from teem.simulation.herd import Herd
from teem.simulation.placing import Placer
from teem.simulation.species import Species

if TYPE_CHECKING:
    from teem.simulation.core import Core

# A standing body needs a free ball of this share of its length, half a length above its feet.
_ROOM_SHARE = 0.4
# Its feet may be under the ground or the water by this share of the way up to its center.
_WADING_SHARE = 0.5
_ON_AN_OBJECT_M = 0.005
_BUILT_IN_KINDS = {
    *("perch", "ground", "tree", "bush", "flower", "rock", "ledge", "ridge", "rail", "top", "plaza", "roof"),
    *("bench", "trash_can", "transformer", "pole", "wire", "street_lamp", "news_rack", "stop_sign"),
    *("fence", "hedge", "wall", "mailbox", "helipad"),
}


class Seating(Settings):
    """Which perches a group starts on."""

    kinds: tuple[str, ...] | None = setting(None, "Only these. By default, those that the species likes.")
    on: tuple[str, ...] | None = setting(None, "Only the perches of the solids, objects or perches so named.")

    @pydantic.field_validator("kinds", "on", mode="before")
    @classmethod
    def _as_names(cls, names: Any) -> Any:
        listed = names if isinstance(names, list | tuple) else [names]
        return None if names is None else [getattr(each, "name", each) for each in listed]


def as_seating(seated: Any) -> Any:
    """True, a kind or a list of kinds is short for a table."""
    if seated is None or seated is False or isinstance(seated, Mapping | Seating):
        return None if seated is False else seated
    return {} if seated is True else {"kinds": seated}


def warn_of_misspelled_kinds(core: "Core", species: Species) -> None:
    """A kind may be added later, so only one that is close to a known one is suspect."""
    for kind in sorted(set(species.routine.kinds_named()) - _BUILT_IN_KINDS):
        known = _BUILT_IN_KINDS | set(core.habitat.perches.kind_names)
        for near in () if kind in known else difflib.get_close_matches(kind, sorted(known), n=1, cutoff=0.8):
            warnings.warn(
                f"routine: no perch is of the kind {kind!r}; did you mean {near!r}?",
                TeemWarning,
                stacklevel=4,
            )


def choose_seats(
    core: "Core", herd: Herd, seating: Seating, count: int, at: tuple[float, ...] | None, radius: float | None
) -> np.ndarray:
    """The ids of free perches, picked at random within the radius, or nearest `at` without one."""
    if herd.rest == NO_STATE or "perch" not in herd.table:
        cure = "" if herd.species.swim else 'give it routine = "perching", or '
        raise SettingError(f"a {herd.species.name} never sits; {cure}leave this out", ("seated",))
    routine = herd.species.routine
    for kind in (seating.kinds or ()) if helipads.flies_by_rotor(herd) else ():
        if not routine.liking(kind):
            pads = " or ".join(map(repr, routine.kinds_named()))
            raise SettingError(
                f"a {herd.species.name} stands only on {pads}; use that, or add {kind!r} to routine.kinds",
                ("seated",),
            )
    if at is not None:
        Placer(herd, core.habitat, core.space).check_on_the_map(np.array([at[:2]], float))
    perches = core.habitat.perches
    ids, places, (names, kinds) = (
        perches.ids,
        perches.positions,
        np.unique(perches.kinds, return_inverse=True),
    )
    for kind in set(seating.kinds or ()) - set(names):
        raise SettingError(unknown("kind of perch", kind, names.tolist()), ("seated",))
    liking = routine.liking if seating.kinds is None else seating.kinds.__contains__
    weights = np.array([liking(name) for name in names.tolist()], float)[kinds] * (perches.holders == NOBODY)
    if seating.on is not None:
        weights *= np.isin(ids, np.concatenate([_perches_of(core, name) for name in seating.on]))
    center = at or ((0.0, 0.0) if core.bounds is None else np.add(core.bounds.min, core.bounds.max)[:2] / 2)
    distances = np.linalg.norm(places[:, : len(center)] - center, axis=1)
    rows = np.flatnonzero((weights > 0) & (distances <= (np.inf if radius is None else radius)))
    if at is not None and radius is None:
        rows = rows[np.argsort(distances[rows], kind="stable")]
    else:
        # The plainest kinds are also the commonest, and shouldn't get everybody.
        weights = weights[rows] / np.sqrt(np.bincount(kinds[rows], minlength=1)[kinds[rows]])
        luck = uniform(stream(core.settings.seed, "seat"), ids[rows], core.next_id)[:, 0]
        rows = rows[np.argsort(-np.log1p(-luck) / weights, kind="stable")]
    if helipads.flies_by_rotor(herd):
        rows = rows[helipads.roomy_pads(core, herd, places[rows], count)]
    rows = rows[_has_room(core, herd, places[rows])]
    if seating.on is None and (at is None or len(at) == 2):
        rows = _in_open_air(core, herd, places, rows, count)
    rows = rows[:count]
    if len(rows) < count:
        raise SettingError(
            f"only {len(rows):,} free perches suit, for {count:,} animals; "
            "lower the count, widen the radius, allow more kinds, or add perches",
            ("seated",),
        )
    return ids[rows]


def seat(core: "Core", herd: Herd, columns: dict[str, np.ndarray], perches: np.ndarray) -> None:
    """Change the columns of newcomers that stand at these perches, and reserve those."""
    columns["position"][:, 2] += herd.scaled.body.foot_depth * columns["size"] * (not core.space.is_flat)
    angles = np.pi * herd.variation("heading", columns["id"])
    columns["posture"][:, :3] = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    once = {"state": herd.rest, "act": IDLE, "has_target": 1, "is_tucked": 1, "velocity": 0}
    columns |= {name: np.array(value) for name, value in once.items()}
    columns |= {"perch": perches, "target": columns["position"], "seat": columns["position"]}
    core.habitat.perches.assign(perches, columns["id"])


def _perches_of(core: "Core", name: str) -> np.ndarray:
    """Of the perches, the solids and the objects within meshes that have this name."""
    habitat, perches, solids = core.habitat, core.handles["perch"], core.handles["solid"]
    meshes = [shape for _, shape in habitat.solids.shapes() if isinstance(shape, Mesh)]
    known = dict.fromkeys([*perches, *solids, *(each for mesh in meshes for each in mesh.object_names)])
    if name not in known:
        raise SettingError(unknown("object", name, known), ("seated", "on"))
    found = [perches[name].ids] if name in perches else []
    found += [solids[name].perch_ids] if name in solids else []
    for mesh in meshes:
        if name in mesh.object_names:
            corners, skin = mesh.object_triangles(name), Bvh()
            skin.put(0, Tree(corners, np.zeros(len(corners)), np.zeros(len(corners))))
            gaps = queries.nearest(skin.current(), habitat.perches.positions, _ON_AN_OBJECT_M).distance
            found.append(habitat.perches.ids[np.isfinite(gaps)])
    return np.concatenate(found)


def _in_open_air(core: "Core", herd: Herd, places: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Enough of the rows, less those in sealed rooms, unless there is no other kind."""
    pockets = Placer(herd, core.habitat, core.space).pockets(None)
    if pockets is None or core.space.is_flat:
        return rows
    found, lift = rows[:0], (0, 0, max(herd.scaled.body.length, 1.1 * herd.scaled.radius))
    for start in range(0, len(rows), max(count, 1)):
        batch = rows[start : start + count]
        found = np.append(found, batch[pockets.connected(places[batch] + lift)])
        if len(found) >= count:
            break
    return found if len(found) else rows


def _has_room(core: "Core", herd: Herd, feet: np.ndarray) -> np.ndarray:
    length = herd.scaled.body.length
    bodies = feet + np.array([0, 0, length / 2 * (not core.space.is_flat)])
    is_free = perching.is_in_bounds(core, herd, bodies)
    if len(feet) and not core.space.is_flat:
        is_free &= feet[:, 2] + _WADING_SHARE * herd.scaled.body.foot_depth > core.habitat.surface(feet)
    if len(feet) and len(core.habitat.solids):
        is_free &= np.isinf(core.habitat.nearest(bodies, _ROOM_SHARE * length).distance)
        is_free &= ~core.habitat.inside(bodies)
    return is_free
