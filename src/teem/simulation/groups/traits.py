"""What sets each animal apart for life.

It all follows from the seed and the animal's id, so none is saved.
"""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import node_of, viewed
from teem.engine.native.kinds import F64s, Key
from teem.engine.native.marks import inline, native
from teem.engine.random import Seed, random_share
from teem.engine.runtime.documents import F64S, Node
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.table import Table
from teem.engine.vectors import Vec, get, highest, lowest
from teem.simulation.groups.cohorts import CohortData
from teem.simulation.groups.profiles import Profile


class KindTraits(NamedTuple):
    limit: float
    """An animal is of the first kind whose limit is above its random number from -1 to 1."""
    cohort: int
    size_spread: float
    pace_spread: float
    size: float
    """Against the group's usual body."""
    stature: float
    """Against its own species' usual body."""
    sitting_radius: float
    pace: float
    tempo: float
    drawn_size: float
    """What an animal's `size` is multiplied by, to give the size at which its own body is drawn."""
    palette: F64s
    palette_limits: F64s
    grays: F64s
    color_spread: float


class OwnTraits(NamedTuple):
    """One animal's. Each is also a column."""

    cohort: int
    size: float
    stature: float
    sitting_radius: float
    pace: float
    tempo: float


class Traits(Struct):
    kinds: List[KindTraits]
    keys: tuple[Key, Key, Key, Key, Key]

    @native
    def __init__(self, heap: Heap, kinds: Node, lead: Profile, cohorts: List[CohortData], seed: Seed) -> None:
        self.keys = (
            seed.stream("kind"),
            seed.stream("size"),
            seed.stream("pace"),
            seed.stream("palette"),
            seed.stream("color"),
        )
        group = viewed(Profile, node_of(lead), 1.0)
        for kind in kinds:
            cohort = kind["cohort"].whole()
            own, size = viewed(Profile, node_of(cohorts[cohort].profile), 1.0), kind.get("size", 1.0)
            stature = size * group.body.radius / own.body.radius
            self.kinds.append(
                KindTraits(
                    limit=kind.get("limit", math.inf),
                    cohort=cohort,
                    size_spread=own.body.size_spread,
                    pace_spread=own.flight.pace_spread,
                    size=size * own.scale / group.scale,
                    stature=stature,
                    sitting_radius=stature * own.body.sitting_radius * own.scale,
                    pace=kind.get("pace", 1.0) * group.flight.speed / own.flight.speed,
                    tempo=kind.get("tempo", 1.0) * (group.flight.beat or 1.0) / (own.flight.beat or 1.0),
                    drawn_size=group.scale / size,
                    palette=kind["palette"].array(F64S, np.float64),
                    palette_limits=kind["palette_limits"].array(F64S, np.float64),
                    grays=kind["grays"].array(F64S, np.float64),
                    color_spread=kind.get("color_spread", 0.0),
                )
            )

    def kind_of(self, identity: int) -> int:
        kind = 0
        if len(self.kinds) > 1:
            chance = variation(self.keys[0], identity)
            while kind + 1 < len(self.kinds) and self.kinds[kind].limit <= chance:
                kind += 1
        return kind

    @native
    def of(self, identity: int) -> OwnTraits:
        kind = self.kinds[self.kind_of(identity)]
        size, pace = (
            1 + kind.size_spread * variation(self.keys[1], identity),
            1 + kind.pace_spread * variation(self.keys[2], identity),
        )
        # Larger animals beat more slowly, which also keeps neighbors out of step.
        tempo = pace / math.sqrt(size) * kind.tempo
        return OwnTraits(
            kind.cohort,
            size * kind.size,
            size * kind.stature,
            size * kind.sitting_radius,
            pace * kind.pace,
            tempo,
        )

    @native
    def write(self, table: Table, start: int, stop: int) -> None:
        """Fill in the columns of some rows."""
        ids, cohorts, sizes, paces, tempos = (
            table.read("id"),
            table.edit("cohort"),
            table.edit("size"),
            table.edit("pace"),
            table.edit("tempo"),
        )
        statures, radii = table.edit("stature"), table.edit("sitting_radius")
        for row in range(start, stop):
            own = self.of(ids[row])
            cohorts[row], sizes[row], paces[row], tempos[row] = own.cohort, own.size, own.pace, own.tempo
            if len(statures):
                statures[row], radii[row] = own.stature, own.sitting_radius

    def color_of(self, kind: KindTraits, identity: int) -> Vec:
        """Its main color in sRGB."""
        share = (
            (variation(self.keys[3], identity) + 1) / 2 if len(kind.grays) + len(kind.palette_limits) else 0.0
        )
        if len(kind.grays):
            return Vec(1.0, 1.0, 1.0) * (kind.grays[0] + (kind.grays[1] - kind.grays[0]) * share)
        choice = 0
        while choice < len(kind.palette_limits) and kind.palette_limits[choice] <= share:
            choice += 1
        color = get(kind.palette, choice) * (1 + kind.color_spread * variation(self.keys[4], identity))
        return lowest(highest(color, Vec(0.0, 0.0, 0.0)), Vec(1.0, 1.0, 1.0))


@inline
def variation(key: Key, identity: int) -> float:
    """A number from -1 to 1."""
    return 2 * random_share(key, identity, 0, 0) - 1
