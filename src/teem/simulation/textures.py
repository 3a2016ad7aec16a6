"""Refusing to film or bake a world whose files lack their textures."""

from teem.errors import TeemError
from teem.habitat.habitat import state_of
from teem.simulation.world import World
from teem.species.body import Body
from teem.species.body_model import missing_textures

_CURE = "To go without, set allow_missing_textures = true on it"


def check_textures(world: World, *, habitat: bool = True) -> None:
    """A game goes on without a texture, but a film or a bake would not be what was asked for."""
    for group in world.groups.values():
        for body in group.bodies.values():
            check_model_textures(body)
    if habitat:
        if world._missing_habitat:
            raise TeemError(world._missing_habitat)
        for _, shape in state_of(world.habitat).solids.shapes():
            if missing := shape._missing_textures():
                raise TeemError(f"{shape.describe()}: {missing[0]}. {_CURE}")


def check_model_textures(body: Body) -> None:
    if body.model and (missing := missing_textures(body.model)):
        raise TeemError(f"{body.model.file}: {missing[0]}. {_CURE}")
