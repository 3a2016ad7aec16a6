"""Removing perches one by one, whoever made them."""

from typing import Any

import numpy as np
import pydantic

from teem.engine.bvh import Bvh, Tree
from teem.errors import TeemError, unknown
from teem.habitat.footholds import LEAST_GAP_M
from teem.habitat.queries import nearest
from teem.settings import Point, SettingError, Settings, setting
from teem.simulation.core import Core


class Clearing(Settings):
    at: Point | None = None
    radius: float | None = setting(None, ge=0)
    kinds: tuple[str, ...] | None = None

    @pydantic.field_validator("kinds", mode="before")
    @classmethod
    def _one_or_more(cls, kinds: Any) -> Any:
        return [kinds] if isinstance(kinds, str) else kinds


def remove_perches(core: Core, ids: Any, clearing: Clearing) -> int:
    core.check_idle()
    at, radius, kinds = clearing.at, clearing.radius, clearing.kinds
    if (at is None) != (radius is None):
        raise TeemError("at and radius go together; give both, or neither")
    if ids is None and at is None and kinds is None:
        raise TeemError("say which perches to remove: by ids, by at and radius, or by kinds")
    perches = core.habitat.perches
    is_chosen = np.ones(len(perches), bool) if ids is None else np.isin(perches.ids, _checked(ids))
    if at is not None and radius is not None:
        is_chosen &= np.linalg.norm(perches.positions[:, : len(at)] - at, axis=1) <= radius
    if kinds is not None:
        for kind in set(kinds) - set(perches.kind_names):
            raise SettingError(unknown("kind of perch", kind, perches.kind_names), ("kinds",))
        is_chosen &= np.isin(perches.kinds, kinds)
    return perches.remove_each(perches.ids[is_chosen])


def make_way(core: Core, places: np.ndarray, box: np.ndarray | None = None) -> None:
    """Remove the found perches beside the user's own `places`, or beside those of them in a box."""
    perches = core.habitat.perches
    places = places if box is None else places[_is_near(box, places)]
    if not (len(places) and perches.found):
        return
    ids, feet, own = perches.ids, perches.positions, Bvh()
    rows = np.flatnonzero(_is_near(np.array([places.min(axis=0), places.max(axis=0)]), feet))
    firsts = np.array(sorted([*perches.found, *perches.first_ids()]))
    rows = rows[np.isin(firsts[np.searchsorted(firsts, ids[rows], side="right") - 1], list(perches.found))]
    if len(rows):
        own.put(0, Tree(places[:, None].repeat(3, axis=1), np.zeros(len(places)), np.zeros(len(places))))
        perches.remove_each(ids[rows[np.isfinite(nearest(own.current(), feet[rows], LEAST_GAP_M).distance)]])


def _is_near(box: np.ndarray, points: np.ndarray) -> np.ndarray:
    return ((points > box[0] - LEAST_GAP_M) & (points < box[1] + LEAST_GAP_M)).all(axis=1)


def _checked(ids: Any) -> np.ndarray:
    try:
        listed = np.asarray(list(ids) if isinstance(ids, set | frozenset) else ids)
        if listed.dtype.kind in "iu" or not listed.size:
            return listed
    except ValueError:
        pass
    raise SettingError("should be whole numbers, from habitat.perches.ids", ("ids",))
