"""Where new animals start, and how they are moving."""

import math
from typing import Any

import numpy as np

from teem.behaviors.height_band import HeightBand, fitted_band
from teem.behaviors.separation import Separation
from teem.engine.random import stream, uniform
from teem.habitat.space import Space, wrap_points
from teem.habitat.terrain import Terrain
from teem.locomotion.animals import Posture
from teem.settings import MAX_COORDINATE_M, Point, SettingError, Settings, setting
from teem.simulation.herd import Herd

MOST_ANIMALS = 20_000_000

# A flock starts this much wider than it is tall, and heading one way to within this angle.
_FLATNESS = 4.0
_HEADING_SCATTER = math.radians(15)
_SPACING_PER_SEPARATION = 1.2
_SPACING_PER_RADIUS = 8.0
_MOST_TRIES = 64
_FASTEST_START = 1e5
_AROUND = np.array([[math.cos(turn), math.sin(turn)] for turn in np.arange(8) * math.tau / 8])


class Placement(Settings):
    """How many animals start, and where."""

    count: int | None = setting(None, "How many.", ge=0, le=MOST_ANIMALS)
    at: Point | None = setting(
        None, "x and y for a place on the map, or x, y and z. By default, the middle.", unit="m"
    )
    radius: float | None = setting(
        None, "They start within this. By default, room enough.", unit="m", ge=0, le=1e7
    )


class Newcomers:
    """The first state of animals about to be added. It raises before anything has changed."""

    def __init__(self, herd: Herd, space: Space, terrain: Terrain | None, seed: int, first_id: int) -> None:
        self._herd, self._space, self._terrain, self._seed, self._first_id = (
            herd,
            space,
            terrain,
            seed,
            first_id,
        )
        species = herd.scaled
        self._body_radius = species.radius * (1 + species.body.size_spread)
        self._low = np.array(space.box.low) + self._body_radius
        self._high = np.array(space.box.high) - self._body_radius
        if (self._low > self._high).any():
            raise SettingError(
                f"the bounds are narrower than a {species.name}; widen them, or lower its scale"
            )

    def columns(self, placement: Placement, positions: Any, velocities: Any) -> dict[str, np.ndarray]:
        count = placement.count
        if positions is not None:
            if placement.at is not None or placement.radius is not None:
                raise SettingError("give either positions, or at and radius, not both")
            positions = _rows(positions, "positions", count, MAX_COORDINATE_M)
            count = len(positions)
        if count is None:
            raise SettingError("is required", ("count",))
        ids = np.arange(self._first_id, self._first_id + count)
        places = (
            self._scattered(placement, ids) if positions is None else self._settled(positions, "positions")
        )
        traits = self._herd.traits(ids)
        angles = self._headings(ids)
        if velocities is None:
            motion = _level_directions(angles) * (self._herd.scaled.flight.speed * traits["pace"])[:, None]
        else:
            motion = self._in_three_columns(
                _rows(velocities, "velocities", count, _FASTEST_START), "velocities"
            )
            angles = np.where(motion[:, :2].any(axis=1), np.arctan2(motion[:, 1], motion[:, 0]), angles)
        posture = np.column_stack(
            Posture(
                heading_x=np.cos(angles),
                heading_y=np.sin(angles),
                pitch=motion[:, 2] / np.maximum(np.linalg.norm(motion, axis=1), 1e-9),
                bank=np.zeros(count),  # type: ignore[arg-type]
                phase=(self._herd.variation("phase", ids) + 1) * 0.4999,  # type: ignore[arg-type]
                effort=np.ones(count),  # type: ignore[arg-type]
            )
        ).astype(np.float32)
        state = {"position": places, "velocity": motion, "posture": posture, "last_posture": posture}
        return {"id": ids, "ground": self._ground(places), **state, **traits}

    def _headings(self, ids: np.ndarray) -> np.ndarray:
        common = uniform(stream(self._seed, "course"), np.array([self._first_id]))[0, 0] * math.tau
        return common + _HEADING_SCATTER * self._herd.variation("heading", ids)

    def _ground(self, places: np.ndarray) -> np.ndarray:
        if self._terrain is None:
            return np.full(len(places), self._space.ground.heights[0], np.float64)
        return self._terrain.height(places)

    def _band_heights(self, places: np.ndarray, spread: np.ndarray | float, radius: float) -> np.ndarray:
        """Heights about the middle of the species' band there, for a `spread` from -1 to 1."""
        if self._space.is_flat:
            return np.zeros(len(places))
        band = self._herd.behaviors.get(HeightBand.name) or HeightBand().scaled(self._herd.species.scale)
        assert isinstance(band, HeightBand)
        box = self._space.box
        wraps = np.isfinite(box.period.z)
        floor = np.maximum(self._ground(places), box.low.z) + (box.seam.z if wraps else 0)
        low, high = fitted_band(band.min, band.max, box.period.z if wraps else box.high.z - floor)
        return floor + (low + high) / 2 + spread * np.minimum(radius / _FLATNESS, (high - low) / 2)

    def _lowest_clear(self, places: np.ndarray) -> np.ndarray:
        """The height at which a body there is clear of the ground."""
        if self._terrain is None:
            return np.full(len(places), -np.inf)
        lowest = self._terrain.height(places) + self._body_radius
        near = np.flatnonzero(places[:, 2] < lowest + self._body_radius * self._terrain.max_slope)
        around = self._terrain.height(places[near, None, :2] + _AROUND * self._body_radius)
        lowest[near] = np.maximum(lowest[near], around.max(axis=1) + self._body_radius)
        return lowest

    def _middle(self) -> tuple[float, ...]:
        box = self._space.box
        return tuple(
            seam + period / 2 if np.isfinite(period) else (low + high) / 2 if np.isfinite(low) else 0.0
            for low, high, period, seam in list(zip(*box, strict=True))[:2]
        )

    def _roomy_radius(self, count: int, is_ball: bool) -> float:
        separation = self._herd.behaviors.get(Separation.name)
        spacing = _SPACING_PER_RADIUS * self._body_radius
        if isinstance(separation, Separation):
            spacing = _SPACING_PER_SEPARATION * separation.radius
        if self._space.is_flat:
            return spacing * math.sqrt(max(count - 1, 0) / math.pi)
        return spacing * (max(count - 1, 0) * (1 if is_ball else _FLATNESS) * 3 / (4 * math.pi)) ** (1 / 3)

    def _scattered(self, placement: Placement, ids: np.ndarray) -> np.ndarray:
        """Evenly within the radius, less what is under the ground or out of bounds."""
        at = placement.at or self._middle()
        is_ball = len(at) == 3 and not self._space.is_flat
        radius = self._roomy_radius(len(ids), is_ball) if placement.radius is None else placement.radius
        center = np.array([*at, 0.0][:3])
        reach = np.array([radius, radius, radius if is_ball else 0.0])
        first, last = np.maximum(center - reach, self._low), np.minimum(center + reach, self._high)
        places, waiting = np.empty((len(ids), 3)), np.arange(len(ids))
        for attempt in range(_MOST_TRIES):
            chance = uniform(stream(self._seed, "place"), ids[waiting], attempt, 3)
            tried = np.where(first <= last, first, center) + chance * np.maximum(last - first, 0)
            spread = (tried - center) / max(radius, 1e-300)
            if not is_ball:
                spread[:, 2] = 0 if self._space.is_flat else 2 * chance[:, 2] - 1
                tried[:, 2] = self._band_heights(tried, spread[:, 2], radius)
            wrap_points(self._space.box, tried)
            fits = (np.square(spread).sum(axis=1) <= 1) & (tried[:, 2] >= self._lowest_clear(tried))
            fits &= ((self._low <= tried) & (tried <= self._high)).all(axis=1)
            places[waiting[fits]] = tried[fits]
            waiting = waiting[~fits]
            if not len(waiting):
                return places
        places[waiting] = self._settled(np.array([at]), "at")
        return places

    def _in_three_columns(self, rows: np.ndarray, name: str) -> np.ndarray:
        if rows.shape[1] == 2:
            return np.column_stack([rows, np.zeros(len(rows))])
        if self._space.is_flat and rows[:, 2].any():
            raise SettingError("z should be 0 in a 2D world", (name,))
        return rows

    def _settled(self, given: np.ndarray, name: str) -> np.ndarray:
        """The user's own places, moved by about a body's radius at most, to be clear of ground and walls."""
        places = self._in_three_columns(given, name)
        wrap_points(self._space.box, places)
        if given.shape[1] == 2:
            places[:, 2] = self._band_heights(places, 0.0, 0.0)
        box = self._space.box
        outside = ((places < box.low) | (places > box.high)).any(axis=1)
        if outside.any():
            limits = " to ".join(_spelled(corner) for corner in (box.low, box.high))
            place = _spelled(given[outside][0])
            raise SettingError(
                f"{place} is outside the bounds, {limits}; move it in, or widen the bounds", (name,)
            )
        ground = self._ground(places)
        buried = (places[:, 2] < ground - self._body_radius) & (self._terrain is not None)
        if buried.any():
            raise SettingError(
                f"{_spelled(places[buried][0])} is under the ground, which is at z = {ground[buried][0]:.1f} there; "
                "raise it, or give only x and y to start at the species' own height",
                (name,),
            )
        places = np.clip(places, self._low, self._high)
        places[:, 2] = np.maximum(places[:, 2], self._lowest_clear(places))
        return places


def _level_directions(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(len(angles))])


def _spelled(point: Any) -> str:
    return f"({', '.join(f'{number:g}' for number in point)})"


def _rows(values: Any, name: str, count: int | None, largest: float) -> np.ndarray:
    """A new float64 array of two or three columns. One row stands for all."""
    try:
        rows = np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise SettingError("should be rows of two or three numbers", (name,)) from None
    rows = rows.reshape(0, 3) if rows.shape == (0,) else rows
    if rows.ndim not in (1, 2) or rows.shape[-1] not in (2, 3):
        raise SettingError(f"should have the shape (n, 3) or (n, 2), not {rows.shape}", (name,))
    if rows.ndim == 1:
        rows = np.tile(rows, (1 if count is None else count, 1))
    if count is not None and len(rows) != count:
        raise SettingError(f"has {len(rows)} rows for {count} animals; make them agree", (name,))
    wild = np.flatnonzero(~(np.abs(rows) <= largest).all(axis=1))
    if len(wild):
        fault = f"row {wild[0]} is {_spelled(rows[wild[0]])}; every number should be finite and within ±{largest:g}"
        raise SettingError(fault, (name,))
    return rows
