"""A habitat, its animals and a clock."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from teem.errors import TeemError, TeemWarning, unknown
from teem.files import PathLike, keeps_sources, noting_inputs
from teem.habitat.bounds import Bounds
from teem.habitat.habitat import Habitat
from teem.habitat.shapes import Shape
from teem.habitat.solids import checked_shapes
from teem.habitat.tiles import Key, Tiles
from teem.habitat.wind import Wind
from teem.settings import Point, Settings, setting
from teem.simulation.core import STAGES, Core, processor_for
from teem.simulation.day import Day
from teem.simulation.directing import Action, Cue
from teem.simulation.events import Events
from teem.simulation.gpu_precompile import rehearse_on_gpu
from teem.simulation.group import Group
from teem.simulation.inputs.chunks import push_chunk
from teem.simulation.inputs.handles import Chunk, Perch, Solid, perch_places
from teem.simulation.inputs.markers import Marker
from teem.simulation.inputs.perch_removal import Clearing, remove_perches
from teem.simulation.inputs.threats import MOST_THREATS, Danger, Threat, startle
from teem.simulation.inputs.triggers import Trigger, Zone
from teem.simulation.precompile import prepare_own, rehearse, rehearse_open_air
from teem.simulation.sources import source_files
from teem.simulation.spawning import arrivals
from teem.simulation.spawning.first_state import Placement
from teem.simulation.storage import snapshot
from teem.simulation.view import AnyCamera, Sky, checked_camera
from teem.simulation.world_settings import WorldSettings
from teem.species.species import Species, SpeciesSource, check_species_keys, check_sprites, read_species
from teem.typos import Strict, checks_keywords


class _Observer(Settings):
    observer: Point | None


class _Kind(Settings):
    kind: str = setting(min_length=1, max_length=100)


class World(Strict):
    """A habitat, its animals and a clock.

    Args:
        habitat: The place. By default, open air.
        threads: At most this many cores are used. The result is the same for any number.
        device: "cpu", or "cuda" for an NVIDIA card. "cuda:1" is the second one.
        settings: `seed`, `tick_rate`, `dimensions`, `view`, `bounds`, `max_catch_up`, `warmup`,
            `view_distance`, `sleep_distance`, `day`, `wind`, `current`, `sky` and `camera`.
    """

    _sources: Collection[Path] = ()
    _missing_habitat = ""
    """Of a bake whose habitat can't be shown, the reason."""

    def __init__(
        self,
        habitat: Habitat | None = None,
        *,
        threads: int | None = None,
        device: str = "cpu",
        **settings: Any,
    ) -> None:
        habitat = _habitat(habitat) or Habitat()
        if habitat.tilemap:
            settings.setdefault("dimensions", 2)
        self._adopt(Core(habitat, WorldSettings(**settings), processor_for(device, threads)))
        if self.dimensions == 2 and self._core.settings.sky != Sky():
            warnings.warn("sky: has no effect in 2D, where the light is fixed; leave it out", TeemWarning, 2)
        if self._core.streamer:
            self._core.streamer.catch_up(wholly=True)
            self.habitat.solids.changes.clear()

    def _adopt(self, core: Core) -> None:
        self._core = core
        self._groups = {name: Group(core, herd) for name, herd in core.herds.items()}

    def __repr__(self) -> str:
        animals = sum(map(len, self._groups.values()))
        return f"<World: {animals:,} animals in {len(self._groups)} groups, at {self.time:g} s>"

    def _repr_png_(self) -> bytes | None:
        """A notebook shows a world as a picture, or as text where there is no OpenGL."""
        from teem.render.output.notebook import still

        return still(self)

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
    def device(self) -> str:
        """Where it runs: `cpu`, or a card such as `cuda:0`."""
        return self._core.processor.name

    @property
    def tick_rate(self) -> float:
        return self._core.settings.tick_rate

    @property
    def dimensions(self) -> int:
        return self._core.settings.dimensions

    @property
    def view(self) -> str:
        """In 2D, "top" or "side"."""
        return self._core.settings.view

    @property
    def view_distance(self) -> float:
        return self._core.settings.view_distance

    @property
    def sky(self) -> Sky:
        """With a day, its sun is where the hour puts it."""
        sky, day = self._core.settings.sky, self._core.settings.day
        return sky if day is None else day.lit(sky, self._core.shot_time)

    @sky.setter
    def sky(self, sky: Sky) -> None:
        self._core.settings = self._core.settings.changed(sky=sky)

    @property
    def hour(self) -> float | None:
        """From 0 up to 24, or None without a day. Setting it gives the world one."""
        day = self._core.settings.day
        return None if day is None else day.hour_at(self._core.shot_time)

    @hour.setter
    def hour(self, hour: float) -> None:
        day = (self._core.settings.day or Day()).changed(hour=hour)
        self._core.check_idle()
        if day.hour == self.hour:
            return
        self._core.settings = self._core.settings.changed(
            day=day.changed(hour=day.hour_at(-self._core.shot_time))
        )

    @property
    def wind(self) -> Wind | None:
        return self._core.settings.wind

    @wind.setter
    def wind(self, wind: Wind | None) -> None:
        self._core.change_settings(wind=wind)

    @property
    def current(self) -> Wind | None:
        return self._core.settings.current

    @current.setter
    def current(self, current: Wind | None) -> None:
        self._core.change_settings(current=current)

    @property
    def camera(self) -> AnyCamera | None:
        """Where pictures are taken from. With None they frame the animals by themselves."""
        return self._core.settings.camera

    @camera.setter
    def camera(self, camera: AnyCamera | None) -> None:
        self._core.settings = self._core.settings.changed(camera=checked_camera(camera))

    @property
    def observer(self) -> tuple[float, ...] | None:
        """Where the player or camera is. It loads tiles and wakes animals, and frightens nobody."""
        return self._core.observer

    @observer.setter
    def observer(self, observer: ArrayLike | None) -> None:
        place = _Observer(observer=observer).observer
        if place is not None and len(place) < self.dimensions:
            raise TeemError(f"observer: should be x, y and z, not {observer!r}")
        self._core.observer = place and (*place, 0.0)[:3]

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
    def solids(self) -> Mapping[str, Solid]:
        """What `add_solid` has added, by name. The next seven are alike."""
        return MappingProxyType(self._core.handles[Solid.noun])

    @property
    def perches(self) -> Mapping[str, Perch]:
        return MappingProxyType(self._core.handles[Perch.noun])

    @property
    def threats(self) -> Mapping[str, Threat]:
        return MappingProxyType(self._core.handles[Threat.noun])

    @property
    def markers(self) -> Mapping[str, Marker]:
        return MappingProxyType(self._core.handles[Marker.noun])

    @property
    def triggers(self) -> Mapping[str, Trigger]:
        return MappingProxyType(self._core.handles[Trigger.noun])

    @property
    def timeline(self) -> Mapping[str, Action]:
        return MappingProxyType(self._core.handles[Action.noun])

    @property
    def cues(self) -> Mapping[str, Cue]:
        return MappingProxyType(self._core.handles[Cue.noun])

    @property
    def chunks(self) -> Mapping[Key, Chunk]:
        return MappingProxyType({chunk.key: chunk for chunk in self._core.handles[Chunk.noun].values()})

    @property
    def stage_times(self) -> Mapping[str, float]:
        """The seconds that each stage of the last tick took on this machine."""
        return dict(zip(STAGES, np.diff(self._core.stage_marks).tolist(), strict=True))

    @property
    def events(self) -> Events:
        """What the last `step` or `run` did. Edits between steps are reported with the next tick."""
        return self._core.events

    @keeps_sources
    def add(
        self,
        species: Species | SpeciesSource,
        *,
        count: int | None = None,
        at: ArrayLike | None = None,
        radius: float | None = None,
        name: str | None = None,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        seated: bool | str | Sequence[str] | Mapping[str, Any] = False,
        **settings: Any,
    ) -> Group:
        """Add a group.

        Args:
            species: A preset's name, a species file, a `Species`, or a mix such as
                `{"monarch": 3, "morpho": 1}`. A list mixes in equal shares.
            count: How many animals. Without it, the species' density fills its biomes, tile by tile.
            at: (x, y) starts them at the species' own height there, and (x, y, z) is absolute.
                Without it, they start where it suits the species.
            radius: They start within this of `at`. By default, room enough.
            name: Unique in the world. By default, the species' name.
            positions: Their exact places, instead of `at` and `radius`.
            velocities: One for each, or one for all. By default they cruise, roughly one way.
            seated: Start on free perches, within the radius if there is one: true, some kinds, or
                `{"kinds": …, "on": …}` with the names of solids or perches.
            settings: Changes to the species for this group, such as `behaviors={"cohesion": 8}`.
        """
        check_group_keys(settings)
        species = (species if isinstance(species, Species) else read_species(species)).tuned(settings)
        if species.body.model:
            species.body.model.check(species.body.shape)
        check_sprites(species)
        placement = Placement(count=count, at=at, radius=radius, seated=seated)
        herd = arrivals.add_herd(
            self._core, species.name if name is None else name, species, placement, positions, velocities
        )
        group = self._groups[herd.name] = Group(self._core, herd)
        return group

    def remove(self, group: Group | str) -> None:
        """Remove a whole group, which frees its name."""
        name = group.name if isinstance(group, Group) and self._groups.get(group.name) is group else group
        if name not in self._groups:
            raise TeemError(unknown("group", name, self._groups))
        self._core.remove_herd(self._core.herds[str(name)])
        del self._groups[str(name)]

    def add_solid(self, shape: Shape, *, name: str | None = None) -> Solid:
        """Add a shape such as `teem.Box(…)`, which can be moved and removed. Animals in its way leave it."""
        name, (shape,) = self._core.free_name(Solid.noun, name), checked_shapes([shape], "shape")
        if not len(shape.pieces.radii):
            raise TeemError("shape: this tile map has nothing solid; check its `solid`")
        serial = self.habitat.solids.add(shape)
        solid = self._keep(Solid(self._core, name, serial))
        solid._find_perches()
        return solid

    def add_perch(self, at: ArrayLike, *, kind: str = "perch", name: str | None = None) -> Perch:
        """Add a place for an animal's feet, or an array of them. With x and y alone it is on the ground."""
        name, places = self._core.free_name(Perch.noun, name), perch_places(self._core, at)
        first = self.habitat.perches.add(places, _Kind(kind=kind).kind)
        self.habitat.found.make_way(places)
        return self._keep(Perch(self._core, name, first))

    def remove_perches(
        self,
        ids: ArrayLike | None = None,
        *,
        at: ArrayLike | None = None,
        radius: float | None = None,
        kinds: str | Sequence[str] | None = None,
    ) -> int:
        """Remove the perches that fit all that is given, and return how many. Who sits there takes off.

        With x and y alone, `at` and `radius` take in every height.
        """
        return remove_perches(self._core, ids, Clearing(at=at, radius=radius, kinds=kinds))

    def add_threat(
        self, at: ArrayLike, radius: float = 10.0, *, style: str = "run_away", name: str | None = None
    ) -> Threat:
        """Add something that animals mind when they are within `radius`. Move it at each frame.

        With the `style` "run_away" they turn and flee, and with "run_around" they veer and pass close by.
        """
        if len(self.threats) >= MOST_THREATS:
            raise TeemError(
                f"a world holds at most {MOST_THREATS:,} threats; remove those far from any animal"
            )
        return self._keep(
            Threat(self._core, self._core.free_name(Threat.noun, name), at=at, radius=radius, style=style)
        )

    def add_marker(self, at: ArrayLike, *, name: str | None = None) -> Marker:
        """Add a point to move about, which a tether or the mode "cluster" can follow."""
        return self._keep(Marker(self._core, self._core.free_name(Marker.noun, name), at=at))

    def add_trigger(
        self, at: ArrayLike, radius: float | None = None, *, name: str | None = None, **settings: Any
    ) -> Trigger:
        """Add a zone that switches modes while the observer or a threat is inside.

        `settings` are `mode`, `leave`, `blend`, `around`, `groups`, `by`, and `size` for a box.
        """
        zone = Zone(at=at, radius=radius, **settings)
        trigger = Trigger(self._core, self._core.free_name(Trigger.noun, name), **dict(zone))
        trigger._check_names()
        return self._keep(trigger)

    def schedule(self, time: float, do: str, *, name: str | None = None, **settings: Any) -> Action:
        """Add to the timeline: at `time`, do "mode", "startle", "land", "release" or "move"."""
        return self._keep(Action.checked(self._core, name, time=time, do=do, **settings))

    def add_cue(
        self,
        group: Group | str,
        time: float,
        *,
        at: ArrayLike | Marker | str | None = None,
        perch: Perch | str | int | None = None,
        animal: int | None = None,
        stay: float = 1.0,
        name: str | None = None,
    ) -> Cue:
        """Have a group's center pass `at` a point at `time`, or one of its animals land on a `perch` then.

        `animal` is an id, and `stay` is its seconds on the perch. A cue beyond their limits is refused here.
        """
        return self._keep(
            Cue.checked(
                self._core, name, group=group, time=time, at=at, perch=perch, animal=animal, stay=stay
            )
        )

    def add_chunk(
        self,
        key: Key,
        heights: ArrayLike,
        *,
        biomes: ArrayLike | None = None,
        solids: Sequence[Shape] = (),
        perches: ArrayLike = (),
    ) -> Chunk:
        """Add a tile of ground to a world whose terrain is `Tiles.pushed(…)`.

        Args:
            key: Its column and row. Tile (0, 0) has its south-west corner at the origin.
            heights: (samples, samples) with row 0 north, or one number. Neighbors share their edges.
            biomes: Names, shaped likewise. By default, meadow.
            solids: Shapes that go when the chunk goes.
            perches: (n, 3) places that do too.
        """
        return push_chunk(self._core, key, heights, biomes, solids, perches)

    def startle(self, at: ArrayLike, radius: float) -> None:
        """Frighten the animals within `radius` once. They scatter, and those that sit take off."""
        startle(self._core, Danger(at=at, radius=radius))

    def _keep(self, handle: Any) -> Any:
        self._core.handles[handle.noun][handle.name] = handle
        return handle

    def step(self, dt: float) -> None:
        """Run the whole ticks that `dt` seconds pay for and carry the rest over, up to `max_catch_up`."""
        self._core.check_idle()
        self._core.advance(self._core.clock.pay(dt), dt)

    def run(self, seconds: float) -> None:
        """Run `round(seconds × tick_rate)` ticks. Poses then show the last one."""
        ticks = self._core.clock.ticks_in(seconds)
        self._core.advance(ticks, seconds if seconds <= self._core.clock.max_catch_up else None)
        if ticks:
            self._core.clock.blend = 1.0

    def prepare(self) -> None:
        """Compile or load now all that this world may need, so that no later step waits."""
        if self._core.processor.is_gpu:
            rehearse_on_gpu(World, self.device)
        else:
            rehearse(World(Habitat(Tiles.pushed(tile_size=4096, samples=2)), threads=1))
            rehearse_open_air(World(threads=1))
        prepare_own(self._core)

    def state_hash(self) -> str:
        """A digest of the state at the last tick."""
        return self._core.state_hash()

    def save(self, file: PathLike | BinaryIO, *, habitat: bool = True) -> None:
        """Write a snapshot. With `habitat=False` it is small, and `restore` must be given the habitat."""
        with noting_inputs(source_files(self)):
            snapshot.save(self._core, file, with_habitat=habitat)


@checks_keywords
def restore(
    file: PathLike | BinaryIO,
    *,
    habitat: Habitat | None = None,
    functions: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]] = (),
    threads: int | None = None,
    device: str = "cpu",
) -> World:
    """Read a snapshot.

    Args:
        file: What `World.save` wrote.
        habitat: The world's habitat, if it was left out.
        functions: The height and biome functions of its `Tiles`, and behaviors and routines of your
            own that aren't registered yet.
        threads: As for `World`.
        device: Likewise. It needn't be the one that the world was saved on.
    """
    world = World.__new__(World)
    world._adopt(snapshot.restore(file, _habitat(habitat), functions, processor_for(device, threads)))
    return world


def check_group_keys(keys: Iterable[str], more: Iterable[str] = ()) -> None:
    check_species_keys(keys, ("positions", "velocities", *Placement.model_fields, *more))


def _habitat(habitat: Habitat | None) -> Habitat | None:
    if habitat is not None and not isinstance(habitat, Habitat):
        raise TeemError(f"habitat should be a Habitat, such as Habitat(terrain=…), not {habitat!r}")
    return habitat
