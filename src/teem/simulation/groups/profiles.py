"""A species as compiled code reads it: a `Profile` for each cohort, and facts of each kind."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from teem.behaviors.base import Behavior
from teem.behaviors.seek_destination import DESTINATION_COLUMNS
from teem.behaviors.unease import UNEASE_COLUMNS
from teem.engine.native.encoding import encoded
from teem.engine.native.intrinsics import viewed
from teem.engine.native.marks import built_in, inline, native
from teem.engine.runtime.documents import Node
from teem.engine.runtime.table import ID, Column
from teem.engine.spatial.point_tree import UNSEARCHED
from teem.locomotion.animals import COLUMNS
from teem.locomotion.base import Locomotion
from teem.locomotion.clips import SIDE_STRIDE
from teem.locomotion.collision.nearby import SOLID_COLUMNS
from teem.locomotion.drift import CARRIED
from teem.locomotion.flight import Flight
from teem.routines.base import Routine
from teem.settings import FACTS_KEY, KIND_KEY, USERS_OWN, Settings, setting, subclasses
from teem.species.body import (
    Body,
    coloring_of,
    foot_depth_of,
    hanging_depth_of,
    sitting_radius_of,
    steps_aside,
)
from teem.species.kinds import Mix
from teem.species.moving import locomotion_of
from teem.species.neighbors import Neighbors
from teem.species.play import Feeding, PopulationSettings, Voice, Wariness
from teem.species.spawn import Spawn
from teem.species.species import Species, Weights

NEIGHBORS, NEIGHBOR_COUNT = Column("neighbors", np.int32), Column("neighbor_count", np.int32, fill=UNSEARCHED)
COHORT = Column("cohort", np.uint8)
# The column and row of the tile that an animal came with.
BIRTHPLACE = Column("birthplace", np.int32, (2,), fill=np.iinfo(np.int32).min)
HASTE = Column("haste", np.float32, fill=1)

PLAIN_TABLES: dict[str, type[Settings]] = {
    "flight": Flight,
    "neighbors": Neighbors,
    "spawn": Spawn,
    "population": PopulationSettings,
    "feeding": Feeding,
    "wariness": Wariness,
    "voice": Voice,
}
"""The tables that a profile has just as the species does."""


class Measures(Settings):
    """All that the simulation knows of a body. The rest is looks."""

    length: float = setting(unit="m", gt=0, le=1e4)
    radius: float = setting(unit="m", gt=0, le=1e4)
    foot_depth: float = setting(unit="m", ge=0, le=1e5)
    hanging_depth: float = setting(unit="m", ge=0, le=1e5)
    sitting_radius: float = setting(unit="m", ge=0, le=1e5)
    size_spread: float = setting(ge=0, lt=1)
    side_stride: float = setting(0.0, unit="m", ge=0, le=1e4)


def measures_of(body: Body) -> dict[str, float]:
    return {
        "length": body.length,
        "radius": max(body.length, body.span) / 2,
        "foot_depth": foot_depth_of(body),
        "hanging_depth": hanging_depth_of(body),
        "sitting_radius": sitting_radius_of(body),
        "size_spread": body.size_spread,
        "side_stride": SIDE_STRIDE * body.length * steps_aside(body),
    }


class Profile(Settings):
    """One species without its looks. It only describes a document, and is never made."""

    scale: float = setting(1.0, ge=1e-6, le=1e6)
    body: Measures
    flight: Flight
    neighbors: Neighbors
    spawn: Spawn
    population: PopulationSettings
    feeding: Feeding
    wariness: Wariness
    voice: Voice
    active: tuple[float, float] | None = None
    routine: Routine
    locomotion: Locomotion
    moves_by: Locomotion
    """The way of moving that its routine brings, or else its `locomotion`."""
    behaviors: Mapping[str, Behavior]
    states: Weights
    modes: Weights


def _profile(species: Species) -> dict[str, Any]:
    own = locomotion_of(species)
    same = {
        key: getattr(species, key) for key in ("scale", *PLAIN_TABLES, "active", "routine", "states", "modes")
    }
    ways = {"locomotion": own, "moves_by": species.routine.own_locomotion or own}
    return {"body": measures_of(species.body), "behaviors": species._all_behaviors, **ways, **same}


def cohort_species(species: Species) -> tuple[list[Species], list[int]]:
    """The species of each cohort, and each kind's cohort. Kinds that differ only in looks share one."""
    if not species.kinds or not locomotion_of(species).is_steered:
        return [species], [0] * len(species.bodies)
    keys: list[Any] = []
    found, numbers = [], []
    for kind, own in zip(species.kinds.values(), species._by_kind().values(), strict=True):
        key = kind.settings, measures_of(kind.body)
        if key not in keys:
            keys.append(key)
            found.append(species if key == (None, measures_of(species.body)) else own)
        numbers.append(keys.index(key))
    return found, numbers


def species_document(species: Species, cohorts: list[Species], cohort_of_kind: list[int], mix: Mix) -> bytes:
    """A cohort that is None there has the `lead`'s profile."""
    kinds = [
        {
            "name": name,
            "cohort": cohort,
            "limit": limit,
            "size": size,
            "pace": pace,
            "tempo": tempo,
            **coloring_of(body),
        }
        for name, body, limit, size, pace, tempo, cohort in zip(
            *mix._replace(limits=np.append(mix.limits, np.inf)), cohort_of_kind, strict=True
        )
    ]
    profiles = {
        str(number): None if each is species else _profile(each) for number, each in enumerate(cohorts)
    }
    return encoded({"name": species.name, "lead": _profile(species), "cohorts": profiles, "kinds": kinds})


@inline
def profile_at(node: Node) -> Profile:
    return viewed(Profile, node, node["scale"].real(1.0))


def _columns(*columns: Column) -> dict[str, Any]:
    return {column.name: column.facts() for column in columns}


@built_in
def _catalog() -> bytes:
    """What the engine knows of each behavior, routine and way of moving, and of the usual columns."""
    classes = (each for base in (Behavior, Routine, Locomotion) for each in subclasses(base))
    usual = {
        "first": _columns(ID, *COLUMNS, COHORT),
        "counts": _columns(NEIGHBOR_COUNT),
        "flow": _columns(CARRIED),
        "solids": _columns(*SOLID_COLUMNS),
        "tiles": _columns(BIRTHPLACE),
        "play": _columns(*DESTINATION_COLUMNS, *UNEASE_COLUMNS, HASTE),
    }
    own = {each._compiled_name(): each._facts() for each in classes if each._compiled_name() != USERS_OWN}
    return encoded({"columns": usual, "classes": dict(sorted(own.items()))})


@native
def usual_columns(name: str) -> Node:
    return _catalog()["columns"][name]


@native
def facts_of(settings: Node) -> Node:
    """The `_facts` of the class that a table of settings has."""
    own = settings[FACTS_KEY]
    return _catalog()["classes"][settings[KIND_KEY].text()] if own is None else own
