"""A group's private side: its species, its table, and how the table is kept."""

from collections.abc import Mapping

import numpy as np

from teem.behaviors.avoid_bounds import AvoidBounds
from teem.behaviors.base import Behavior
from teem.engine.intrinsics import LANES
from teem.engine.neighbors import UNSEARCHED
from teem.engine.ordering import spatial_order
from teem.engine.random import stream, uniform
from teem.engine.table import NO_ROW, Column, Table
from teem.errors import TeemError
from teem.locomotion.animals import COLUMNS
from teem.simulation.species import Species

NEIGHBOR_COLUMNS = ("neighbors", "neighbor_count")
MOST_NEIGHBOR_SLOTS = 500_000_000

# Neighbors drift apart in storage, and the search slows, unless the rows are put in order this often.
_SORT_INTERVAL_S = 1.0
_SHARE_UNSORTED = 1 / 32


class Herd:
    def __init__(self, name: str, species: Species, seed: int) -> None:
        self.name = name
        self.table = Table()
        self.past_contacts = 0
        """Of animals that are gone."""
        self._seed = seed
        self._unsorted_rows = 0
        self._sorted_at_s = 0.0
        self.species = species
        self.retune(species)

    def retune(self, species: Species) -> None:
        check_room(species, len(self.table))
        before, self.species = self.species, species
        self.scaled = species.scaled(species.scale)
        self.behaviors: Mapping[str, Behavior] = {AvoidBounds.name: AvoidBounds()} | dict(
            self.scaled.behaviors
        )
        neighbors = (
            Column("neighbors", np.int32, (species.neighbors.width,), NO_ROW, holds_rows=True),
            Column("neighbor_count", np.int32, fill=UNSEARCHED),
        )
        own = (column for behavior in self.behaviors.values() for column in behavior.columns)
        self.table.declare((*COLUMNS, *neighbors, *own))
        if (species.neighbors, species.scale) != (before.neighbors, before.scale):
            self.table.reset("neighbor_count")
        for name, behavior in species.behaviors.items():
            if name in before.behaviors and behavior.forgets(before.behaviors[name]):
                for column in behavior.columns:
                    self.table.reset(column.name)
        if (species.body, species.flight.pace_spread) != (before.body, before.flight.pace_spread):
            for name, values in self.traits(self.table["id"]).items():
                self.table[name][:] = values

    def traits(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "size": 1 + self.species.body.size_spread * self.variation("size", ids),
            "pace": 1 + self.species.flight.pace_spread * self.variation("pace", ids),
        }

    def variation(self, purpose: str, ids: np.ndarray) -> np.ndarray:
        """A number from -1 to 1 that stays with each animal for life."""
        return 2 * uniform(stream(self._seed, purpose), ids)[:, 0] - 1

    def append(self, columns: Mapping[str, np.ndarray]) -> None:
        self.table.append(columns)
        self._unsorted_rows += len(columns["id"])

    def drop(self, rows: np.ndarray) -> None:
        table = self.table
        self.past_contacts += int(table["contacts"][rows].sum())
        stays = np.ones(len(table), bool)
        stays[rows] = False
        table.keep(np.flatnonzero(stays))
        counts = table["neighbor_count"]
        counts[(table["neighbors"] != NO_ROW).sum(axis=1) != counts] = UNSEARCHED

    def keep_in_order(self, time: float, threads: int) -> None:
        """Only speed depends on this: no result does."""
        count = len(self.table)
        is_due = time - self._sorted_at_s >= _SORT_INTERVAL_S or self._unsorted_rows > count * _SHARE_UNSORTED
        if is_due and count > LANES:
            self.table.keep(spatial_order(self.table["position"], threads))
            self._unsorted_rows, self._sorted_at_s = 0, time


def check_room(species: Species, count: int) -> None:
    if count * species.neighbors.width > MOST_NEIGHBOR_SLOTS:
        raise TeemError(
            f"{count:,} animals with {species.neighbors.width} neighbors each exceed the limit of "
            f"{MOST_NEIGHBOR_SLOTS:,} in all; lower neighbors.count or neighbors.most"
        )
