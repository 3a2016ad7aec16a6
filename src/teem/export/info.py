"""What a writer is told about a bake, besides its frames."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from teem.export.tracks import NamedShape
from teem.simulation.world import World
from teem.species.body import Body
from teem.species.species import Species

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class GroupInfo:
    name: str
    species: Species
    state_names: tuple[str, ...]
    clip_names: tuple[str, ...]
    bodies: Mapping[str, Body]
    """The bodies, by the name of each kind."""


@dataclass(frozen=True)
class BakeInfo:
    fps: float
    groups: tuple[GroupInfo, ...]
    stage: Callable[[], World]
    """A world with the habitat, the sky and the camera. Ask for it before the first frame."""
    origin: Vector
    """The place that formats of 32-bit numbers count from."""
    wrap: Vector = (0.0, 0.0, 0.0)
    """The size of the box along each axis on which animals wrap around, and else 0."""
    solids: Mapping[int, NamedShape] = field(default_factory=dict)
    """The solids of the stage that frames tell of, by serial."""
    loop: bool = False
    """Whether the frame after the last is frame 0."""
    with_habitat: bool = True
    with_meshes: bool = False
    """Whether an NPZ also holds the habitat as plain meshes."""
    detail: int | None = None
    """The level of the pose tables to show, from 0, the finest. By default, what suits the count."""
