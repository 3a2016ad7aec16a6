"""What a world was made from: its files, which no output may replace, and the textures that they lacked."""

from pathlib import Path
from typing import TYPE_CHECKING

from teem.errors import TeemError
from teem.files import sources_of
from teem.species.body import Body

if TYPE_CHECKING:
    from teem.simulation.world import World

_CURE = "To go without, set allow_missing_textures = true on it"


def source_files(world: "World") -> set[Path]:
    shapes = [shape for _, shape in world.habitat.solids.shapes()]
    files = sources_of(world, world.habitat.land, *world.groups.values())
    for shape in shapes:
        files |= shape._source_files()
    for body in _bodies(world):
        for each in filter(None, (body.model, body.sprite)):
            files |= each.source_files()
    return files


def check_textures(world: "World", *, bodies: bool = True, habitat: bool = True) -> None:
    """A game goes on without a texture, but a film or a bake would not be what was asked for."""
    for body in _bodies(world) if bodies else []:
        check_model_textures(body)
    if habitat:
        if world._missing_habitat:
            raise TeemError(world._missing_habitat)
        for _, shape in world.habitat.solids.shapes():
            if missing := shape._missing_textures():
                raise TeemError(f"{shape.describe()}: {missing[0]}. {_CURE}")


def check_model_textures(body: Body) -> None:
    if body.model and (missing := body.model.missing_textures()):
        raise TeemError(f"{body.model.file}: {missing[0]}. {_CURE}")


def _bodies(world: "World") -> list[Body]:
    return [body for group in world.groups.values() for body in group.bodies.values()]
