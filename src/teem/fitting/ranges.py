"""The settings that a fit searches, and their ranges."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from teem.batch.values import Between, checked_values
from teem.errors import TeemError, unknown
from teem.fitting.arena import rounded
from teem.fitting.recording import Recording
from teem.scene.tables import within
from teem.settings import Settings
from teem.species.moving import locomotion_of
from teem.species.species import Species

# Of these, a fit takes those that the species uses.
_USUAL = (
    *("behaviors.wander.turn", "behaviors.wander.surge", "behaviors.wander.period"),
    *("behaviors.alignment.weight", "behaviors.cohesion.weight", "behaviors.separation.radius"),
    *("behaviors.stay_home.radius", "behaviors.circle.weight", "behaviors.circle.radius"),
    *("hover.response", "particle.noise", "flutter.turn", "flutter.surge", "flutter.whim"),
    *("routine.radius", "routine.whim", "routine.steadiness", "routine.apart", "routine.curl"),
    *("routine.pause", "routine.move", "routine.turn", "routine.rest"),
)
_UPRIGHT = ("behaviors.wander.rise", "flutter.rise", "routine.tall", "routine.rise")
_ENCLOSED = ("behaviors.avoid_bounds.look_ahead",)
# A setting is searched from its start divided by this, to its start times this.
_WIDTH, _SPEED_WIDTH = 6.0, 2.0
_SHARES = {"steadiness": (0.0, 1.0), "curl": (0.0, 70.0), "apart": (0.0, 2.0), "pace_spread": (0.0, 0.4)}
# A species doesn't cruise at more than this many times its own speed, or less than this part of it.
_MOST_SPEED_RATIO = 5.0


class Range(NamedTuple):
    """The search runs from 0, for `low`, to 1, for `high`."""

    name: str
    low: float
    high: float
    start: float
    is_log: bool

    def value_at(self, share: float) -> float:
        value = (
            self.low * (self.high / self.low) ** share
            if self.is_log
            else self.low + (self.high - self.low) * share
        )
        return min(max(rounded(value, 4), self.low), self.high)

    def share_of(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        return (
            math.log(value / self.low) / math.log(self.high / self.low)
            if self.is_log
            else (value - self.low) / (self.high - self.low)
        )

    def change_at(self, share: float) -> float:
        """By what share of itself the value changes, for a step of 1 in the search."""
        return (
            math.log(self.high / self.low)
            if self.is_log
            else (self.high - self.low) / max(abs(self.value_at(share)), 1e-9)
        )


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Tables within tables, from keys that have dots."""
    tables: dict[str, Any] = {}
    for name, value in values.items():
        *outer, last = name.split(".")
        table = tables
        for key in outer:
            table = table.setdefault(key, {})
        table[last] = value
    return tables


def dotted(tables: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tables.items():
        flat |= dotted(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def speed_table(species: Species) -> tuple[str, float]:
    """The name of the table that has its `speed`, and the m/s in one of that table's units."""
    way = locomotion_of(species)
    return way.name if "speed" in type(way).model_fields else "flight", way.meters_per_unit(
        species.body.length
    ) * species.scale


def groundwork(species: Species, recording: Recording, given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that make room for the recording's speeds and spacing, and aren't searched."""
    settings, spacing = {}, recording.fitted["nearest_neighbor"].percentiles([50])[0]
    table, unit = speed_table(species)
    limits, (slow, usual, fast) = getattr(species, table), recording.fitted["speed"].percentiles((1, 50, 99))
    moving = max(usual, fast / 3)  # Those that pause have a median of 0.
    if not 1 / _MOST_SPEED_RATIO < moving / (limits.speed * unit) < _MOST_SPEED_RATIO:
        raise TeemError(
            f"a {species.name} can't move that way: it cruises at {limits.speed * unit:.3g} m/s, and "
            f"the animals in {recording.name} at {moving:.3g}. If the tracks aren't in meters, give their "
            "unit (--unit). Otherwise start from another species, or set its scale (--set scale=2)"
        )
    if spacing < 0.75 * species.body.length * species.scale and "scale" not in given:
        settings["scale"] = rounded(spacing / species.body.length, 2)
        unit *= settings["scale"] / species.scale
    settings[f"{table}.speed"] = speed = given.get(f"{table}.speed", rounded(moving / unit))
    settings[f"{table}.max_speed"] = rounded(max(limits.max_speed, 1.1 * _SPEED_WIDTH * speed, fast / unit))
    if hasattr(limits, "min_speed"):
        settings[f"{table}.min_speed"] = rounded(
            min(limits.min_speed, 0.9 * speed / _SPEED_WIDTH, slow / unit)
        )
    return {name: value for name, value in settings.items() if name not in given}


def with_room_for(ranges: list[Range], settings: dict[str, Any]) -> dict[str, Any]:
    """The settings, with speed limits that hold a range of the user's own."""
    wider = {}
    for each in ranges:
        table, _, key = each.name.rpartition(".")
        for limit, pick, end in (("min_speed", min, each.low), ("max_speed", max, each.high)):
            if key == "speed" and (name := f"{table}.{limit}") in settings:
                wider[name] = pick(settings[name], end)
    return settings | wider


def ranges_for(
    species: Species, vary: Any, given: Mapping[str, Any], *, is_flat: bool, is_enclosed: bool
) -> list[Range]:
    """The user's, or else the usual ones less those that the user has set."""
    if vary:
        if not isinstance(vary, Mapping | list | tuple):
            raise TeemError(
                'vary: should be a list of settings, or their ranges such as {"flight.speed": "4..9"}'
            )
        ranges = []
        for name, values in vary.items() if isinstance(vary, Mapping) else ((each, None) for each in vary):
            with within(f"vary {name}"):
                ranges.append(_range(species, name, values))
        return ranges
    table = speed_table(species)[0]
    # A way of moving that has a `response` hardly uses `speed_time`.
    names = (
        f"{table}.speed",
        f"{table}.pace_spread",
        *[f"{table}.speed_time"] * (not hasattr(locomotion_of(species), "response")),
        *_USUAL,
        *_UPRIGHT * (not is_flat),
        *_ENCLOSED * is_enclosed,
    )
    return [_range(species, name, None) for name in names if name not in given and _is_used(species, name)]


def _table_of(species: Species, name: str) -> Any:
    table: Any = species
    for key in name.split(".")[:-1]:
        table = (
            species._all_behaviors
            if key == "behaviors"
            else table.get(key)
            if isinstance(table, Mapping)
            else getattr(table, key, None)
        )
    return table


def _is_used(species: Species, name: str) -> bool:
    table, key = _table_of(species, name), name.split(".")[-1]
    value = getattr(table, key, None)
    return isinstance(value, float) and (value > 0 or key in _SHARES) and getattr(table, "weight", 1) > 0


def _range(species: Species, name: str, values: Any) -> Range:
    table, key = _table_of(species, name), name.split(".")[-1]
    if not isinstance(table, Settings):
        raise TeemError(f"a {species.name} has no such table; name a setting such as behaviors.wander.turn")
    fields = type(table).model_fields
    if not isinstance(start := getattr(table, key, None), float):
        raise TeemError(
            unknown("number", key, [each for each in fields if isinstance(getattr(table, each), float)])
        )
    if values not in (None, ""):
        between = (
            Between(*values) if isinstance(values, tuple) and len(values) == 2 else checked_values(values)
        )
        if not isinstance(between, Between) or not float(between.low) < float(between.high):
            raise TeemError("should be a range such as 4..9")
        low, high = float(between.low), float(between.high)
        return Range(name, low, high, float(np.clip(start, low, high)), low > 0)
    if key in _SHARES:
        return Range(name, *_SHARES[key], start, False)
    if not start > 0:
        raise TeemError("is 0, which suggests no range; give one, such as 0..10")
    limits = {
        bound: getattr(each, bound)
        for each in fields[key].metadata
        for bound in ("ge", "le")
        if hasattr(each, bound)
    }
    width = _SPEED_WIDTH if key == "speed" else _WIDTH
    return Range(
        name,
        max(rounded(start / width), limits.get("ge", 0)),
        min(rounded(start * width), limits.get("le", math.inf)),
        start,
        True,
    )
