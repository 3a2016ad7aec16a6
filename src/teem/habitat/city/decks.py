"""How high a city's bridges stand on their ground, and the ramps that lead up to them.

A bridge runs straight between the ground at its ends. Where the terrain doesn't fall away enough beneath it,
it is lifted, and the streets that lead on from it slope down from there.
"""

import dataclasses
import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely

from teem.city_plan import Bridge, CityPlan, Deck, Street
from teem.habitat.city.geometry import HeightsAt, leftward

THICKNESS_M = 0.7

_LONGEST_EDGE_M = 8.0
_SLOPE = 0.12
_LONGEST_RAMP_M = 150.0
_STRAIGHT_ON = np.cos(np.radians(45))
_PIER_GAP_M, _VERGE_M = 24.0, 0.7
# A sidewalk that is mapped by itself overlaps its road's deck, and two tops at one height would flicker.
_CURB_M = {"path": 0.12, "trail": 0.12, "crossing": 0.09, "tram": 0.06, "rail": 0.06, "avenue": 0.03}

Node = complex
Edge = tuple[Node, Node]


def with_decks(plan: CityPlan, ground: HeightsAt) -> CityPlan:
    if not plan.bridges:
        return plan
    spans = [_nodes(each.line) for each in plan.bridges]
    aloft = shapely.STRtree([each.line for each in plan.bridges])
    lines = np.array([each.line for each in plan.streets], object)
    streets = [plan.streets[row] for row in np.unique(aloft.query(lines, "dwithin", _LONGEST_RAMP_M)[0])]
    approaches = [_nodes(each.line) for each in streets]
    on_bridges, on_ground = _links(spans), _links(approaches)
    ends = {node for node, others in on_bridges.items() if len(others) == 1 or node in on_ground}

    rises, lifts = _rises(plan.bridges, spans, on_bridges, ends, ground)
    ramps = _spread(lifts, on_bridges, _links(approaches, without=_edges_under(aloft, approaches, ends)))
    below, footprints = _footprints(streets), _footprints(plan.bridges)
    decks = []
    for row, (bridge, nodes) in enumerate(zip(plan.bridges, spans, strict=True)):
        places = _places(nodes)
        crossed = [each for each in aloft.query(bridge.line, "crosses") if set(spans[each]).isdisjoint(nodes)]
        points, others = footprints.query(shapely.points(places), "within")
        taken = {*below.query(shapely.points(places), "within")[0], *points[np.isin(others, crossed)]}
        deck = _deck(bridge, nodes, [rises[node] + lifts[node] for node in nodes])
        parapets = _parapets(places, bridge.width, footprints, [row, *crossed])
        decks.append(deck._replace(piers=_piers(nodes, ends, taken), parapets=parapets))
    for street, nodes in zip(streets, approaches, strict=True):
        for is_ramp, run in itertools.groupby(itertools.pairwise(nodes), ramps.__contains__):
            if is_ramp:
                edges = list(run)
                ramp = [edges[0][0], *(end for _, end in edges)]
                decks.append(_deck(street, ramp, [lifts.get(node, 0.0) for node in ramp]))
    return dataclasses.replace(plan, decks=decks)


def _nodes(line: shapely.LineString) -> list[Node]:
    points = shapely.get_coordinates(line.segmentize(_LONGEST_EDGE_M)) @ (1, 1j)
    return [node for node, _ in itertools.groupby(points.tolist())]


def _places(nodes: list[Node]) -> np.ndarray:
    return np.column_stack([np.real(nodes), np.imag(nodes)])


def _links(lines: list[list[Node]], without: frozenset[Edge] = frozenset()) -> dict[Node, list[Node]]:
    links = defaultdict(list)
    for one, other in itertools.chain.from_iterable(map(itertools.pairwise, lines)):
        if (one, other) not in without:
            links[one].append(other)
            links[other].append(one)
    return dict(links)


def _edges_under(aloft: shapely.STRtree, lines: list[list[Node]], ends: set[Node]) -> frozenset[Edge]:
    edges = [edge for nodes in lines for edge in itertools.pairwise(nodes) if ends.isdisjoint(edge)]
    shapes = shapely.linestrings(_places([*itertools.chain(*edges)]).reshape(-1, 2, 2))
    return frozenset(edges[row] for row in aloft.query(shapes, "intersects")[0])


def _rises(
    bridges: list[Bridge],
    spans: list[list[Node]],
    links: dict[Node, list[Node]],
    ends: set[Node],
    ground: HeightsAt,
) -> tuple[dict[Node, float], dict[Node, float]]:
    """For each node, how far the straight way lies above the ground, and how far it must be lifted."""
    rises: dict[Node, float] = {}
    gaps: dict[Node, float] = {}
    for nodes in _networks(links):
        points, levels = np.array(nodes), ground(_places(nodes))
        weighted, weights = np.zeros((2, len(nodes)))
        for row in [row for row, node in enumerate(nodes) if node in ends] or [0]:
            nearness = 1 / np.maximum(np.abs(points - points[row]), 1e-9)
            weighted, weights = weighted + nearness * levels[row], weights + nearness
        own = np.maximum(weighted / weights - levels, 0)
        rises |= zip(nodes, own.tolist(), strict=True)
        gaps |= dict.fromkeys(nodes, float(own.max()))
    lifts: dict[Node, float] = {}
    for bridge, nodes in zip(bridges, spans, strict=True):
        for node in nodes:
            lifts[node] = max(lifts.get(node, 0.0), bridge.clearance + THICKNESS_M - gaps[node])
    return rises, lifts


def _networks(links: dict[Node, list[Node]]) -> Iterator[list[Node]]:
    seen: set[Node] = set()
    for start in links:
        if start not in seen:
            seen.add(start)
            nodes = [start]
            for node in nodes:
                new = [other for other in dict.fromkeys(links[node]) if other not in seen]
                seen.update(new)
                nodes += new
            yield nodes


def _spread(
    lifts: dict[Node, float], on_bridges: dict[Node, list[Node]], on_ground: dict[Node, list[Node]]
) -> set[Edge]:
    """Let each lift fall off along the ways, in place. Returns the edges of streets that this makes ramps."""
    order = itertools.count()
    waiting = [(-lift, next(order), node, on_bridges[node][0]) for node, lift in lifts.items() if lift]
    heapq.heapify(waiting)
    ramps: set[Edge] = set()
    while waiting:
        drop, _, node, behind = heapq.heappop(waiting)
        if -drop < lifts[node]:
            continue
        # A ramp goes straight on, and turns only where it can't.
        onward = [other for other in on_ground.get(node, ()) if other != behind]
        onward = [other for other in onward if _cosine(node - behind, other - node) > _STRAIGHT_ON] or onward
        ramps.update(edge for other in onward for edge in ((node, other), (other, node)))
        for other in (*on_bridges.get(node, ()), *onward):
            lift = -drop - abs(other - node) * max(_SLOPE, -drop / _LONGEST_RAMP_M)
            if lift > lifts.get(other, 0.0):
                lifts[other] = lift
                heapq.heappush(waiting, (-lift, next(order), other, node))
    return ramps


def _cosine(one: complex, other: complex) -> float:
    return (one * other.conjugate()).real / abs(one * other)


def _piers(nodes: list[Node], ends: set[Node], taken: set[int]) -> tuple[int, ...]:
    along = np.cumsum(np.abs(np.diff(nodes, prepend=nodes[0])))
    piers, last = [], 0.0
    for row, node in enumerate(nodes):
        # The middle stays open, as it is where a river is deepest and animals pass.
        is_due = (
            min(along[row] - last, 2 * (along[-1] - along[row]), 4 * abs(along[row] - along[-1] / 2))
            >= _PIER_GAP_M
        )
        if (node in ends and row in (0, len(nodes) - 1)) or (is_due and row not in taken):
            piers.append(row)
            last = along[row]
    return tuple(piers)


def _footprints(ways: list[Street] | list[Bridge]) -> shapely.STRtree:
    return shapely.STRtree([each.line.buffer(each.width / 2 + _VERGE_M, cap_style="flat") for each in ways])


def _parapets(
    places: np.ndarray, width: float, footprints: shapely.STRtree, ignored: list[int]
) -> np.ndarray:
    """Which edges have a parapet on each side. None faces a bridge that runs alongside or forks off."""
    middles, left = (places[:-1] + places[1:]) / 2, leftward(places[:-1], places[1:])
    sides = np.concatenate([middles + side * (width / 2 + _VERGE_M) * left for side in (-1, 1)])
    points, others = footprints.query(shapely.points(sides), "within")
    return ~np.isin(np.arange(len(sides)), points[~np.isin(others, ignored)]).reshape(2, -1)


def _deck(street: Street | Bridge, nodes: list[Node], heights: list[float]) -> Deck:
    tops = np.add(heights, _CURB_M.get(street.kind, 0.0))
    return Deck(street.kind, shapely.LineString(_places(nodes)), street.width, tops)
