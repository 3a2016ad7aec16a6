"""Writes docs/settings.md from the settings' own declarations."""

import json
from pathlib import Path
from typing import Literal, get_args, get_origin

from teem.behaviors.base import BEHAVIORS, Behavior
from teem.behaviors.custom import is_custom
from teem.behaviors.directed import Directed
from teem.generators.landscape import Landscape
from teem.habitat import terrain_settings as terrain
from teem.habitat.biomes import Biomes
from teem.habitat.bounds import Bounds
from teem.habitat.city.city import GeneratedCity, MappedCity
from teem.habitat.plants import Plants
from teem.habitat.reef import Reef
from teem.habitat.shapes import SHAPES
from teem.habitat.shapes.settings import MeshFileSettings, ShapeSettings
from teem.habitat.shapes.tilemap import MaskSettings, TiledSettings
from teem.habitat.tiles import TileSettings
from teem.habitat.water import Lake, Water
from teem.habitat.wind import Wind
from teem.locomotion.base import LOCOMOTIONS
from teem.locomotion.flight import Flight
from teem.meshes.coloring import Colors
from teem.routines.base import ROUTINES
from teem.scene.stage import StageSettings
from teem.settings import Settings, unit_of
from teem.simulation import view
from teem.simulation.day import Day
from teem.simulation.directing import actions
from teem.simulation.directing.cues import CueSettings
from teem.simulation.inputs.frights import ThreatSettings
from teem.simulation.inputs.markers import MarkerSettings
from teem.simulation.inputs.triggers import TriggerSettings
from teem.simulation.play.lures import LureSettings
from teem.simulation.play.regions import RegionSettings
from teem.simulation.play.streams import SinkSettings, SourceSettings
from teem.simulation.spawning.placement import Placement, Seating
from teem.simulation.world_settings import Observed, WorldSettings
from teem.species import play
from teem.species.body import BUILDS, Body, Mark
from teem.species.body_model import Model
from teem.species.body_sprite import Sprite
from teem.species.kinds import Kind
from teem.species.neighbors import Neighbors
from teem.species.spawn import Spawn
from teem.species.species import Species

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"

OPENING = """\
# Settings

Every table of a [scene or species file](scenes.md), whose keys are also the keyword arguments in Python. A
preset has its own values in place of these defaults. A unit with * grows with a species' `scale`.
`make reference` writes this page from the code."""

BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def fields(kind, *, beyond=Settings):
    return {key: field for key, field in kind.model_fields.items() if key not in beyond.model_fields}


def table(title, kind, note=None, *, beyond=Settings):
    about = (kind.__doc__ or "").strip().partition("\n")[0]
    return title, about if note is None else note, fields(kind, beyond=beyond)


def place_tables():
    yield table("Top level", WorldSettings, "Also `version`, and `observer` as a place.")
    yield table("`[bounds]`", Bounds)
    yield table(
        "`[terrain]` with `file`", terrain.FileSettings, "Every bounded terrain also takes `texture`."
    )
    yield table('`[terrain]` with `generate = "flat"`', terrain.FlatSettings)
    yield table('`[terrain]` with `generate = "hills"`', terrain.HillsSettings)
    yield table('`[terrain]` with `generate = "landscape"`', terrain.LandscapeSettings)
    yield table(
        '`[terrain]` with `generate = "endless"`',
        TileSettings,
        f"Also a landscape's {', '.join(f'`{key}`' for key in Landscape.model_fields)}.",
    )
    yield table("`[water]`", Water)
    yield table("`[[water.lakes]]`", Lake)
    yield table("`[biomes]`", Biomes)
    yield table("`[plants]`", Plants)
    yield table("`[reef]`", Reef)
    yield table("`[city]` with `generate`", GeneratedCity)
    yield table("`[city]` with `file`", MappedCity)
    yield table(
        "`[tilemap]` with `file`", TiledSettings, "A Tiled map. In its place, `cells` gives the rows."
    )
    yield table("`[tilemap]` with `mask`", MaskSettings, "A picture.")
    yield table("Every shape", ShapeSettings, "For `[[solid]]`, `[[mesh]]` and `[stage]`.")
    yield table("`[[mesh]]`", MeshFileSettings, "It needs `file`.", beyond=ShapeSettings)
    yield table(
        "`[stage]`", StageSettings, "It needs `file`, and takes a mesh's keys.", beyond=MeshFileSettings
    )
    for name, shape in SHAPES.items():
        if name not in ("mesh", "tilemap"):
            yield table(
                f'`[[solid]]` with `shape = "{name}"`', shape._settings_type, "", beyond=ShapeSettings
            )
    yield table("`[wind]` and `[current]`", Wind)
    yield table("`[day]`", Day)


def shot_tables():
    yield table("`[[threat]]`", ThreatSettings)
    yield table(
        "`[[marker]]`", MarkerSettings, "A named point. A `[[perch]]` is alike, and also has a `kind`."
    )
    yield table("`[[trigger]]`", TriggerSettings)
    yield table("`[[lure]]`", LureSettings)
    yield table("`[[region]]`", RegionSettings)
    yield table("`[[source]]`", SourceSettings)
    yield table("`[[sink]]`", SinkSettings)
    yield table("`[observed]`", Observed)
    for step in (actions.Mode, actions.Startle, actions.Land, actions.Release, actions.Move):
        yield table(f'`[[timeline]]` with `do = "{step.__name__.lower()}"`', step)
    yield table("`[[cue]]`", CueSettings)
    yield table("`[sky]`", view.Sky)
    yield table("`[camera]`", view.Camera)
    for camera in (view.OrbitCamera, view.FollowCamera, view.KeyframedCamera):
        title, about, keys = table(
            f'`[camera]` with `kind = "{camera.model_fields["kind"].default}"`', camera
        )
        yield title, about, {key: field for key, field in keys.items() if key != "kind"}
    yield table("`[[camera.keyframes]]`", view.Keyframe)


def species_tables():
    yield table("`[[group]]`", Placement, "Also `species`, `mode`, `around`, and all of a species' keys.")
    yield table("`seated`", Seating)
    yield table("A species", Species, "A file may start from another with `based_on`.")
    nested = {"flight": Flight} | dict(sorted(LOCOMOTIONS.items()))
    nested |= {"neighbors": Neighbors, "spawn": Spawn, "feeding": play.Feeding, "wariness": play.Wariness}
    nested |= {"population": play.PopulationSettings, "voice": play.Voice, "kinds.NAME": Kind, "body": Body}
    nested |= {"body.model": Model, "body.sprite": Sprite, "body.colors": Colors, "body.marks": Mark}
    nested |= {f"body.{shape}": kind for shape, kind in BUILDS.items()}
    yield from (table(f"`{name}`", kind) for name, kind in nested.items())


def behavior_tables():
    for name, kind in sorted(BEHAVIORS.items()):
        if not is_custom(kind) and kind is not Directed:
            title, about, keys = table(f"`behaviors.{name}`", kind, beyond=Behavior)
            shared = ", ".join(f"`{key}` {shown(kind.model_fields[key])}" for key in Behavior.model_fields)
            yield title, f"{about} By default: {shared}.", keys


def routine_tables():
    for name, kind in sorted(ROUTINES.items()):
        if not hasattr(kind, "function"):
            title, about, keys = table(f'`routine` with `name = "{name}"`', kind)
            yield title, f"{about} States: {', '.join(f'`{each}`' for each in kind.state_names)}.", keys


def chapters():
    """For each chapter its tables, as a title, a line about it, and the fields by key."""
    return {
        "The place": list(place_tables()),
        "The shot": list(shot_tables()),
        "Groups and species": list(species_tables()),
        "Behaviors": [table("Every behavior", Behavior, ""), *behavior_tables()],
        "Routines": list(routine_tables()),
    }


def number(value):
    return f"{value:,.10g}" if abs(value) < 1e6 else f"{value:.2g}".replace("e+0", "e").replace("e+", "e")


def shown(field):
    value = field.default
    if field.is_required():
        return "required"
    if value is None or isinstance(value, Settings) or value in ((), {}):
        return ""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return number(value) if is_number else f"`{json.dumps(value, default=str)}`"


def choices(annotation):
    if get_origin(annotation) is Literal:
        return [f"`{json.dumps(each)}`" for each in get_args(annotation)]
    return [each for part in get_args(annotation) for each in choices(part)]


def allowed(field):
    limits = [
        f"{sign} {number(getattr(rule, name))}"
        for name, sign in BOUNDS.items()
        for rule in field.metadata
        if hasattr(rule, name)
    ]
    return ", ".join([*limits, *choices(field.annotation)])


def row(key, field, is_of_species):
    unit = unit_of(field) + "*" * bool(is_of_species and (field.json_schema_extra or {}).get("scales"))
    return f"| `{key}` | {shown(field)} | {unit} | {allowed(field)} | {field.description} |"


def page():
    contents = chapters()
    links = " · ".join(f"[{name}](#{name.lower().replace(' ', '-')})" for name in contents)
    blocks = [OPENING, links]
    for chapter, tables in contents.items():
        blocks.append(f"## {chapter}")
        for title, about, keys in tables:
            is_of_species = chapter not in ("The place", "The shot") and title != "`[[group]]`"
            rows = ["| key | default | unit | range | meaning |", "|---|---|---|---|---|"] if keys else []
            blocks += [
                f"### {title}",
                about,
                "\n".join(rows + [row(*each, is_of_species) for each in keys.items()]),
            ]
    return "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
