"""What the solid layers of a Tiled map cover, in its pixels."""

import itertools
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely import affinity

from teem.errors import TeemError, TeemWarning
from teem.readers.cells import boxes, cell_runs, check_run_count
from teem.readers.tiled.document import Table, is_set, numbers
from teem.readers.tiled.layers import MOST_DEPTH, TILE_NUMBER, Layer, TiledMap

_SOLID_WORDS = ("solid", "collision", "collider", "wall", "obstacle", "platform")
_FARTHEST_PIXELS = 1e12
_HALF_LINE_PIXELS = 0.5
_SIDES_IN_A_QUARTER = 8


def solid_layers(tiled: TiledMap, names: Sequence[str] | None) -> list[Layer]:
    """A group's name stands for all that is in it, and "group/layer" tells namesakes apart."""
    known = dict.fromkeys(name for layer in tiled.layers for name in layer.names)
    listed = f"its layers are {', '.join(map(repr, known))}" if known else "it has no layers"
    if names is None:
        names = [name for name in known if len(known) == 1 or any(map(name.lower().count, _SOLID_WORDS))]
        if not names:
            raise TeemError(f"say which layers are solid with solid = […]; {listed}")
    callings = [_callings(layer) for layer in tiled.layers]
    every, wanted = set().union(*callings), set(names)
    for name in names:
        if name not in every:
            raise TeemError(f"solid: unknown layer {name!r}; {listed}")
    return [layer for layer, own in zip(tiled.layers, callings, strict=True) if own & wanted]


def _callings(layer: Layer) -> set[str]:
    steps = "/".join(layer.names).split("/", MOST_DEPTH)
    return {*layer.names, *itertools.accumulate(steps, lambda path, step: f"{path}/{step}")}


def areas_of(tiled: TiledMap, layers: Sequence[Layer]) -> list[Any]:
    """Shapely's polygons, which may overlap."""
    areas: list[Any] = []
    for layer in layers:
        _add_areas(areas, tiled, layer)
    return areas


def _add_areas(areas: list[Any], tiled: TiledMap, layer: Layer) -> None:
    check_run_count(len(areas) + len(layer.objects))
    for column, row, tiles in layer.chunks:
        runs = (cell_runs(tiles & TILE_NUMBER != 0) + np.array([column, row])) * tiled.cell + layer.offset
        check_run_count(len(areas) + len(runs))
        _check_range(runs, "a tile's place")
        areas += boxes(runs)
    for name in sorted({each["missing"] for each in layer.objects if "missing" in each}):
        warnings.warn(
            f"the template {name!r} is missing, so its objects may have the wrong shape or none; "
            "put it beside the map",
            TeemWarning,
            stacklevel=2,
        )
    for thing in layer.objects:
        x, y, degrees = numbers(thing, "x", "y", "rotation")
        _check_range(
            [x, y, degrees, *layer.offset, *numbers(thing, "width", "height")], "an object's place or size"
        )
        if (area := _area(tiled, thing)) is not None:
            turned = affinity.rotate(area, degrees, origin=(0, 0))
            areas.append(
                shapely.make_valid(affinity.translate(turned, x + layer.offset[0], y + layer.offset[1]))
            )


def _check_range(pixels: Any, what: str) -> None:
    """GEOS never finishes with an outline whose arithmetic overflows."""
    if not (np.abs(pixels) <= _FARTHEST_PIXELS).all():
        raise ValueError(f"{what} is not a number, or is far too large")


def rectangle_of(tiled: TiledMap, thing: Table) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, from the object's own place. A tile usually stands on that place."""
    width, height = numbers(thing, "width", "height")
    if "gid" not in thing:
        return 0, 0, width, height
    width, height = width or tiled.cell[0], height or tiled.cell[1]
    alignment = tiled.tileset_of(int(thing["gid"])).get("objectalignment", "unspecified")
    alignment = "bottomleft" if alignment == "unspecified" else alignment
    left = -width * (0 if "left" in alignment else 1 if "right" in alignment else 0.5)
    top = -height * (0 if "top" in alignment else 1 if "bottom" in alignment else 0.5)
    return left, top, left + width, top + height


def _area(tiled: TiledMap, thing: Table) -> Any:
    if "polygon" in thing or "polyline" in thing:
        points = [numbers(point, "x", "y") for point in thing.get("polygon") or thing.get("polyline", ())]
        _check_range(points, "a corner of an object")
        if "polygon" in thing and len(points) > 2:
            inside = shapely.make_valid(shapely.Polygon(points), method="structure", keep_collapsed=False)
            if inside.area:
                return inside
        return _wall(points) if len(points) > 1 else None
    left, top, right, bottom = rectangle_of(tiled, thing)
    width, height = right - left, bottom - top
    if "text" in thing or is_set(thing, "point") or not (width or height):
        return None
    if not (width and height):
        return _wall([[left, top], [right, bottom]])
    if is_set(thing, "ellipse"):
        # Its sides touch the true ellipse from outside.
        circle = shapely.Point(1, 1).buffer(1 / np.cos(np.pi / 4 / _SIDES_IN_A_QUARTER), _SIDES_IN_A_QUARTER)
        return affinity.scale(circle, width / 2, height / 2, origin=(0, 0))
    if is_set(thing, "capsule"):
        radius = min(width, height) / 2
        axis = shapely.LineString([(radius, radius), (width - radius, height - radius)])
        return axis.buffer(radius, _SIDES_IN_A_QUARTER)
    return shapely.box(left, top, right, bottom)


def _wall(points: list[list[float]]) -> Any:
    return shapely.LineString(points).buffer(_HALF_LINE_PIXELS, cap_style="square", join_style="mitre")
