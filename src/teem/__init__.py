"""teem fills a world with life."""

import importlib
from typing import TYPE_CHECKING, Any

from teem import display
from teem.errors import TeemError, TeemWarning
from teem.version import __version__

if TYPE_CHECKING:
    from teem.batch.datasets import dataset
    from teem.batch.sweeps import sweep
    from teem.batch.values import Between
    from teem.behaviors.custom import Steer, behavior
    from teem.behaviors.view import AnimalsView
    from teem.export.bake import bake
    from teem.export.playback import Playback, play
    from teem.fitting import fit
    from teem.habitat.biomes import Biomes
    from teem.habitat.bounds import Bounds
    from teem.habitat.city.city import City
    from teem.habitat.habitat import Habitat
    from teem.habitat.plants import Plants
    from teem.habitat.reef import Reef
    from teem.habitat.shapes import (
        Box,
        Capsule,
        Circle,
        Cylinder,
        Decor,
        Extrusion,
        Mesh,
        Polygon,
        Sphere,
        TileMap,
    )
    from teem.habitat.terrain import Terrain
    from teem.habitat.tiles import Tiles
    from teem.habitat.water import Lake, Water
    from teem.habitat.wind import Wind
    from teem.routines.custom import routine
    from teem.routines.view import RoutineView
    from teem.scene.loading import load
    from teem.scene.stage import Stage
    from teem.settings import setting
    from teem.simulation.day import Day
    from teem.simulation.events import Events
    from teem.simulation.group import Group
    from teem.simulation.poses import Poses
    from teem.simulation.restoring import restore
    from teem.simulation.view import Camera, FollowCamera, KeyframedCamera, OrbitCamera, Sky
    from teem.simulation.world import World
    from teem.species.species import Species
    from teem.sprites import sprite_sheet
    from teem.viewer import view

__all__ = [
    "AnimalsView",
    "Between",
    "Biomes",
    "Bounds",
    "Box",
    "Camera",
    "Capsule",
    "Circle",
    "City",
    "Cylinder",
    "Day",
    "Decor",
    "Events",
    "Extrusion",
    "FollowCamera",
    "Group",
    "Habitat",
    "KeyframedCamera",
    "Lake",
    "Mesh",
    "OrbitCamera",
    "Plants",
    "Playback",
    "Polygon",
    "Poses",
    "Reef",
    "RoutineView",
    "Sky",
    "Species",
    "Sphere",
    "Stage",
    "Steer",
    "TeemError",
    "TeemWarning",
    "Terrain",
    "TileMap",
    "Tiles",
    "Water",
    "Wind",
    "World",
    "__version__",
    "bake",
    "behavior",
    "dataset",
    "fit",
    "load",
    "play",
    "restore",
    "routine",
    "setting",
    "sprite_sheet",
    "sweep",
    "view",
]

# Names are imported on first use, so that `import teem` and `teem --help` don't wait for Numba.
_HOMES = {
    "batch.datasets": ("dataset",),
    "batch.sweeps": ("sweep",),
    "batch.values": ("Between",),
    "behaviors.custom": ("Steer", "behavior"),
    "behaviors.view": ("AnimalsView",),
    "export.bake": ("bake",),
    "export.playback": ("Playback", "play"),
    "fitting": ("fit",),
    "habitat.biomes": ("Biomes",),
    "habitat.bounds": ("Bounds",),
    "habitat.city.city": ("City",),
    "habitat.habitat": ("Habitat",),
    "habitat.plants": ("Plants",),
    "habitat.reef": ("Reef",),
    "habitat.shapes": ("Box", "Capsule", "Cylinder", "Decor", "Extrusion", "Mesh", "Sphere"),
    "habitat.shapes.flat": ("Circle", "Polygon"),
    "habitat.shapes.tilemap": ("TileMap",),
    "habitat.terrain": ("Terrain",),
    "habitat.tiles": ("Tiles",),
    "habitat.water": ("Lake", "Water"),
    "habitat.wind": ("Wind",),
    "simulation.day": ("Day",),
    "routines.custom": ("routine",),
    "routines.view": ("RoutineView",),
    "scene.loading": ("load",),
    "scene.stage": ("Stage",),
    "settings": ("setting",),
    "simulation.events": ("Events",),
    "simulation.group": ("Group",),
    "simulation.poses": ("Poses",),
    "species.species": ("Species",),
    "simulation.view": ("Camera", "FollowCamera", "KeyframedCamera", "OrbitCamera", "Sky"),
    "simulation.restoring": ("restore",),
    "simulation.world": ("World",),
    "sprites": ("sprite_sheet",),
    "viewer": ("view",),
}


def __getattr__(name: str) -> Any:
    if name in ("bodies", "measure", "render", "sprites"):
        return importlib.import_module(f"teem.{name}")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"teem.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'teem' has no attribute {name!r}")


def _picture_of(world: Any) -> bytes | None:
    from teem.render.output.notebook import still

    return still(world)


def _looks_of(*arguments: Any, detail: int) -> dict[str, Any]:
    from teem.embedding.looks import looks_of

    return looks_of(*arguments, detail=detail)


display.picture_of, display.looks_of = _picture_of, _looks_of


def __dir__() -> list[str]:
    return list(__all__)
