"""The point that a behavior keeps to: a fixed one, something that moves, or each animal's home."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
import pydantic

from teem.behaviors.base import Context
from teem.behaviors.stay_home import HOME
from teem.engine.compile.compiler import inline
from teem.engine.vectors import ZERO, Vec, get, offset
from teem.locomotion.animals import Animals, has_sat
from teem.settings import Point, setting


def _as_place(place: Any) -> Any:
    place = getattr(place, "name", place)
    return place.tolist() if isinstance(place, np.ndarray) else place


Place = Annotated[Point | str, pydantic.BeforeValidator(_as_place)]
"""A point, or the name of something that is somewhere."""


def place_setting(default: str) -> Any:
    about = f'A point, "observer", or the name of a marker, threat or solid. By default, {default}.'
    return setting(None, about, unit="m", scales=False)


class Anchor(NamedTuple):
    place: np.ndarray
    """x is NaN for each animal's own, and z for any height."""
    homes: np.ndarray
    period: Vec


def anchor_of(
    context: Context, owner: str, wanted: Callable[[], Place | None]
) -> tuple[Anchor, Callable[[], None]]:
    """And the call that brings it up to date. A name that has gone leaves each to its home."""
    # Far animals read the same array.
    anchor = Anchor(
        context.scratch.setdefault(owner, np.full(3, np.nan)),
        context.table.flat(HOME) if HOME in context.table else np.empty(0),
        context.space.box.period,
    )

    def refresh() -> None:
        place = wanted()
        place = context.locate(place) if isinstance(place, str) else place
        anchor.place[:] = (*(place or ())[: 2 if context.space.is_flat else 3], np.nan, np.nan, np.nan)[:3]

    refresh()
    return anchor, refresh


@inline
def way_to_anchor(animals: Animals, row: int, anchor: Anchor) -> Vec:
    place = get(anchor.place, 0)
    if np.isnan(place.x):
        own = get(animals.seat, row) if has_sat(animals, row) else get(anchor.homes, row)
        place = Vec(own.x, own.y, place.z)
    way = offset(get(animals.position, row), place, anchor.period)
    return Vec(way.x, way.y, ZERO if np.isnan(way.z) else way.z)
