"""Starting animals on perches."""

import difflib
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pydantic

from teem.engine.random import stream, uniform
from teem.engine.runtime.rules import Rule
from teem.engine.spatial.bvh import Bvh, Tree
from teem.engine.vectors import get, put
from teem.errors import TeemWarning, unknown
from teem.generators.biomes import BIOMES
from teem.habitat import queries
from teem.habitat.biome_map import biome_map
from teem.habitat.perches import NO_PERCH
from teem.habitat.shapes import Mesh
from teem.habitat.solid_flags import MOVING
from teem.locomotion.clips import IDLE
from teem.routines.base import CEILING, GROUND, REST
from teem.routines.spacing import Claims, crowded
from teem.routines.surroundings import Surroundings, ceiling_above, ground_below
from teem.settings import SettingError, Settings, setting
from teem.simulation import perching
from teem.simulation.herd import Herd
from teem.simulation.spawning import helipads
from teem.simulation.spawning.placing import Placer
from teem.simulation.spawning.pockets import Pockets
from teem.species.body import Body
from teem.species.species import Species

if TYPE_CHECKING:
    from teem.simulation.core import Core

# A standing body needs a free ball of this share of its length, half a length above its feet.
_ROOM_SHARE = 0.4
# Its feet may be under the ground or the water by this share of the way up to its center.
_WADING_SHARE = 0.5
_ON_AN_OBJECT_M = 0.005
_HIGHEST_CEILING_M = 1000.0
_LEAST_BATCH = 64
# On a bare surface, seats are first looked for in a circle that gives each this many of its radii.
_BARE_SPACING, _WIDENING, _MOST_CIRCLES = 3.0, 1.3, 24
_BUILT_IN_KINDS = {
    *("perch", "ground", "tree", "bush", "flower", "rock", "ledge", "ridge", "rail", "top", "plaza", "roof"),
    *("bench", "trash_can", "transformer", "pole", "wire", "street_lamp", "news_rack", "stop_sign"),
    *("fence", "hedge", "wall", "mailbox", "helipad", "bridge", CEILING),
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
        if kind not in known:
            for near in difflib.get_close_matches(kind, sorted(known), n=1, cutoff=0.8):
                warnings.warn(
                    f"routine: no perch is of the kind {kind!r}; did you mean {near!r}?",
                    TeemWarning,
                    stacklevel=4,
                )


class Seats(NamedTuple):
    """A row for each animal."""

    perches: np.ndarray
    """Their ids, or `NO_PERCH` for a bare floor or ceiling."""
    feet: np.ndarray
    hangs: np.ndarray

    def where(self, rows: np.ndarray | slice) -> "Seats":
        return Seats(*(each[rows] for each in self))


_NO_SEATS = Seats(np.empty(0, np.int64), np.empty((0, 3)), np.empty(0, bool))


def choose_seats(
    core: "Core", herd: Herd, seating: Seating, count: int, at: tuple[float, ...] | None, radius: float | None
) -> Seats:
    """For newcomers: picked at random within the radius, or nearest `at` without one."""
    for cohort in herd.cohorts:
        species = cohort.species
        if REST not in species.routine.state_names or "perch" not in herd.table:
            cure = "" if species.swim else 'give it routine = "perching", or '
            raise SettingError(f"a {species.name} never sits; {cure}leave this out", ("seated",))
    routine = herd.species.routine
    if helipads.flies_by_rotor(herd):
        for kind in seating.kinds or ():
            if not routine.liking(kind):
                pads = " or ".join(map(repr, routine.kinds_named()))
                cure = f"use that, or add {kind!r} to routine.kinds"
                raise SettingError(f"a {herd.species.name} stands only on {pads}; {cure}", ("seated",))
    known = core.habitat.perches.kind_names
    for kind in set(seating.kinds or ()) - {*known, GROUND, CEILING}:
        raise SettingError(unknown("kind of perch", kind, known), ("seated",))
    if at is not None:
        Placer(herd, core.habitat, core.space).check_on_the_map(np.array([at[:2]], float))
    finder = SeatFinder(core, herd, seating, at, radius)
    rows, seats = finder.seats_for(np.arange(core.next_id, core.next_id + count))
    if len(rows) < count:
        raise SettingError(
            f"only {len(rows):,} free perches suit, for {count:,} animals; "
            'lower the count, widen the radius, allow more kinds such as "ground", or add perches',
            ("seated",),
        )
    return seats.where(np.argsort(rows))


def seat(core: "Core", herd: Herd, columns: dict[str, np.ndarray], seats: Seats) -> None:
    """Change the columns of newcomers that have these seats, and reserve their perches."""
    bodies = [cohort.scaled.body for cohort in herd.cohorts]
    depths = np.array([(body.foot_depth, -body.hanging_depth) for body in bodies])
    depths = depths[columns["cohort"], seats.hangs.astype(np.intp)] * columns["stature"]
    columns["position"] += np.outer(depths, core.space.up)
    angles = np.pi * herd.variation("heading", columns["id"])
    if core.space.is_side_view:
        columns["posture"][:, :2] = np.outer(np.where(angles < 0, -1, 1), (1, 0))
    else:
        columns["posture"][:, :2] = np.column_stack([np.cos(angles), np.sin(angles)])
    columns["posture"][:, 2] = np.where(seats.hangs, -1, 0)
    once = {"state": herd.rest, "act": IDLE, "has_target": 1, "is_tucked": 1, "velocity": 0}
    columns |= {name: np.array(value) for name, value in once.items()}
    columns |= {"perch": seats.perches, "hangs": seats.hangs}
    columns |= {"target": columns["position"], "seat": columns["position"]}
    core.habitat.perches.assign(seats.perches, columns["id"])


class SeatFinder:
    """Finds seats where bodies fit, apart from each other and on the right side of the walls."""

    def __init__(
        self,
        core: "Core",
        herd: Herd,
        seating: Seating,
        at: tuple[float, ...] | None,
        radius: float | None,
        *,
        farthest_perch: float | None = None,
    ) -> None:
        """With `farthest_perch`, it finds only perches, no farther than that from `at`."""
        self._core, self._herd, self._seating, self._farthest_perch = core, herd, seating, farthest_perch
        self._at, self._radius = at and at[: core.settings.dimensions], radius
        self._placer = Placer(herd, core.habitat, core.space_for(herd))
        self._up = np.array(core.space.up)
        middle = (0.0, 0.0) if core.bounds is None else np.add(core.bounds.min, core.bounds.max)[:2] / 2
        self._center = np.array(self._at or middle, float)
        self._is_exact = self._at is not None and len(self._at) == core.settings.dimensions
        self._taken = Claims(np.empty(0, np.int64), np.empty((0, 3)), np.empty((0, 3)), np.empty(0))
        core.habitat.solids.flag_only(MOVING, ())
        core.habitat.refresh()

    def keep_clear_of(self, places: np.ndarray, radii: np.ndarray) -> None:
        places, radii = places[~np.isnan(places[:, 0])], radii[~np.isnan(places[:, 0])]
        self._taken = Claims(-1 - np.arange(len(places)), places, places, radii)

    def seats_for(self, ids: np.ndarray) -> tuple[np.ndarray, Seats]:
        """Which of these animals have found one, as indices, and their seats."""
        traits, found, seats = self._herd.traits(ids), [np.empty(0, np.intp)], [_NO_SEATS]
        for number, cohort in enumerate(self._herd.cohorts):
            rows = np.flatnonzero(traits["cohort"] == number)
            if len(rows) and REST in cohort.species.routine.state_names:
                seats.append(self._seats(cohort.scaled, len(rows), float(traits["stature"][rows].max())))
                found.append(rows[: len(seats[-1].feet)])
        return np.concatenate(found), Seats(*map(np.concatenate, zip(*seats, strict=True)))

    def _seats(self, species: Species, count: int, stature: float) -> Seats:
        pockets = None if self._seating.on is not None else self._placer.pockets_around(self._at)
        seats = self._first_fitting(species, count, stature, pockets)
        if pockets and not len(seats.feet) and self._farthest_perch is None:
            # There is none in the open, so a sealed room is what was meant.
            return self._first_fitting(species, count, stature, None)
        return seats

    def _first_fitting(self, species: Species, count: int, stature: float, pockets: Pockets | None) -> Seats:
        core, body, found = self._core, species.body, [_NO_SEATS]
        for seats in self._candidates(species, count):
            ups = np.where(seats.hangs[:, None], -self._up, self._up)
            fits = _has_room(core, self._herd, body, seats.feet, ups)
            if pockets and fits.any():
                fits[fits] = pockets.connected(
                    (seats.feet + ups * max(body.length, 1.1 * species.radius))[fits]
                )
            seats, ups = seats.where(fits), ups[fits]
            centers = seats.feet + ups * np.where(seats.hangs, body.hanging_depth, body.foot_depth)[:, None]
            rows = self._claim(centers, body.sitting_radius * stature, count)
            found.append(seats.where(rows))
            if not (count := count - len(rows)):
                break
        return Seats(*map(np.concatenate, zip(*found, strict=True)))

    def _claim(self, centers: np.ndarray, radius: float, most: int) -> np.ndarray:
        """The rows of the first few that crowd nobody, which later ones then keep clear of."""
        earlier = len(self._taken.ids)
        new = -1 - earlier - np.arange(len(centers)), centers, centers, np.full(len(centers), radius)
        claims = Claims(*map(np.concatenate, zip(self._taken, new, strict=True)))
        tables = [each.table for each in self._core.herds.values()]
        rows = np.flatnonzero(~crowded(claims, tables)[earlier:])[:most]
        kept = np.append(np.arange(earlier), earlier + rows)
        self._taken = Claims(-1 - np.arange(len(kept)), *(each[kept] for each in claims[1:]))
        return rows

    def _candidates(self, species: Species, count: int) -> Iterator[Seats]:
        """In batches, the best first."""
        seating, routine = self._seating, species.routine
        wanted = routine.liking if seating.kinds is None else seating.kinds.__contains__
        can_hang = species.body.hanging_depth > 0 and any(each.name == "hangs" for each in routine.columns)

        def liking(kind: str) -> float:
            return wanted(kind) * (kind != CEILING or can_hang)

        is_anywhere = (
            seating.on is None and self._farthest_perch is None and not helipads.flies_by_rotor(self._herd)
        )
        if is_anywhere and liking(CEILING) and len(self._core.habitat.solids):
            yield from self._bare(species, count, hangs=True)
        seats, batch = self._perches(liking, count), max(2 * count, _LEAST_BATCH)
        yield from (seats.where(slice(start, start + batch)) for start in range(0, len(seats.feet), batch))
        # Unless it is asked for, the ground is only for those who must be at a place that lacks perches.
        if is_anywhere and liking(GROUND) and (seating.kinds or self._at or not liking("")):
            yield from self._bare(species, count, hangs=False)

    def _perches(self, liking: Callable[[str], float], count: int) -> Seats:
        core, seating = self._core, self._seating
        ids, places, weights, kinds = core.habitat.perches.free(liking)
        distances = np.linalg.norm(places[:, : len(self._center)] - self._center, axis=1)
        is_near = distances <= min(
            each for each in (self._radius, self._farthest_perch, np.inf) if each is not None
        )
        if seating.on is not None:
            is_near &= np.isin(ids, np.concatenate([_perches_of(core, name) for name in seating.on]))
        rows = np.flatnonzero(is_near)
        if self._at is not None and self._radius is None:
            rows = rows[np.argsort(distances[rows], kind="stable")]
        else:
            # The plainest kinds are also the commonest, and shouldn't get everybody.
            weights = weights[rows] / np.sqrt(np.bincount(kinds[rows], minlength=1)[kinds[rows]])
            luck = uniform(stream(core.settings.seed, "seat"), ids[rows], core.next_id)[:, 0]
            rows = rows[np.argsort(-np.log1p(-luck) / weights, kind="stable")]
        if helipads.flies_by_rotor(self._herd):
            rows = rows[helipads.roomy_pads(core, self._herd, places[rows], count)]
        if self._is_exact and not core.space.is_flat and self._is_indoors(self._center[None])[0]:
            rows = rows[np.argsort(~self._is_indoors(places[rows]), kind="stable")]
        return Seats(ids[rows], places[rows], core.habitat.perches.kinds_of(ids[rows]) == CEILING)

    def _is_indoors(self, places: np.ndarray) -> np.ndarray:
        starts, habitat = places + self._up * _ON_AN_OBJECT_M, self._core.habitat
        return np.isfinite(habitat.sweep(starts, starts + self._up * _HIGHEST_CEILING_M).distance)

    def _bare(self, species: Species, count: int, *, hangs: bool) -> Iterator[Seats]:
        """On floors or ceilings, in ever wider circles about the center, or all over the given one."""
        core, key = self._core, stream(self._core.settings.seed, "bare seat")
        axes = 1 if core.space.is_side_view else 2
        radius = self._radius or _BARE_SPACING * species.body.sitting_radius * count ** (1 / axes)
        around = Surroundings(
            core.space_for(self._herd),
            core.habitat.solids.bvh.current(),
            biome_map(None, BIOMES),
            core.threats,
        )
        for attempt in range(_MOST_CIRCLES):
            luck = uniform(key, core.next_id + np.arange(max(4 * count, _LEAST_BATCH)), attempt, 2)
            ways = np.sqrt(luck[:, 0]) * np.exp(math.tau * 1j * luck[:, 1]) * radius
            spots = np.column_stack([ways.real, ways.imag * (axes - 1), 0 * ways.real])
            spots[:, : len(self._center)] += self._center
            spots = self._at_looking_height(spots, species.body.length, hangs=hangs)
            is_found = np.zeros(len(spots), bool)
            _find_bare.run(
                len(spots), 1, around, spots.reshape(-1), hangs, float(species.body.length), is_found
            )
            yield Seats(np.full(is_found.sum(), NO_PERCH), spots[is_found], np.full(is_found.sum(), hangs))
            radius *= _WIDENING if self._radius is None else 1

    def _at_looking_height(self, spots: np.ndarray, length: float, *, hangs: bool) -> np.ndarray:
        """That from which a floor is looked for below, or a ceiling above."""
        habitat, box = self._core.habitat, self._core.habitat.solids.box()
        if self._is_exact or self._core.space.is_flat:
            return spots + self._up * (-length if hangs else length)
        if habitat.terrain is not None:
            spots[:, 2] = habitat.surface(spots) + length
        elif box is not None:
            spots[:, 2] = box[0, 2] + length if hangs else box[1, 2] + length
        return spots[np.isfinite(spots[:, 2])]


@Rule
def _find_bare(
    row: int, around: Surroundings, spots: np.ndarray, hangs: bool, length: float, is_found: np.ndarray
) -> None:
    spot = get(spots, row)
    feet, is_found[row] = (
        ceiling_above(around, spot, _HIGHEST_CEILING_M)
        if hangs
        else ground_below(around, spot, _HIGHEST_CEILING_M, length)
    )
    put(spots, row, feet)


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


def _has_room(core: "Core", herd: Herd, body: Body, feet: np.ndarray, ups: np.ndarray) -> np.ndarray:
    centers = feet + ups * (body.length / 2)
    is_free = perching.is_in_bounds(core, herd, centers)
    if len(feet) and not core.space.is_flat:
        is_free &= feet[:, 2] + _WADING_SHARE * body.foot_depth > core.habitat.surface(feet)
    elif core.space.is_side_view and herd.species.swim is None:
        is_free &= centers[:, 1] > core.habitat.surface(centers)
    if len(feet) and len(core.habitat.solids):
        is_free &= np.isinf(core.habitat.nearest(centers, _ROOM_SHARE * body.length).distance)
        is_free &= ~core.habitat.inside(centers)
    return is_free
