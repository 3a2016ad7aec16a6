"""Turning a recording into teem's axes and meters, and keeping only some of it."""

import re
from typing import Annotated, Any, Self

import numpy as np
import pydantic

from teem.errors import TeemError, unknown
from teem.readers.tracking.columns import ROLES
from teem.readers.tracking.sightings import Reading, Tracks
from teem.settings import Coordinate, Settings, setting

_AXES = r"([+-]?)([xyz])"


def _listed(given: Any) -> Any:
    """A list, from one that has commas between its items too."""
    return [each.strip() for each in given.strip("[]() ").split(",")] if isinstance(given, str) else given


def _texts(given: Any) -> Any:
    given = _listed(given)
    return given if given is None else [*map(str, given if np.iterable(given) else [given])]


def _flattened(given: Any) -> Any:
    return given if given is None else np.ravel(np.array(_listed(given), object)).tolist()


class TrackOptions(Settings):
    """How to read tracks. The docstring of `measure` explains them."""

    fps: float | None = setting(None, gt=0, le=1e9)
    columns: dict[str, str] | None = None
    body_part: str | None = None
    likelihood: float | None = setting(None, ge=0, le=1)
    axes: Annotated[tuple[str, ...] | None, pydantic.BeforeValidator(_texts)] = None
    unit: float | None = setting(None, gt=0, le=1e9)
    ids: Annotated[tuple[str, ...] | None, pydantic.BeforeValidator(_texts)] = None
    region: Annotated[tuple[Coordinate, ...] | None, pydantic.BeforeValidator(_flattened)] = None
    start: float | None = setting(None, ge=0, le=1e15)

    @pydantic.model_validator(mode="after")
    def _make_sense(self) -> Self:
        for role in self.columns or ():
            if role not in ROLES:
                raise ValueError(f"columns: {unknown('role', role, ROLES, lists=True)}")
        found = [re.fullmatch(_AXES, each.lower()) for each in self.axes or "xyz"]
        if len(found) not in (2, 3) or len({each[2] for each in found if each}) < len(found):
            raise ValueError(
                "axes: should name the file's axes that point east, north and up, such as x,-z,y"
            )
        low, high = np.array_split(self.region or (0, 0, 1, 1), 2)
        if len(self.region or "four") not in (4, 6) or (low >= high).any():
            raise ValueError("region: should be a low corner and then a high one, such as 0,0,0,2,2,1")
        return self

    @property
    def reading(self) -> Reading:
        return Reading(self.fps, self.columns, self.body_part, self.likelihood)


def selected(tracks: Tracks, options: TrackOptions, name: str) -> Tracks:
    """The region is in the new axes and unit. `start` is left to the caller, who needs the frames before."""
    if options.axes or options.unit:
        turn = np.zeros((3, 3))
        for new, old in enumerate(options.axes or "xyz"):
            turn["xyz".index(old[-1].lower()), new] = (-1 if old[0] == "-" else 1) * (options.unit or 1)
        tracks = tracks._replace(
            positions=tracks.positions @ turn,
            velocities=None if tracks.velocities is None else tracks.velocities @ turn,
            wrap=tuple(np.array(tracks.wrap) @ np.abs(turn)),
        )
    if options.ids is not None:
        tracks = tracks.rows(np.isin(tracks.ids, _numbers(tracks, options.ids, name)))
    if options.region:
        low, high = np.split(np.array(options.region), 2)
        places = tracks.positions[:, : len(low)]
        is_inside = np.asarray(((low <= places) & (places <= high)).all(axis=1))
        if not is_inside.any():
            extent = " to ".join(
                str(each.round(3).tolist()) for each in (places.min(axis=0), places.max(axis=0))
            )
            raise TeemError(f"{name}: region: nobody is in it; the tracks reach from {extent}")
        tracks = tracks.rows(is_inside)
    return tracks


def _numbers(tracks: Tracks, wanted: tuple[str, ...], name: str) -> list[int]:
    present = np.unique(tracks.ids).tolist()
    # A table of numbers often spells the id 2 as 2.0.
    known = {
        re.sub(r"^(\d+)\.0*$", r"\1", tracks.id_names[each]) if tracks.id_names else str(each): each
        for each in present
    }
    for each in wanted:
        if each not in known:
            raise TeemError(f"{name}: ids: there is no {each!r}; it has {', '.join(known):.300}")
    return [known[each] for each in wanted]
