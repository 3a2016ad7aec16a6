"""OpenStreetMap's elements as shapes. They may come in any order, as they do from Overpass and editors."""

import itertools
from collections import Counter
from collections.abc import Iterable
from typing import Any

import shapely

from teem.city_plan import Place
from teem.errors import TeemError
from teem.readers.city.buildings import has_building_tags
from teem.readers.city.elements import Corner, Element
from teem.readers.city.features import BROKEN_SHAPES, MISSING_NODES, OSM_CREDIT, Feature, Map, Tags
from teem.readers.city.surroundings import has_surrounding_tags

MAX_ELEMENTS = 5_000_000
MAX_CORNERS = 10_000_000
"""The most corners of all the ways that teem uses. A way counts again for each relation that it is in."""


class _Elements:
    def __init__(self) -> None:
        self.nodes: dict[Any, Place] = {}
        self.ways: dict[int, list[Any]] = {}
        self.tagged: dict[tuple[str, int], tuple[Tags, list[int]]] = {}
        """Each thing that teem uses, by its kind and id: its tags, and its own id or its members'."""

    def note(self, element: Element) -> None:
        """Take in an element. Overpass may give one twice, once without its tags or its corners."""
        kind, number, tags, corners, members, is_deleted = element
        if is_deleted:
            self.tagged.pop((kind, number), None)
            if kind != "r":
                (self.nodes if kind == "n" else self.ways).pop(number, None)
            return
        if kind == "r" and tags.get("type") != "multipolygon":
            return
        nodes = self._located(corners)
        if kind == "w" and nodes:
            self.ways[number] = nodes
        for way, own in members:
            if own and way not in self.ways:
                self.ways[way] = self._located(own)
        if tags and (has_building_tags(tags) or has_surrounding_tags(tags)):
            self.tagged[kind, number] = tags, [way for way, _ in members] if kind == "r" else [number]

    def features(self, skipped: Counter[str]) -> list[Feature]:
        lengths = {way: len(nodes) for way, nodes in self.ways.items()}
        corners = (
            lengths.get(way, 0) for (kind, _), (_, ids) in self.tagged.items() if kind != "n" for way in ids
        )
        if sum(corners) > MAX_CORNERS:
            raise TeemError(f"its outlines have more than {MAX_CORNERS:,} corners; export a smaller area")
        features = []
        for (kind, _), (tags, ids) in self.tagged.items():
            ways = [ids] if kind == "n" else [self.ways.get(way, []) for way in ids]
            is_whole = all(way and all(node in self.nodes for node in way) for way in ways)
            shapes = (
                [] if has_building_tags(tags) and not is_whole else self._shapes(kind, ways, is_whole, tags)
            )
            features += [Feature(tags, shape) for shape in shapes]
            if not shapes:
                skipped[BROKEN_SHAPES if is_whole else MISSING_NODES] += 1
        return features

    def _located(self, corners: list[Corner]) -> list[Any]:
        self.nodes.update((node, place) for node, place in corners if place)
        return [node for node, _ in corners]

    def _shapes(self, kind: str, ways: list[list[int]], is_whole: bool, tags: Tags) -> list[shapely.Geometry]:
        """An element's shapes. What the edge of an export leaves of a park or a street is still of use."""
        if kind == "n":
            return [shapely.Point(self.nodes[ways[0][0]])] if is_whole else []
        is_line = {"barrier", "power", "railway", "highway"} & tags.keys() and tags.get("area") != "yes"
        if kind == "w" and (is_line or ways[0][:1] != ways[0][-1:]):
            runs = [list(run) for known, run in itertools.groupby(ways[0], self.nodes.__contains__) if known]
        else:
            runs = [[node for node in way if node in self.nodes] for way in ways]
            runs = [
                run + run[:1] * (way[:1] == way[-1:] and run[:1] != run[-1:])
                for run, way in zip(runs, ways, strict=True)
            ]
        lines = [shapely.linestrings([self.nodes[node] for node in run]) for run in runs if len(run) > 1]
        if kind == "w" or not lines:
            return lines
        area = shapely.build_area(shapely.union_all(lines))
        return [] if area.is_empty else [area]


def read_osm(source: Iterable[Element]) -> Map:
    elements, skipped = _Elements(), Counter[str]()
    for count, element in enumerate(source):
        if count >= MAX_ELEMENTS:
            raise TeemError(f"has more than {MAX_ELEMENTS:,} nodes and ways; export a smaller area")
        elements.note(element)
    return Map(elements.features(skipped), OSM_CREDIT, skipped)
