"""The settings that the engine knows, against which packs and a host's changes are checked."""

from typing import Any

import numpy as np
import pydantic

from teem.behaviors.base import Behavior
from teem.behaviors.directed import Directed
from teem.engine.native.encoding import NONE, encoded
from teem.engine.native.marks import built_in, inline, native
from teem.engine.runtime.documents import F64S, Node
from teem.engine.runtime.schemas import compact, fault_in, schema_of, table_of
from teem.engine.runtime.text import refuse
from teem.habitat.wind import Wind
from teem.locomotion.base import Locomotion
from teem.routines.base import Routine
from teem.settings import USERS_OWN, Settings, subclasses
from teem.simulation.groups.profiles import PLAIN_TABLES, Measures, facts_of
from teem.simulation.inputs.triggers import TriggerSettings
from teem.simulation.packs.sealing import damaged, real_in, table_in, whole_in
from teem.simulation.play.regions import RegionSettings
from teem.simulation.play.streams import SinkSettings, SourceSettings
from teem.species.kinds import MOST_KINDS
from teem.species.species import Species, Weights

_OPTIONAL = ("population", "feeding", "wariness", "voice")
"""The tables that a pack may lack. Their settings then have their defaults."""


def _one_of(base: type[Settings], wanted: str) -> dict[str, Any]:
    classes = (
        each
        for each in subclasses(base)
        if ("name" in vars(each) or base is Locomotion) and each is not Directed
    )
    kinds = {each._compiled_name(): each for each in classes if each._compiled_name() != USERS_OWN}
    return {"kinds": {name: schema_of(kinds[name]) for name in sorted(kinds)}, "wanted": wanted}


def _of_type(annotation: Any) -> dict[str, Any]:
    return compact(pydantic.TypeAdapter(annotation).json_schema())


@built_in
def _schemas() -> bytes:
    way = _one_of(Locomotion, "a way of moving")
    keys = {
        "scale": compact({"type": "number", "minimum": 1e-6, "maximum": 1e6}),
        "body": schema_of(Measures),
        **{key: schema_of(table) for key, table in PLAIN_TABLES.items()},
        "active": _of_type(Species.model_fields["active"].annotation),
        "routine": _one_of(Routine, "a routine"),
        "locomotion": way,
        "moves_by": way,
        "behaviors": table_of({}, others=_one_of(Behavior, "a behavior")),
        "states": _of_type(Weights),
        "modes": _of_type(Weights),
    }
    profile = table_of(keys, required=[key for key in keys if key not in _OPTIONAL])
    others: dict[str, type[Settings]] = {"wind": Wind, "trigger": TriggerSettings, "region": RegionSettings}
    others |= {"source": SourceSettings, "sink": SinkSettings}
    return encoded({"profile": profile} | {name: schema_of(table) for name, table in others.items()})


@native
def schema_named(name: str) -> Node:
    return _schemas()[name]


@native
def check_packed(node: Node | None, schema: str) -> None:
    if node is None:
        damaged(schema)
    key, wanted = fault_in(node, schema_named(schema))
    if len(wanted):
        refuse(f"in the pack, the setting {key} should be {wanted}; make it again, or upgrade teem")


@native
def check_species(species: Node) -> None:
    check_packed(species["lead"], "profile")
    lead, cohorts, kinds = species["lead"], table_in(species, "cohorts"), species["kinds"]
    if not (0 < len(cohorts) <= len(kinds) <= MOST_KINDS):
        damaged("species")
    for each in cohorts:
        own = lead if each.form == NONE else each
        check_packed(own, "profile")
        routine, leads = facts_of(own["routine"]), facts_of(lead["routine"])
        is_like = facts_of(own["moves_by"])["family"].text() == facts_of(lead["locomotion"])["family"].text()
        if not (
            is_like
            and _has_columns(leads, routine)
            and len(routine["state_names"]) <= len(leads["state_names"])
        ):
            damaged("species")
    for kind in kinds:
        whole_in(kind, "cohort", 0, len(cohorts) - 1)
        for key in ("size", "pace", "tempo"):
            real_in(kind, key, 0.0 if key == "tempo" else 1e-9, 1e9)
        grays, limits = kind["grays"].array(F64S, np.float64), kind["palette_limits"].array(F64S, np.float64)
        if len(grays) == 1 or (
            not len(grays) and len(kind["palette"].array(F64S, np.float64)) < 3 * len(limits) + 3
        ):
            damaged("palette")


@inline
def _has_columns(facts: Node, other: Node) -> bool:
    has_all = True
    for column in other["columns"]:
        has_all &= column.key in facts["columns"]
    return has_all
