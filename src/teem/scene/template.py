"""The scene that `teem new` writes. Its comments come from the settings themselves, so they stay true."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from teem.behaviors.base import BEHAVIORS
from teem.behaviors.custom import is_custom
from teem.behaviors.directed import Directed
from teem.generators.plants import KINDS
from teem.habitat.biomes import Biomes
from teem.habitat.bounds import Bounds
from teem.habitat.plants import Plants
from teem.habitat.water import Water
from teem.habitat.wind import Wind
from teem.settings import Settings, unit_of
from teem.simulation.day import Day
from teem.simulation.inputs.frights import ThreatSettings
from teem.simulation.inputs.markers import MarkerSettings
from teem.simulation.inputs.triggers import TriggerSettings
from teem.simulation.play.lures import LureSettings
from teem.simulation.play.regions import RegionSettings
from teem.simulation.play.streams import SinkSettings, SourceSettings
from teem.simulation.spawning.placement import Placement
from teem.simulation.view import Camera, Sky
from teem.simulation.world_settings import Observed, WorldSettings
from teem.species.species import Species

_COMMENT_COLUMN = 30

_OPENING = """\
# A teem scene. A line such as `# speed = 10.6` shows a setting at its default, or an example of one
# that has none: remove the # to change it. Units are meters, seconds and degrees; Z is up and Y north.
#   teem check FILE        teem render FILE -o flock.mp4        teem bake FILE -o flock.npz

version = 1                   # Of this file's format."""

_TERRAIN = """
[terrain]                     # Leave this table out for open air.
generate = "hills"            # Or "flat", "landscape" or "endless". For your own ground, use `file`.
# file = "valley.tif"         # PNG, RAW, GeoTIFF, ESRI ASCII, SRTM or NPY, relative to this file.
# size = [2000, 2000]         # For generated ground, and files that don't say. (m)
# height_range = [0, 120]     # The heights of an image's black and white, or of generated hills. (m)
# texture = "valley.jpg"      # Stretched over the terrain, with its top to the north."""

_THINGS = """
# A city, which sits on the terrain, or without one on flat ground.
# [city]
# generate = "downtown"       # Or "suburb". For a real one: file = "town.osm.pbf" (OSM, PBF or GeoJSON).
# size = [600, 600]           # Of a generated city. (m)

# A level of your own, as a fixed solid.
# [[mesh]]
# file = "level.glb"          # OBJ, glTF or GLB.
# up = "y"                    # The file's upward axis.
# scale = 1                   # It also takes `at`, `rotation`, `hollow` and `perches`.

# Or a whole shot's setting from Blender: solids, a camera, and empties as markers and perches.
# [stage]
# file = "set.glb"            # It also takes `camera`, `perch_names`, `start`, and a mesh's keys.

# A solid that a program can move by its name.
# [[solid]]
# shape = "box"               # Or "sphere", "cylinder", "capsule", "extrusion" or "mesh".
# size = [10, 10, 60]         # Each shape has its own keys. (m)
# at = [40, 0, 80]            # (m)

# A place to sit.
# [[perch]]
# at = [40, 0, 110]           # x, y and z, or x and y for the ground there. (m)"""

_GROUP = """
[[group]]                     # As many groups as you like.
species = "starling"          # `teem list` shows the presets. A species file's path works too.
# name = "starling"           # Unique in the scene. By default, the species' name.
# model = "pigeon.glb"        # Your own glTF or OBJ, in place of the built-in body.
# modes.tight.cohesion = 20   # A named set of weights, for a trigger to switch to."""

_SHOT = """
# Something that happens at a set time.
# [[timeline]]
# time = 6                    # From the end of the warm-up. (s)
# do = "startle"              # Or "mode", "land", "release" or "move", each with its own keys.
# group = "starling"          # Its name.

# A place and a time that a group keeps.
# [[cue]]
# group = "starling"          # Its name.
# time = 30                   # From the end of the warm-up. (s)
# at = [0, 60]                # Its center passes here. Or `perch`, with a name, for one bird. (m)"""

# A body's other keys are tables and lists, which docs/bodies.md describes.
_BODY_KEYS = ("look", "shape", "length", "span", "size_spread", "color", "color_spread", "gloss")


def template() -> str:
    starling = Species.load("starling")
    lines = [
        _OPENING,
        *_keys(
            WorldSettings(seed=1),
            active=["seed"],
            only=["seed", "tick_rate", "dimensions", "view", "max_catch_up", "warmup", "view_distance"],
        ),
        _TERRAIN,
        *_table("bounds", Bounds(min=(-200, -200, 0), max=(200, 200, 300)), is_on=False),
        *_table("sky", Sky()),
        *_table("day", Day(hour=6, length=600), is_on=False),
        *_table("wind", Wind(), is_on=False),
        *_table("camera", Camera(position=(0, -200, 150), target=(0, 0, 120)), is_on=False),
        *_table("water", Water(level=20), is_on=False, only=["level"]),
        *_table(
            "biomes",
            Biomes(tree_line=1900, snow_line=2700),
            is_on=False,
            only=["tree_line", "snow_line", "forest"],
        ),
        *_table("plants", Plants(), is_on=False, only=["density", *KINDS]),
        _THINGS,
        *_table("[threat]", ThreatSettings(at=(0, -50)), is_on=False),
        *_table("[marker]", MarkerSettings(at=(0, 50)), is_on=False),
        *_table(
            "[trigger]",
            TriggerSettings(at=(0, 0), radius=20, mode="tight"),
            is_on=False,
            only=["at", "radius", "mode", "blend"],
        ),
        *_table("[lure]", LureSettings(at=(20, 0)), is_on=False),
        *_table(
            "[region]",
            RegionSettings(at=(0, 0), radius=200, hours=(6, 20)),
            is_on=False,
            only=["at", "radius", "hours"],
        ),
        *_table(
            "[source]",
            SourceSettings(at=(0, 0), radius=2, group="starling", rate=5, toward=(1, 0)),
            is_on=False,
            only=["at", "radius", "group", "rate", "toward"],
        ),
        *_table(
            "[sink]",
            SinkSettings(at=(0, 0), radius=400, outside=True),
            is_on=False,
            only=["at", "radius", "outside"],
        ),
        *_table(
            "observed", Observed(at=(0, 0), radius=50, fps=30), is_on=False, only=["at", "radius", "fps"]
        ),
        _GROUP,
        *_keys(Placement(count=2000, at=(0, 0), radius=30), active=["count", "at"]),
        *_keys(starling, only=["scale"]),
    ]
    lines += _table("group.body", starling.body, only=_BODY_KEYS)
    for name in ("flight", "neighbors", "spawn", "feeding", "wariness", "population", "voice"):
        lines += _table(f"group.{name}", getattr(starling, name))
    for name, kind in sorted(
        BEHAVIORS.items(), key=lambda item: (item[0] not in starling.behaviors, item[0])
    ):
        if not is_custom(kind) and kind is not Directed:
            behavior = starling.behaviors.get(name)
            lines += _table(f"group.behaviors.{name}", behavior or kind.example(), is_on=behavior is not None)
    return "\n".join([*lines, _SHOT]) + "\n"


def _table(
    title: str, settings: Settings, *, is_on: bool = True, only: Collection[str] | None = None
) -> Iterator[str]:
    about = (type(settings).__doc__ or "").strip().partition("\n")[0]
    yield f"\n# {about}"
    yield f"[{title}]" if is_on else f"# [{title}]"
    yield from _keys(settings, only=only)


def _keys(
    settings: Settings, *, active: Collection[str] = (), only: Collection[str] | None = None
) -> Iterator[str]:
    for key, value in settings:
        if only is None or key in only:
            field = type(settings).model_fields[key]
            line = f"{key} = {_toml(value)}" if value is not None else f"{key} = …"
            unit = f" ({unit_of(field)})" if unit_of(field) else ""
            line = line if key in active else f"# {line}"
            yield f"{line:{_COMMENT_COLUMN - 1}} # {field.description}{unit}"


def _toml(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)
