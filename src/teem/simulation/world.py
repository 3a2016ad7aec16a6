"""A habitat, its animals and a clock."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, BinaryIO

from numpy.typing import ArrayLike

from teem.behaviors.base import BEHAVIORS
from teem.behaviors.custom import is_custom, prepare_custom
from teem.engine.rules import prepare_launchers
from teem.errors import TeemError, unknown
from teem.files import PathLike
from teem.habitat.bounds import Bounds
from teem.habitat.habitat import Habitat
from teem.habitat.terrain import Terrain
from teem.settings import Coordinate, Settings
from teem.simulation import snapshot
from teem.simulation.core import Core, WorldSettings
from teem.simulation.events import Events
from teem.simulation.group import Group
from teem.simulation.spawning import Placement
from teem.simulation.species import Species, check_species_keys, read_species
from teem.simulation.view import Camera, Sky


class _Observer(Settings):
    observer: tuple[Coordinate, Coordinate, Coordinate] | None


class World:
    """A habitat, its animals and a clock.

    Args:
        habitat: The place. By default, open air.
        threads: At most this many cores are used. The result is the same for any number.
        settings: `seed`, `tick_rate`, `dimensions`, `bounds`, `max_catch_up`, `sky` and `camera`.
    """

    def __init__(
        self, habitat: Habitat | None = None, *, threads: int | None = None, **settings: Any
    ) -> None:
        self._adopt(Core(_habitat(habitat) or Habitat(), WorldSettings(**settings), threads))

    def _adopt(self, core: Core) -> None:
        self._core = core
        self._groups = {name: Group(core, herd) for name, herd in core.herds.items()}

    def __repr__(self) -> str:
        animals = sum(map(len, self._groups.values()))
        return f"<World: {animals:,} animals in {len(self._groups)} groups, at {self.time:g} s>"

    @property
    def habitat(self) -> Habitat:
        return self._core.habitat

    @property
    def bounds(self) -> Bounds | None:
        return self._core.bounds

    @property
    def seed(self) -> int:
        return self._core.settings.seed

    @property
    def tick_rate(self) -> float:
        return self._core.settings.tick_rate

    @property
    def dimensions(self) -> int:
        return self._core.settings.dimensions

    @property
    def sky(self) -> Sky:
        return self._core.settings.sky

    @sky.setter
    def sky(self, sky: Sky) -> None:
        self._core.settings = self._core.settings.changed(sky=sky)

    @property
    def camera(self) -> Camera | None:
        """Where pictures are taken from. With None they frame the animals by themselves."""
        return self._core.settings.camera

    @camera.setter
    def camera(self, camera: Camera | None) -> None:
        self._core.settings = self._core.settings.changed(camera=camera)

    @property
    def observer(self) -> tuple[float, ...] | None:
        """Where the player or camera is. It frightens nobody."""
        return self._core.observer

    @observer.setter
    def observer(self, observer: ArrayLike | None) -> None:
        self._core.observer = _Observer(observer=observer).observer

    @property
    def tick(self) -> int:
        return self._core.clock.tick

    @property
    def time(self) -> float:
        """Seconds at the last tick."""
        return self._core.clock.time

    @property
    def groups(self) -> Mapping[str, Group]:
        """By name, in the order added."""
        return MappingProxyType(self._groups)

    @property
    def events(self) -> Events:
        """What the last `step` or `run` did. Edits between steps are reported with the next tick."""
        return self._core.events

    def add(
        self,
        species: PathLike | Species,
        *,
        count: int | None = None,
        at: ArrayLike | None = None,
        radius: float | None = None,
        name: str | None = None,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        **settings: Any,
    ) -> Group:
        """Add a group.

        Args:
            species: A preset's name, a species file or a `Species`.
            count: How many animals.
            at: (x, y) starts them at the species' own height there, and (x, y, z) is absolute.
            radius: They start within this of `at`. By default, room enough.
            name: Unique in the world. By default, the species' name.
            positions: Their exact places, instead of `at` and `radius`.
            velocities: One for each, or one for all. By default they cruise, roughly one way.
            settings: Changes to the species for this group, such as `behaviors={"cohesion": 8}`.
        """
        check_group_keys(settings)
        species = (species if isinstance(species, Species) else read_species(species)).changed(**settings)
        herd = self._core.new_herd(species.name if name is None else name, species)
        self._core.spawn(herd, Placement(count=count, at=at, radius=radius), positions, velocities)
        self._core.herds[herd.name] = herd
        group = self._groups[herd.name] = Group(self._core, herd)
        return group

    def remove(self, group: Group | str) -> None:
        """Remove a whole group, which frees its name."""
        name = group.name if isinstance(group, Group) and self._groups.get(group.name) is group else group
        if name not in self._groups:
            raise TeemError(unknown("group", name, self._groups))
        self._core.remove_herd(self._core.herds[str(name)])
        del self._groups[str(name)]

    def step(self, dt: float) -> None:
        """Run the whole ticks that `dt` seconds pay for and carry the rest over, up to `max_catch_up`."""
        self._core.check_idle()
        self._core.advance(self._core.clock.pay(dt))

    def run(self, seconds: float) -> None:
        """Run `round(seconds × tick_rate)` ticks. Poses then show the last one."""
        ticks = self._core.clock.ticks_in(seconds)
        self._core.advance(ticks)
        if ticks:
            self._core.clock.blend = 1.0

    def prepare(self) -> None:
        """Compile or load now all that this world may need, so that no later step waits."""
        # Rules have the same types in every world, so a small one that uses them all will do.
        everything = {name: kind.example() for name, kind in BEHAVIORS.items() if not is_custom(kind)}
        rehearsal = World(Habitat(Terrain.flat()), threads=1)
        rehearsal.add(Species(behaviors=everything), count=64, radius=200)
        rehearsal.step(1 / rehearsal.tick_rate)
        prepare_custom(rehearsal._core.plan(rehearsal._core.herds["animal"]).context)
        prepare_launchers(self._core.threads)

    def state_hash(self) -> str:
        """A digest of the state at the last tick."""
        return self._core.state_hash()

    def save(self, file: PathLike | BinaryIO, *, habitat: bool = True) -> None:
        """Write a snapshot. With `habitat=False` it is small, and `restore` must be given the habitat."""
        snapshot.save(self._core, file, with_habitat=habitat)


def restore(
    file: PathLike | BinaryIO,
    *,
    habitat: Habitat | None = None,
    functions: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]] = (),
    threads: int | None = None,
) -> World:
    """Read a snapshot.

    Args:
        file: What `World.save` wrote.
        habitat: The world's habitat, if it was left out.
        functions: Behaviors of your own that the world uses, unless they are registered already.
        threads: As for `World`.
    """
    world = World.__new__(World)
    world._adopt(snapshot.restore(file, _habitat(habitat), functions, threads))
    return world


def check_group_keys(keys: Iterable[str], more: Iterable[str] = ()) -> None:
    check_species_keys(keys, ("positions", "velocities", *Placement.model_fields, *more))


def _habitat(habitat: Habitat | None) -> Habitat | None:
    if habitat is not None and not isinstance(habitat, Habitat):
        raise TeemError(f"habitat should be a Habitat, such as Habitat(terrain=…), not {habitat!r}")
    return habitat
