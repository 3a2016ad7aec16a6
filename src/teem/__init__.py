"""teem fills a world with life."""

import importlib
from typing import TYPE_CHECKING, Any

from teem.errors import TeemError, TeemWarning
from teem.version import __version__

if TYPE_CHECKING:
    from teem.behaviors.custom import Steer, behavior
    from teem.behaviors.view import AnimalsView
    from teem.export.bake import bake
    from teem.habitat.bounds import Bounds
    from teem.habitat.habitat import Habitat
    from teem.habitat.terrain import Terrain
    from teem.scene.loading import load
    from teem.settings import setting
    from teem.simulation.events import Events
    from teem.simulation.group import Group
    from teem.simulation.poses import Poses
    from teem.simulation.species import Species
    from teem.simulation.view import Camera, Sky
    from teem.simulation.world import World, restore

__all__ = [
    "AnimalsView",
    "Bounds",
    "Camera",
    "Events",
    "Group",
    "Habitat",
    "Poses",
    "Sky",
    "Species",
    "Steer",
    "TeemError",
    "TeemWarning",
    "Terrain",
    "World",
    "__version__",
    "bake",
    "behavior",
    "load",
    "restore",
    "setting",
]

# Names are imported on first use, so that `import teem` and `teem --help` don't wait for Numba.
_HOMES = {
    "behaviors.custom": ("Steer", "behavior"),
    "behaviors.view": ("AnimalsView",),
    "export.bake": ("bake",),
    "habitat.bounds": ("Bounds",),
    "habitat.habitat": ("Habitat",),
    "habitat.terrain": ("Terrain",),
    "scene.loading": ("load",),
    "settings": ("setting",),
    "simulation.events": ("Events",),
    "simulation.group": ("Group",),
    "simulation.poses": ("Poses",),
    "simulation.species": ("Species",),
    "simulation.view": ("Camera", "Sky"),
    "simulation.world": ("World", "restore"),
}


def __getattr__(name: str) -> Any:
    if name == "render":
        return importlib.import_module("teem.render")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"teem.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'teem' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
