"""OpenStreetMap's XML and PBF. Things may come in any order, as they do from Overpass and editors."""

import itertools
from collections import Counter
from typing import Any

import shapely

from teem.city_plan import Place
from teem.errors import TeemError
from teem.readers.city.buildings import has_building_tags
from teem.readers.city.features import BROKEN_SHAPES, MISSING_NODES, OSM_CREDIT, Feature, Map, Tags
from teem.readers.city.surroundings import has_surrounding_tags

MAX_ELEMENTS = 5_000_000
MAX_CORNERS = 10_000_000
"""Of all that teem uses. A way counts again for each relation that it is in."""


class _Elements:
    def __init__(self) -> None:
        self.nodes: dict[int, Place] = {}
        self.ways: dict[int, list[int]] = {}
        self.tagged: list[tuple[str, Tags, list[int]]] = []
        """Each thing that teem uses: its type, its tags, and its own id or its members'."""

    def note(self, element: Any) -> None:
        kind, ids = element.type_str(), [element.id]
        if kind not in "nwr" or element.deleted:
            return
        tags = dict(element.tags) if len(element.tags) else {}
        if kind == "n":
            self._locate(element.id, element.location)
        elif kind == "w":
            self.ways[element.id] = [node.ref for node in element.nodes]
            # Overpass can put the coordinates in the way itself.
            if len(element.nodes) and element.nodes[0].location.valid():
                for node in element.nodes:
                    self._locate(node.ref, node.location)
        elif tags.get("type") == "multipolygon":
            ids = [member.ref for member in element.members if member.type == "w"]
        else:
            return
        if tags and (has_building_tags(tags) or has_surrounding_tags(tags)):
            self.tagged.append((kind, tags, ids))

    def features(self, skipped: Counter[str]) -> list[Feature]:
        lengths = {way: len(nodes) for way, nodes in self.ways.items()}
        corners = (lengths.get(way, 0) for kind, _, ids in self.tagged if kind != "n" for way in ids)
        if sum(corners) > MAX_CORNERS:
            raise TeemError(f"its outlines have more than {MAX_CORNERS:,} corners; export a smaller area")
        features = []
        for kind, tags, ids in self.tagged:
            ways = [ids] if kind == "n" else [self.ways.get(way, []) for way in ids]
            is_whole = all(way and all(node in self.nodes for node in way) for way in ways)
            shapes = (
                [] if has_building_tags(tags) and not is_whole else self._shapes(kind, ways, is_whole, tags)
            )
            features += [Feature(tags, shape) for shape in shapes]
            if not shapes:
                skipped[BROKEN_SHAPES if is_whole else MISSING_NODES] += 1
        return features

    def _locate(self, node: int, location: Any) -> None:
        if location.valid():
            self.nodes[node] = location.lon, location.lat
        elif location.x != location.y or abs(location.x) < 2**31 - 1:
            raise TeemError(f"node {node} has coordinates that can't be longitude and latitude; mend it")

    def _shapes(self, kind: str, ways: list[list[int]], is_whole: bool, tags: Tags) -> list[shapely.Geometry]:
        """The edge of an export cuts things off. What is left of a park or a street is still of use."""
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


def read_osm(data: bytes, dialect: str) -> Map:
    import osmium  # on use, since GeoJSON does without it

    elements, skipped = _Elements(), Counter[str]()
    try:
        for count, element in enumerate(osmium.FileProcessor(osmium.io.FileBuffer(data, dialect))):
            if count >= MAX_ELEMENTS:
                raise TeemError(f"has more than {MAX_ELEMENTS:,} nodes and ways; export a smaller area")
            elements.note(element)
    except osmium.InvalidLocationError as error:
        raise TeemError(
            f"has coordinates that can't be longitude and latitude ({error}); mend them"
        ) from None
    except (RuntimeError, ValueError, IndexError) as error:
        raise TeemError(f"is not a whole OpenStreetMap file ({error}); export it again") from None
    return Map(elements.features(skipped), OSM_CREDIT, skipped)
