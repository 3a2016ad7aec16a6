"""A kind of animal, as data."""

import functools
import itertools
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import pydantic

from teem.behaviors.base import BEHAVIORS, Behavior
from teem.errors import TeemError, TeemWarning, unknown
from teem.files import PathLike
from teem.locomotion.base import LOCOMOTIONS
from teem.locomotion.catalog import locomotion_tables
from teem.locomotion.flight import Flight
from teem.readers.toml import read_toml
from teem.routines.base import Flocking, Routine
from teem.settings import Hours, SettingError, Settings, check_keys, setting, text_keys, with_settings
from teem.species.body import Body, in_each_pattern
from teem.species.body_model import with_model_in_body
from teem.species.body_sprite import check_sprite, sprite_kinds, with_sprite_in_body
from teem.species.ignored import check_heeded
from teem.species.kinds import MOST_KINDS, Kind
from teem.species.moving import locomotion_of
from teem.species.neighbors import Neighbors
from teem.species.play import Feeding, PopulationSettings, Voice, Wariness
from teem.species.presets import built_in, locate
from teem.species.spawn import Spawn
from teem.species.tables import (
    changed_behaviors,
    changed_kinds,
    changed_routine,
    changed_weights,
    check_nesting,
)

FORMAT_VERSION = 1
USUAL_MODE = "free"
"""The mode in which the behaviors have their own weights."""
FILE_KEYS = ("model", "sprite")
"""These keys of a species are short for the same keys of its body."""
CLUSTER_MODE = "cluster"
"""A mode that every species has, in which it circles a point."""
MOST_FILES = 1000
_OF_THE_WHOLE_GROUP = ("name", "scale", "body", "kinds", "neighbors", "population", *FILE_KEYS)
"""The keys that a kind's own `settings` don't have. Its `scale` there is against the group's."""
_LONGEST_ANCESTRY = 16

SpeciesSource = PathLike | Mapping[str, float] | list[str] | tuple[str, ...]
"""A preset's name, a file, a table of those by weight, or a list of them in equal shares."""
Weights = Mapping[str, Mapping[str, Annotated[float, pydantic.Field(ge=0, le=1e6)]]]


@with_settings(locomotion_tables())
class Species(Settings):
    """A kind of animal. `Species.load("starling", scale=2)` starts from a preset or a file."""

    name: str = setting("animal", "What its groups are called by default.", min_length=1)
    scale: float = setting(
        1.0, "Enlarges its body, spacing, speeds and reaction distances together.", ge=1e-3, le=1e3
    )
    body: Body = setting(Body(), "Size and looks.")
    flight: Flight = setting(Flight(), "What the body can do.")
    neighbors: Neighbors = setting(Neighbors(), "Which others it attends to.")
    behaviors: Mapping[str, pydantic.SerializeAsAny[Behavior]] = setting(
        {}, "A table of settings for each behavior. A number is short for its weight, and false removes it."
    )
    active: Hours | None = setting(
        None, "The hours between which it is about, if the world has a day.", unit="h"
    )
    spawn: Spawn = setting(Spawn(), "Where it starts.")
    population: PopulationSettings = setting(PopulationSettings(), "How many are kept near the observer.")
    feeding: Feeding = setting(Feeding(), "What draws it, and how it eats.")
    wariness: Wariness = setting(Wariness(), "How tame it is.")
    voice: Voice = setting(Voice(), "The sounds that it makes.")
    routine: Routine = setting(Flocking(), "Its state machine: a name, or a table of `name` and settings.")
    states: Weights = setting(
        {}, "For some of the routine's states, the behaviors' weights that differ there."
    )
    modes: Weights = setting({}, "Named sets of behaviors' weights, to switch between.")
    kinds: Mapping[str, Kind] = setting(
        {}, "The species that are mixed in it, by name.", max_length=MOST_KINDS
    )

    def __init__(self, /, **values: Any) -> None:
        values = with_files_in_body(values)
        if (pictures := values.pop("sprite", None)) is not None:
            body = Species(**values).body
            values["kinds"] = {
                name: {"weight": weight, "body": body.changed(sprite=sprite)}
                for name, (sprite, weight) in sprite_kinds(pictures).items()
            }
        if "kinds" in values:
            values = values | {"kinds": changed_kinds({}, values["kinds"])}
        for key in values.keys() & {"states", "modes"}:
            check_nesting(key, values[key])
        behaviors = changed_behaviors({}, values.get("behaviors", {}))
        super().__init__(
            **values
            | {"behaviors": behaviors, "routine": changed_routine(Flocking(), values.get("routine", {}))}
        )
        ways = [name for name in sorted(LOCOMOTIONS) if getattr(self, name) is not None]
        if len(ways) > 1:
            raise SettingError(f"can't be used along with `{ways[0]}`; remove one", (ways[1],))
        self.__dict__["flight"] = locomotion_of(self).limits(self.flight, self.body.length)
        if (needs := self.routine.needs_locomotion) and needs.name not in ways:
            fault = f"{self.routine.name!r} is for a {needs.noun}; add {needs.name}, or change routine"
            raise SettingError(fault, ("routine",))
        if self.kinds and not sum(kind.weight for kind in self.kinds.values()):
            raise SettingError("every weight is 0; raise one", ("kinds",))
        for state in self.states.keys() - set(self.routine.state_names):
            raise SettingError(unknown("state", state, self.routine.state_names), ("states",))
        # A routine's own table may name behaviors that this species does without.
        for key, tables in (("states", self.states), ("modes", self.modes)):
            for name, weights in tables.items():
                for behavior in weights.keys() - self._all_behaviors.keys():
                    fault = (
                        f"add {behavior!r} to the behaviors first, with a weight of 0 if it is only for this"
                    )
                    raise SettingError(
                        fault if behavior in BEHAVIORS else unknown("behavior", behavior, BEHAVIORS),
                        (key, name),
                    )

    @pydantic.field_serializer("routine")
    def _named(self, routine: Routine, info: pydantic.FieldSerializationInfo) -> dict[str, Any]:
        return {"name": routine.name} | routine.model_dump(mode=info.mode)

    @classmethod
    def load(cls, species: SpeciesSource, /, **changes: Any) -> "Species":
        """A preset by name, a species file, or a mix of those, with any settings changed."""
        return read_species(species)._tuned(changes)

    def _tuned(self, changes: Mapping[str, Any], *, is_stored: bool = False) -> Self:
        """A changed copy, for what a user has typed: a setting that it would ignore is refused."""
        if not changes:
            return self
        after = self.changed(**changes)
        check_heeded(changes, self._by_kind().values(), after._by_kind().values(), is_stored=is_stored)
        return after

    def changed(self, /, **changes: Any) -> Self:
        """A change to a mix is a change to each of its kinds."""
        kinds = changes.pop("kinds", {})
        after = self._changed_alone(**changes)
        if changes.keys() - _OF_THE_WHOLE_GROUP:
            own = {
                name: {"settings": _settings_of(self._changed_kind(name, changes), self.scale)}
                for name, kind in self.kinds.items()
                if kind.settings is not None
            }
            after = after._changed_alone(kinds=own) if own else after
        if kinds == {}:
            return after
        if isinstance(kinds, Mapping):
            kinds = {name: after._with_whole_settings(str(name), change) for name, change in kinds.items()}
        after = after._changed_alone(kinds=kinds)
        after._by_kind()
        return after

    def _by_kind(self) -> dict[str, "Species"]:
        """Each of its kinds as a species by itself, or else itself alone."""
        species = {name: self._kind(name) for name in self.kinds}
        for name, each in species.items():
            if (
                not _can_join(each.routine, self.routine)
                or locomotion_of(each).family != locomotion_of(self).family
            ):
                raise SettingError(
                    f"{name} lives too differently from the rest of its mix; put them in two groups"
                )
        return species or {self.name: self}

    def _kind(self, name: str) -> "Species":
        kind = self.kinds.get(name, Kind(body=self.body))
        settings = (
            {key: value for key, value in self if key != "scale"} if kind.settings is None else kind.settings
        )
        scale = settings.get("scale", 1)
        whole = {"name": name, "body": kind.body, "neighbors": self.neighbors, "kinds": {}}
        try:
            return Species(
                **{
                    **settings,
                    **whole,
                    "scale": self.scale * scale if isinstance(scale, int | float) else scale,
                }
            )
        except SettingError as error:
            raise error.within("kinds", name, "settings") from None

    def _changed_kind(self, name: str, changes: Mapping[str, Any]) -> "Species":
        """A kind with those of the group's changes that apply to it. It keeps its pace and tempo."""
        kind, own = self.kinds[name], self._kind(name)
        changes = {key: value for key, value in changes.items() if key not in _OF_THE_WHOLE_GROUP}
        paces = {"flight": kind.pace} | {
            key: kind.pace * way.meters_per_unit(self.body.length) / way.meters_per_unit(own.body.length)
            for key, way in LOCOMOTIONS.items()
            if way.speed_unit
        }
        for key, pace in paces.items():
            if isinstance(changes.get(key), Mapping):
                ratios = {"speed": pace, "beat": kind.tempo}
                changes[key] = {
                    each: value * ratios[each] if each in ratios and isinstance(value, int | float) else value
                    for each, value in changes[key].items()
                }
        if isinstance(changes.get("routine"), Mapping) and "name" not in changes["routine"]:
            changes["routine"] = _among(changes["routine"], type(own.routine).model_fields)
        weights = {key: changes.pop(key) for key in ("modes", "states") if key in changes}
        try:
            own = own.changed(**changes)
            if "states" in weights:
                weights["states"] = _among(weights["states"], own.routine.state_names)
            for key, tables in weights.items():
                weights[key] = {
                    each: table and _among(table, own._all_behaviors) for each, table in tables.items()
                }
            return own.changed(**weights) if weights else own
        except SettingError as error:
            raise error.within("kinds", name) from None

    def _with_whole_settings(self, name: str, change: Any) -> Any:
        """A change to one kind, with what its `settings` leave out taken from those that it has."""
        if not isinstance(change, Mapping) or not isinstance(change.get("settings"), Mapping):
            return change
        settings = text_keys(change["settings"])
        try:
            for key in settings.keys() & set(_OF_THE_WHOLE_GROUP) - {"scale"}:
                raise SettingError(
                    "is the whole group's, or has its own key in the kind; move it there", (key,)
                )
            own = self._kind(name)
            own = own.changed(**{"scale": own.scale / self.scale} | settings)
        except SettingError as error:
            raise error.within("kinds", name, "settings") from None
        flight, before = own.flight, self._kind(name).flight
        ratios = {"pace": flight.speed / self.flight.speed} if flight.speed != before.speed else {}
        ratios |= {"tempo": flight.beat / (self.flight.beat or 1)} if flight.beat != before.beat else {}
        return {**ratios, **change, "settings": _settings_of(own, 1)}

    def _changed_alone(self, /, **changes: Any) -> Self:
        changes = with_files_in_body(changes)
        for key, way in LOCOMOTIONS.items():
            if "flight" in changes and way.speed_unit and changes.get(key, getattr(self, key)):
                raise SettingError(
                    f"doesn't apply to a {way.noun}; use `{key}`, in {way.speed_unit}", ("flight",)
                )
        if "behaviors" in changes:
            changes["behaviors"] = changed_behaviors(self.behaviors, changes["behaviors"])
        if "routine" in changes:
            changes["routine"] = changed_routine(self.routine, changes["routine"])
        # A change to the body of a mix is a change to every kind's.
        body = {"body": changes["body"]} if isinstance(changes.get("body"), Mapping) else {}
        kinds = changed_kinds(self.kinds, dict.fromkeys(self.kinds, body))
        changes["kinds"] = changed_kinds(kinds, changes.get("kinds", {}))
        for key in changes.keys() & {"states", "modes"}:
            changes[key] = changed_weights(getattr(self, key), changes[key])
        check_species_keys(changes)
        return super().changed(**changes)

    @property
    def _all_behaviors(self) -> dict[str, Behavior]:
        """Its own behaviors, and those that every species has.

        Like all its settings, they are before `scale`.
        """
        return {
            name: _usual(kind)
            for name, kind in sorted(BEHAVIORS.items())
            if (kind.is_innate and name not in locomotion_of(self).ignores) or kind in self.routine.behaviors
        } | dict(self.behaviors)

    @property
    def bodies(self) -> tuple[Body, ...]:
        """Its bodies, one for each of its kinds or patterns."""
        return tuple(kind.body for kind in self.kinds.values()) or in_each_pattern(self.body)

    @property
    def radius(self) -> float:
        """The ball about its center that holds the body with its wings spread, before `scale`."""
        return max(self.body.length, self.body.span) / 2


@functools.cache
def _usual(kind: type[Behavior]) -> Behavior:
    return kind()


def _settings_of(species: Species, group_scale: float) -> dict[str, Any]:
    return species.model_dump(exclude=set(_OF_THE_WHOLE_GROUP)) | {"scale": species.scale / group_scale}


def _can_join(routine: Routine, groups: Routine) -> bool:
    """Whether a kind can keep its own routine in a mix. All its kinds share one column of states."""
    if routine.acts_on_whole_group or groups.acts_on_whole_group:
        return routine == groups
    states = routine.state_names
    return len(states) == 1 or states == groups.state_names[: len(states)]


def _among(table: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key in keys}


def with_files_in_body(species: Mapping[str, Any], folder: Path | None = None) -> dict[str, Any]:
    return with_sprite_in_body(with_model_in_body(species, folder), folder)


def check_sprites(species: Species, before: Species | None = None) -> None:
    """Fail now if a picture that is new can't be drawn later."""
    known = [body.sprite for body in before.bodies] if before else []
    for body in species.bodies:
        if body.sprite and body.sprite not in known:
            check_sprite(body.sprite)


def check_species_keys(keys: Iterable[str], more: Iterable[str] = ()) -> None:
    """Refuse unknown keys, and say so where one belongs in a table further down."""
    known = (*Species.model_fields, *FILE_KEYS, *more)
    homes: dict[str, Mapping[str, Any]] = {"behaviors": BEHAVIORS}
    homes |= {"flight": Flight.model_fields, "body": Body.model_fields, "spawn": Spawn.model_fields}
    homes |= {"feeding": Feeding.model_fields, "wariness": Wariness.model_fields}
    for key in keys:
        if key not in known:
            for home in homes:
                if key in homes[home]:
                    raise SettingError(f"unknown key {key!r}; did you mean '{home}.{key}'?")
    check_keys(keys, known)


def check_version(table: dict[str, Any], newest: int) -> bool:
    """Take the format's version out of a file's top table, and say whether it had one."""
    has_version, version = "version" in table, table.pop("version", 1)
    if type(version) is not int or version < 1:
        raise SettingError(f"should be a whole number such as {newest}, not {version!r}", ("version",))
    if version > newest:
        raise SettingError(f"is {version}, and this teem reads up to {newest}; upgrade teem", ("version",))
    return has_version


def read_species(species: SpeciesSource, folder: Path | None = None) -> Species:
    return _read_species(species, folder, 0, itertools.count(1))


def _read_species(species: SpeciesSource, folder: Path | None, depth: int, files: Iterator[int]) -> Species:
    """`files` counts those that are read, since mixes that are based on mixes multiply."""
    if isinstance(species, list | tuple):
        if not all(isinstance(each, str | os.PathLike) for each in species):
            raise SettingError("a mix should list presets' names or species files", ("species",))
        species = Counter(map(os.fspath, species))
    if isinstance(species, Mapping):
        parts = {
            name: (_read_species(name, folder, depth, files), weight) for name, weight in species.items()
        }
        return _mixed(parts, is_in_a_file=folder is not None)
    if next(files) > MOST_FILES:
        raise TeemError(f"a species is made of at most {MOST_FILES:,} files; mix fewer")
    path = locate("species", species, folder)
    return _preset(path) if path in built_in("species").values() else _from_file(path, depth, files)


@functools.cache
def _preset(path: Path) -> Species:
    return _from_file(path, 0, itertools.count(1))


def _from_file(path: Path, depth: int, files: Iterator[int]) -> Species:
    table = read_toml(path)
    try:
        is_stored = check_version(table, FORMAT_VERSION)
        if depth > _LONGEST_ANCESTRY:
            raise SettingError(
                "these files are based on each other in a circle; start from a preset", ("based_on",)
            )
        base = (
            _read_species(table.pop("based_on"), path.parent, depth + 1, files)
            if "based_on" in table
            else Species()
        )
        # A file may give hours for a routine that its groups choose, as the starling's does.
        hours = {"active": table.pop("active")} if "active" in table else {}
        changes = {"name": path.stem} | with_files_in_body(table, path.parent)
        return (base.changed(**hours) if hours else base)._tuned(changes, is_stored=is_stored)
    except SettingError as error:
        raise TeemError(f"{path}: {error}") from None


def _mixed(parts: dict[str, tuple[Species, Any]], *, is_in_a_file: bool) -> Species:
    """A mix of species.

    It has the first one's name, and the settings of the one whose routine has the most states.
    A file must go on opening, so there a kind that can't keep its routine takes the first one's settings.
    """
    if not parts:
        raise SettingError("a mix should name at least one species, such as { monarch = 3, morpho = 1 }")
    species = [each for each, _ in parts.values()]
    lead, kinds = max(species, key=lambda each: len(each.routine.state_names)), {}
    if is_in_a_file and not all(_can_join(each.routine, lead.routine) for each in species):
        lead = species[0]
    for each, weight in parts.values():
        if locomotion_of(each).family != locomotion_of(lead).family:
            raise SettingError(f"{each.name} and {lead.name} don't move alike; put them in two groups")
        pace, tempo = each.flight.speed / lead.flight.speed, each.flight.beat / (lead.flight.beat or 1)
        kinds[each.name] = {"weight": weight, "body": each.body, "pace": pace, "tempo": tempo}
        if _can_join(each.routine, lead.routine) or not is_in_a_file:
            kinds[each.name]["settings"] = _settings_of(each, lead.scale)
        else:
            fault = (
                f"in a mix with {lead.name}, a {each.name} can't keep its own routine, and lives as that does"
            )
            warnings.warn(f"{fault}; put them in two groups", TeemWarning, stacklevel=2)
    mix = lead._changed_alone(name=species[0].name, kinds=kinds)
    mix._by_kind()
    return mix
