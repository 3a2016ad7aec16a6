"""The point that a behavior keeps to: a fixed one, something that moves, or each animal's home."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
import pydantic

from teem.behaviors.resources import ActiveMode, Locate, Scratch
from teem.behaviors.stay_home import HOME
from teem.engine.compile.compiler import inline
from teem.engine.runtime.schedule import Call, Stage
from teem.engine.runtime.table import Table
from teem.engine.vectors import ZERO, Vec, get, offset
from teem.habitat.space import Space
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
    """A point. An x of NaN stands for each animal's own seat or home, and a z of NaN for any height."""
    homes: np.ndarray
    period: Vec


@dataclass(frozen=True)
class Anchors:
    """Makes a behavior's anchor."""

    table: Table
    space: Space
    locate: Locate
    scratch: Scratch

    def at(
        self, owner: str, place: Place | None, mode: ActiveMode | None = None
    ) -> tuple[Anchor, list[Call]]:
        """The anchor, and the call that keeps it current if it can move. A `mode`'s own point comes first."""
        anchor = Anchor(
            self.scratch.setdefault(owner, np.full(3, np.nan)),
            self.table.flat(HOME) if HOME in self.table else np.empty(0),
            self.space.box.period,
        )
        arguments = anchor, place, mode, self.locate, 2 if self.space.is_flat else 3
        _follow(*arguments)
        can_move = mode is not None or isinstance(place, str)
        return anchor, [Call(_follow, *arguments, stage=Stage.SENSE)] if can_move else []


def _follow(anchor: Anchor, place: Place | None, mode: ActiveMode | None, locate: Locate, axes: int) -> None:
    """A name that has gone leaves each animal to its home."""
    place = place if mode is None else mode.around or place
    point = locate(place) if isinstance(place, str) else place
    anchor.place[:] = (*(point or ())[:axes], np.nan, np.nan, np.nan)[:3]


@inline
def way_to_anchor(animals: Animals, row: int, anchor: Anchor) -> Vec:
    place = get(anchor.place, 0)
    if np.isnan(place.x):
        own = get(animals.seat, row) if has_sat(animals, row) else get(anchor.homes, row)
        place = Vec(own.x, own.y, place.z)
    way = offset(get(animals.position, row), place, anchor.period)
    return Vec(way.x, way.y, ZERO if np.isnan(way.z) else way.z)
