"""OpenStreetMap's nodes, ways and relations, from PBF, XML and Overpass's JSON.

osmium reads PBF. Its XML reader refuses the corners that Overpass puts in a relation's members, and can't see
what JOSM has marked as deleted, so XML goes through ElementTree into the tables that Overpass's JSON has.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from teem.city_plan import Place
from teem.errors import TeemError
from teem.readers.city.features import Tags

Table = dict[str, Any]
Corner = tuple[int | Place | None, Place | None]
"""A node's id, or its place if it has none, and its place if the way itself gives that."""

_KINDS = ("node", "way", "relation")
_STEPS_A_DEGREE = 10**7  # in which OpenStreetMap stores places
_PIECE_CHARACTERS = 1 << 16


class Element(NamedTuple):
    kind: str
    """The first letter of "node", "way" or "relation"."""
    id: int
    tags: Tags
    corners: list[Corner]
    """A way's corners. A node is its own only corner."""
    members: list[tuple[int, list[Corner]]]
    """A relation's ways, with their corners if it gives them."""
    is_deleted: bool


def not_whole(fault: object) -> TeemError:
    return TeemError(f"is not a whole OpenStreetMap file ({fault!s:.200}); export it again")


def from_pbf(data: bytes) -> Iterator[Element]:
    import osmium  # on use, since other formats do without it

    def corner(node: int, location: Any) -> Corner:
        is_absent = location.x == location.y == 2**31 - 1
        return node, None if is_absent else _place(
            node, location.x / _STEPS_A_DEGREE, location.y / _STEPS_A_DEGREE
        )

    each: Any
    try:
        for each in osmium.FileProcessor(osmium.io.FileBuffer(data, "pbf")):
            if (kind := each.type_str()) == "n":
                corners = [corner(each.id, each.location)]
            else:
                corners = [corner(node.ref, node.location) for node in each.nodes] if kind == "w" else []
            ways = [member.ref for member in each.members if member.type == "w"] if kind == "r" else []
            tags = dict(each.tags) if len(each.tags) else {}
            yield Element(kind, each.id, tags, corners, [(way, []) for way in ways], each.deleted)
    except (RuntimeError, ValueError, IndexError) as error:
        raise not_whole(error) from None


def from_overpass(document: Table) -> Iterator[Element]:
    _check_remark(document.get("remark"))
    return _from_tables(document["elements"])


def from_xml(text: str) -> Iterator[Element]:
    if "<!ENTITY" in text:
        raise not_whole("it declares XML entities")
    return _from_tables(_xml_tables(text))


def _xml_tables(text: str) -> Iterator[Table]:
    parser: Any = ElementTree.XMLPullParser(("start", "end"))
    around: list[ElementTree.Element] = []
    for start in range(0, len(text), _PIECE_CHARACTERS):
        parser.feed(text[start : start + _PIECE_CHARACTERS])
        for event, element in parser.read_events():
            if event == "start":
                if not around and element.tag not in ("osm", "osmChange"):
                    raise ValueError(f"it starts with <{element.tag}>")
                around.append(element)
                continue
            around.pop()
            if element.tag == "remark":
                _check_remark(element.text)
            elif element.tag in _KINDS:
                yield _xml_table(element) | ({"action": "delete"} if around[-1].tag == "delete" else {})
                del around[-1][:]
    parser.close()


def _xml_table(element: ElementTree.Element) -> Table:
    table: Table = {**element.attrib, "type": element.tag}
    if len(element):
        table["tags"] = {tag.get("k", ""): tag.get("v", "") for tag in element.findall("tag")}
        table["geometry"] = [node.attrib for node in element.findall("nd")]
        table["members"] = [
            {**member.attrib, "geometry": [node.attrib for node in member.findall("nd")]}
            for member in element.findall("member")
        ]
    return table


def _from_tables(tables: Iterable[Table]) -> Iterator[Element]:
    try:
        for table in tables:
            if (kind := table["type"]) not in _KINDS:
                # Overpass also gives areas and counts, which have no shape of their own.
                if table.keys() & {"lat", "nodes", "members"}:
                    raise ValueError(f"an element has the unknown type {kind!r}")
                continue
            number = int(table.get("id", 0))
            ways = (each for each in table.get("members", ()) if each["type"] == "way")
            yield Element(
                kind[0],
                number,
                {key: str(value) for key, value in table.get("tags", {}).items()},
                [_corner(table, number)] if kind == "node" else _corners(table),
                [(int(way["ref"]), _corners(way)) for way in ways],
                table.get("action") == "delete" or table.get("visible") in ("false", False),
            )
    except KeyError as error:
        raise not_whole(f"an element has no {error}") from None
    except (ElementTree.ParseError, ValueError, TypeError, AttributeError, OverflowError) as error:
        raise not_whole(error) from None


def _corners(way: Table) -> list[Corner]:
    """A way's corners. Overpass gives nodes' ids, places or both, and no place outside its box."""
    points = [point or {} for point in way.get("geometry", ())]
    ids = way.get("nodes") or [point.get("ref") for point in points]
    return [_corner(point, node) for point, node in zip(points or [{}] * len(ids), ids, strict=True)]


def _corner(point: Table, node: Any) -> Corner:
    place = (
        _place(node, float(point["lon"]), float(point["lat"])) if "lon" in point and "lat" in point else None
    )
    return place if node is None else int(node), place


def _place(node: object, longitude: float, latitude: float) -> Place:
    if not (abs(longitude) <= 180 and abs(latitude) <= 90):
        what = "a way" if node is None else f"node {node}"
        raise TeemError(f"{what} has coordinates that can't be longitude and latitude; mend it")
    return round(longitude * _STEPS_A_DEGREE) / _STEPS_A_DEGREE, round(
        latitude * _STEPS_A_DEGREE
    ) / _STEPS_A_DEGREE


def _check_remark(remark: object) -> None:
    """Refuse the file of a query that ran out of time or memory, which is well-formed but incomplete."""
    if "runtime error" in str(remark):
        raise not_whole(f"Overpass says: {' '.join(str(remark).split())}")
