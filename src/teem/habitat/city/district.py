"""A plan built on its ground: its solids, its plants, and the perches that have room for a bird."""

from typing import NamedTuple

import numpy as np

from teem.city_plan import CityPlan
from teem.engine.runtime.incremental import Incremental
from teem.engine.spatial.bvh import Bvh, bvh_over
from teem.generators.stand import perches_of
from teem.habitat import queries
from teem.habitat.city.barriers import Panels
from teem.habitat.city.bridges import Blocks
from teem.habitat.city.buildings import Shells
from teem.habitat.city.furniture import placings_of
from teem.habitat.city.geometry import HeightsAt, Spots, capsules, joined, raised, ranks
from teem.habitat.city.greenery import plants_of, walking_places
from teem.habitat.city.wires import WIRE_RADIUS_M, links_of, wire_spots
from teem.habitat.footholds.thinning import LEAST_GAP_M
from teem.habitat.solids import Solid, Structure, tree_of

USUAL_PERCH_GAP_M = 0.75

# Balls that must be empty, as their heights over a perch and their radii. They cover the meter above it.
_HEADROOM_M = ((0.75, 0.35), (0.3, 0.2), (0.055, 0.045))
_OPEN_GROUND_M = 1.5
_JUST_ABOVE_M = 0.005


class District(NamedTuple):
    solids: list[Solid]
    perches: np.ndarray
    """The perches' (n, 3) positions. Those along one edge follow each other."""
    kinds: np.ndarray


def build_district(
    plan: CityPlan, ground: HeightsAt, seed: int, gap: float = USUAL_PERCH_GAP_M, batch: int = 2**20
) -> Incremental[District]:
    """Build a plan in steps. Perches are `gap` m apart along edges, and a step checks `batch` of them."""
    shells = Shells(plan.buildings, ground)
    yield
    bridges = Blocks(plan.decks, ground)
    masonry = joined([shells.pieces(), bridges.pieces()])
    yield
    panels, links = Panels(plan.barriers, ground), links_of(plan.power_lines, ground)
    small = [panels.pieces(), capsules(*links, WIRE_RADIUS_M)]
    yield
    placings = list(placings_of(plan, ground))
    small += [each.pieces() for each in placings]
    yield
    stand = plants_of(plan, ground, seed)
    yield
    # Small pieces have a tree of their own, whose boxes would otherwise be as wide as the walls among them.
    solids: list[Solid] = [Structure(pieces) for pieces in (masonry, joined(small)) if len(pieces.radii)]
    solids += [stand] * bool(len(stand))
    for solid in solids:
        tree_of(solid)
        yield
    bvh = bvh_over(map(tree_of, solids))
    edges, brinks = shells.roof_edges(gap)
    edges = edges[~queries.enclosed(bvh.current(), brinks)] if len(edges) else edges
    yield
    spots = [each.spots() for each in placings] + [wire_spots(*links, gap), *shells.pitched_spots(gap)]
    spots += [Spots("roof", edges), *panels.spots(gap), bridges.spots(gap)]
    tops, top_kinds = perches_of(stand)
    positions = np.concatenate([*(each.positions for each in spots), tops])
    kinds = np.append(
        np.repeat([each.kind for each in spots], [len(each.positions) for each in spots]), top_kinds
    )
    is_kept = positions[:, 2] > ground(positions[:, :2])
    yield
    places = walking_places(plan, seed)
    if len(places):
        yield
        open_ground = raised(places, ground(places))
        open_ground = open_ground[_is_clear(bvh, open_ground, _OPEN_GROUND_M)]
        positions, kinds = np.vstack([positions, open_ground]), np.append(kinds, ["plaza"] * len(open_ground))
        is_kept = np.append(is_kept, np.ones(len(open_ground), bool))
        yield
    for first in range(0, len(positions), batch):
        is_kept[first : first + batch] &= _has_headroom(bvh, positions[first : first + batch])
        yield
    positions, kinds = positions[is_kept], kinds[is_kept]
    is_kept = _is_first_at_its_place(positions)
    return District(solids, positions[is_kept], kinds[is_kept])


def _has_headroom(bvh: Bvh, perches: np.ndarray) -> np.ndarray:
    is_free = ~queries.enclosed(bvh.current(), perches + np.array([0, 0, _JUST_ABOVE_M]))
    for height, radius in _HEADROOM_M:
        is_free &= _is_clear(bvh, perches + np.array([0, 0, height]), radius)
    return is_free


def _is_clear(bvh: Bvh, points: np.ndarray, radius: float) -> np.ndarray:
    return np.isinf(queries.nearest(bvh.current(), points, radius).distance)


def _is_first_at_its_place(positions: np.ndarray) -> np.ndarray:
    """For each perch, whether no earlier perch is too near."""
    column, row = np.floor((positions[:, :2] - positions[:1, :2]) / LEAST_GAP_M).astype(np.int64).T
    cells = (column << 32) + row
    order = np.argsort(cells, kind="stable")
    cells, is_first = cells[order], np.ones(len(positions), bool)
    # Each perch meets those in the three cells beside it in its own column, and in the next.
    for middles in (cells, cells + (1 << 32)):
        starts, stops = np.searchsorted(cells, middles - 1), np.searchsorted(cells, middles + 2)
        asker, rank = ranks(stops - starts)
        one, other = order[asker], order[starts[asker] + rank]
        is_near = np.linalg.norm(positions[one] - positions[other], axis=1) < LEAST_GAP_M
        is_first[np.maximum(one, other)[is_near & (one != other)]] = False
    return is_first
