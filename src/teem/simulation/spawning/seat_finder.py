"""Finding seats where bodies fit, apart from each other and on the right side of the walls."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from teem.behaviors.resources import no_threats
from teem.engine.random import stream, uniform
from teem.engine.runtime.rules import Rule
from teem.engine.spatial.bvh import Bvh, Tree
from teem.engine.vectors import get, put
from teem.errors import unknown
from teem.generators.biomes import BIOMES
from teem.habitat import queries
from teem.habitat.biome_map import biome_map
from teem.habitat.perches import NO_PERCH
from teem.habitat.shapes.mesh import Mesh, object_triangles
from teem.habitat.solid_flags import MOVING
from teem.habitat.state import HabitatState
from teem.routines.base import CEILING, GROUND, REST
from teem.routines.spacing import Claims, crowded
from teem.routines.surroundings import Surroundings, ceiling_above, ground_below
from teem.settings import SettingError
from teem.simulation.environment import Environment
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.state import GroupState
from teem.simulation.registry import Registry
from teem.simulation.spawning.place_finder import PlaceFinder
from teem.simulation.spawning.reachability import Reachability
from teem.species.body import Body, foot_depth_of, hanging_depth_of, sitting_radius_of
from teem.species.species import Species

# A standing body needs a free ball of this share of its length, half a length above its feet.
_ROOM_SHARE = 0.4
# Its feet may be under the ground or the water by this share of the way up to its center.
_WADING_SHARE = 0.5
_ON_AN_OBJECT_M = 0.005
_HIGHEST_CEILING_M = 1000.0
_LEAST_BATCH = 64
# On a bare surface, seats are first looked for in a circle that gives each this many of its radii.
_BARE_SPACING, _WIDENING, _MOST_CIRCLES = 3.0, 1.3, 24


class Seats(NamedTuple):
    """Places to sit, with a row for each animal."""

    perches: np.ndarray
    """The perches' ids, or `NO_PERCH` for a bare floor or ceiling."""
    feet: np.ndarray
    hangs: np.ndarray

    def where(self, rows: np.ndarray | slice) -> "Seats":
        return Seats(*(each[rows] for each in self))


_NO_SEATS = Seats(np.empty(0, np.int64), np.empty((0, 3)), np.empty(0, bool))


class SeatSearch(NamedTuple):
    kinds: tuple[str, ...] | None = None
    """The kinds of perch to take. By default, those that the species likes."""
    among: np.ndarray | None = None
    """The ids of the only perches to take."""
    at: tuple[float, ...] | None = None
    radius: float | None = None
    """Seats are picked at random within this of `at`. Without it, the nearest are."""
    farthest_perch: float | None = None
    """With this it finds only perches, no farther than this from `at`."""


class SeatFinder:
    def __init__(
        self,
        environment: Environment,
        groups: Groups,
        group: GroupState,
        wanted: SeatSearch,
    ) -> None:
        self._groups, self._group, self._seed = groups, group, environment.settings.seed
        self._kinds, self._among, at, self._radius, self._farthest_perch = wanted
        self._habitat, self._space = environment.habitat, environment.region(group.medium).space
        self._place_finder, self._up = (
            PlaceFinder(group, self._habitat, self._space),
            np.array(self._space.up),
        )
        dimensions, bounds = environment.settings.dimensions, environment.bounds
        self._at = at and at[:dimensions]
        middle = (0.0, 0.0) if bounds is None else np.add(bounds.min, bounds.max)[:2] / 2
        self._center = np.array(self._at or middle, float)
        self._is_exact = self._at is not None and len(self._at) == dimensions
        self._taken = Claims(np.empty(0, np.int64), np.empty((0, 3)), np.empty((0, 3)), np.empty(0))
        self._habitat.solids.flag_only(MOVING, ())
        self._habitat.refresh()

    def keep_clear_of(self, places: np.ndarray, radii: np.ndarray) -> None:
        places, radii = places[~np.isnan(places[:, 0])], radii[~np.isnan(places[:, 0])]
        self._taken = Claims(-1 - np.arange(len(places)), places, places, radii)

    def seats_for(self, ids: np.ndarray) -> tuple[np.ndarray, Seats]:
        """Which of these animals have found one, as indices, and their seats."""
        traits, found, seats = self._group.traits.columns(ids), [np.empty(0, np.intp)], [_NO_SEATS]
        for number, cohort in enumerate(self._group.cohorts):
            rows = np.flatnonzero(traits["cohort"] == number)
            if len(rows) and REST in cohort.species.routine.state_names:
                seats.append(self._seats(cohort.scaled, len(rows), float(traits["stature"][rows].max())))
                found.append(rows[: len(seats[-1].feet)])
        return np.concatenate(found), Seats(*map(np.concatenate, zip(*seats, strict=True)))

    def _seats(self, species: Species, count: int, stature: float) -> Seats:
        reachability = None if self._among is not None else self._place_finder.reachability_around(self._at)
        seats = self._first_fitting(species, count, stature, reachability)
        if reachability and not len(seats.feet) and self._farthest_perch is None:
            # There is none in the open, so a sealed room is what was meant.
            return self._first_fitting(species, count, stature, None)
        return seats

    def _first_fitting(
        self, species: Species, count: int, stature: float, reachability: Reachability | None
    ) -> Seats:
        body, found = species.body, [_NO_SEATS]
        for seats in self._candidates(species, count):
            ups = np.where(seats.hangs[:, None], -self._up, self._up)
            fits = self._has_room(body, seats.feet, ups)
            if reachability and fits.any():
                fits[fits] = reachability.connected(
                    (seats.feet + ups * max(body.length, 1.1 * species.radius))[fits]
                )
            seats, ups = seats.where(fits), ups[fits]
            centers = (
                seats.feet + ups * np.where(seats.hangs, hanging_depth_of(body), foot_depth_of(body))[:, None]
            )
            rows = self._claim(centers, sitting_radius_of(body) * stature, count)
            found.append(seats.where(rows))
            if not (count := count - len(rows)):
                break
        return Seats(*map(np.concatenate, zip(*found, strict=True)))

    def _claim(self, centers: np.ndarray, radius: float, most: int) -> np.ndarray:
        """The rows of the first few that crowd nobody, which later ones then keep clear of."""
        earlier = len(self._taken.ids)
        new = -1 - earlier - np.arange(len(centers)), centers, centers, np.full(len(centers), radius)
        claims = Claims(*map(np.concatenate, zip(self._taken, new, strict=True)))
        rows = np.flatnonzero(~crowded(claims, self._groups.tables.values())[earlier:])[:most]
        kept = np.append(np.arange(earlier), earlier + rows)
        self._taken = Claims(-1 - np.arange(len(kept)), *(each[kept] for each in claims[1:]))
        return rows

    def _candidates(self, species: Species, count: int) -> Iterator[Seats]:
        """Seats to try, in batches, the best first."""
        routine, kinds = species.routine, self._kinds
        wanted = routine.liking if kinds is None else kinds.__contains__
        can_hang = hanging_depth_of(species.body) > 0 and any(
            each.name == "hangs" for each in routine.columns
        )

        def liking(kind: str) -> float:
            return wanted(kind) * (kind != CEILING or can_hang)

        is_anywhere = (
            self._among is None and self._farthest_perch is None and not self._place_finder.placing.needs_pads
        )
        if is_anywhere and liking(CEILING) and len(self._habitat.solids):
            yield from self._bare(species, count, hangs=True)
        seats, batch = self._perches(liking, count), max(2 * count, _LEAST_BATCH)
        yield from (seats.where(slice(start, start + batch)) for start in range(0, len(seats.feet), batch))
        # Unless it is asked for, the ground is only for those who must be at a place that lacks perches.
        if is_anywhere and liking(GROUND) and (kinds or self._at or not liking("")):
            yield from self._bare(species, count, hangs=False)

    def _perches(self, liking: Callable[[str], float], count: int) -> Seats:
        ids, places, weights, kinds = self._habitat.perches.free(liking)
        distances = np.linalg.norm(places[:, : len(self._center)] - self._center, axis=1)
        is_near = distances <= min(
            each for each in (self._radius, self._farthest_perch, np.inf) if each is not None
        )
        if self._among is not None:
            is_near &= np.isin(ids, self._among)
        rows = np.flatnonzero(is_near)
        if self._at is not None and self._radius is None:
            rows = rows[np.argsort(distances[rows], kind="stable")]
        else:
            # The plainest kinds are also the commonest, and shouldn't get everybody.
            weights = weights[rows] / np.sqrt(np.bincount(kinds[rows], minlength=1)[kinds[rows]])
            luck = uniform(stream(self._seed, "seat"), ids[rows], self._groups.next_id)[:, 0]
            rows = rows[np.argsort(-np.log1p(-luck) / weights, kind="stable")]
        tables = [self._group.table, *self._groups.tables_beside(self._group)]
        rows = rows[self._place_finder.placing.roomy_seats(places[rows], count, tables)]
        if self._is_exact and not self._space.is_flat and self._is_indoors(self._center[None])[0]:
            rows = rows[np.argsort(~self._is_indoors(places[rows]), kind="stable")]
        return Seats(ids[rows], places[rows], self._habitat.perches.kinds_of(ids[rows]) == CEILING)

    def _is_indoors(self, places: np.ndarray) -> np.ndarray:
        starts, habitat = places + self._up * _ON_AN_OBJECT_M, self._habitat
        return np.isfinite(habitat.sweep(starts, starts + self._up * _HIGHEST_CEILING_M).distance)

    def _bare(self, species: Species, count: int, *, hangs: bool) -> Iterator[Seats]:
        """Seats on floors or ceilings, in ever wider circles about the center, or all over the given one."""
        key = stream(self._seed, "bare seat")
        axes = 1 if self._space.is_side_view else 2
        radius = self._radius or _BARE_SPACING * sitting_radius_of(species.body) * count ** (1 / axes)
        around = Surroundings(
            self._space,
            self._habitat.solids.bvh.current(),
            biome_map(None, BIOMES),
            no_threats(0),
        )
        for attempt in range(_MOST_CIRCLES):
            luck = uniform(key, self._groups.next_id + np.arange(max(4 * count, _LEAST_BATCH)), attempt, 2)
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
        """The spots, at the height from which a floor is looked for below, or a ceiling above."""
        habitat, box = self._habitat, self._habitat.solids.box()
        if self._is_exact or self._space.is_flat:
            return spots + self._up * (-length if hangs else length)
        if habitat.terrain is not None:
            spots[:, 2] = habitat.surface(spots) + length
        elif box is not None:
            spots[:, 2] = box[0, 2] + length if hangs else box[1, 2] + length
        return spots[np.isfinite(spots[:, 2])]

    def _has_room(self, body: Body, feet: np.ndarray, ups: np.ndarray) -> np.ndarray:
        habitat, box, centers = self._habitat, self._space.box, feet + ups * (body.length / 2)
        low, high = np.where(
            np.isfinite(box.period), np.cumsum([box.seam, box.period], axis=0), (box.low, box.high)
        )
        is_free = ((low <= centers) & (centers <= high)).all(axis=1)
        if len(feet) and not self._space.is_flat:
            is_free &= feet[:, 2] + _WADING_SHARE * foot_depth_of(body) > habitat.surface(feet)
        elif self._space.is_side_view:
            is_free &= self._place_finder.placing.is_seat_open(centers)
        if len(feet) and len(habitat.solids):
            is_free &= np.isinf(habitat.nearest(centers, _ROOM_SHARE * body.length).distance)
            is_free &= ~habitat.inside(centers)
        return is_free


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
            corners, skin = object_triangles(mesh, name), Bvh()
            skin.put(0, Tree(corners, np.zeros(len(corners)), np.zeros(len(corners))))
            gaps = queries.nearest(skin.current(), habitat.perches.positions, _ON_AN_OBJECT_M).distance
            found.append(habitat.perches.ids[np.isfinite(gaps)])
    return np.concatenate(found)
