"""Removing perches one by one, whoever made them."""

from typing import Any

import numpy as np
import pydantic

from teem.errors import TeemError, unknown
from teem.habitat.perches import PerchTable
from teem.settings import Point, SettingError, Settings, setting


class PerchFilter(Settings):
    at: Point | None = None
    radius: float | None = setting(None, ge=0)
    kinds: tuple[str, ...] | None = None

    @pydantic.field_validator("kinds", mode="before")
    @classmethod
    def _one_or_more(cls, kinds: Any) -> Any:
        return [kinds] if isinstance(kinds, str) else kinds


def remove_perches(perches: PerchTable, ids: Any, wanted: PerchFilter) -> int:
    at, radius, kinds = wanted.at, wanted.radius, wanted.kinds
    if (at is None) != (radius is None):
        raise TeemError("at and radius go together; give both, or neither")
    if ids is None and at is None and kinds is None:
        raise TeemError("say which perches to remove: by ids, by at and radius, or by kinds")
    is_chosen = np.ones(len(perches), bool) if ids is None else np.isin(perches.listed_ids, _checked(ids))
    if at is not None and radius is not None:
        is_chosen &= np.linalg.norm(perches.positions[:, : len(at)] - at, axis=1) <= radius
    if kinds is not None:
        for kind in set(kinds) - set(perches.kinds_in_use):
            raise SettingError(unknown("kind of perch", kind, perches.kinds_in_use), ("kinds",))
        is_chosen &= np.isin(perches.listed_kinds, kinds)
    return perches.remove_each(perches.listed_ids[is_chosen])


def _checked(ids: Any) -> np.ndarray:
    try:
        listed = np.asarray(list(ids) if isinstance(ids, set | frozenset) else ids)
        if listed.dtype.kind in "iu" or not listed.size:
            return listed
    except ValueError:
        pass
    raise SettingError("should be whole numbers, from habitat.perches.ids", ("ids",))
