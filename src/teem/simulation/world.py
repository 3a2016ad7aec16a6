"""A habitat, its animals and a clock."""

import functools
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from teem import display
from teem.errors import TeemError, TeemWarning, unknown
from teem.files import PathLike, keeps_sources, noting_inputs, sources_of
from teem.habitat.bounds import Bounds
from teem.habitat.habitat import Habitat, checked_habitat, habitat_showing, state_of
from teem.habitat.landmarks import point_from
from teem.habitat.shapes import Shape, local_pieces
from teem.habitat.solids import checked_shapes
from teem.habitat.tiles import Key
from teem.habitat.wind import Wind
from teem.settings import Point, Settings, setting
from teem.simulation.clock import duration
from teem.simulation.day import Day, sky_at
from teem.simulation.devices import processor_for
from teem.simulation.directing.cues import Cue
from teem.simulation.directing.timeline import Action
from teem.simulation.events import Events
from teem.simulation.group import Group
from teem.simulation.inputs.chunks import Chunk, load_chunk
from teem.simulation.inputs.frights import ThreatSettings
from teem.simulation.inputs.handles import Perch, Solid, perch_places
from teem.simulation.inputs.markers import Marker
from teem.simulation.inputs.perch_removal import PerchFilter, remove_perches
from teem.simulation.inputs.threats import Threat
from teem.simulation.inputs.triggers import Trigger, TriggerSettings
from teem.simulation.precompile import compile_kernels, prepare_own
from teem.simulation.spawning.placement import Placement
from teem.simulation.storage import packing, snapshot
from teem.simulation.view import AnyCamera, Sky, checked_camera
from teem.simulation.world_data import TIMED_STAGES
from teem.simulation.world_play import Playing
from teem.simulation.world_settings import WorldSettings
from teem.simulation.world_state import WorldState
from teem.species.body_file import files_of
from teem.species.body_model import check_model
from teem.species.species import Species, SpeciesSource, check_species_keys, check_sprites, read_species


class _Observer(Settings):
    observer: Point | None


class _Detail(Settings):
    detail: int = setting(ge=0, le=3)


class _Kind(Settings):
    kind: str = setting(min_length=1, max_length=100)


class World(Playing):
    """A habitat, its animals and a clock.

    Args:
        habitat: The place. By default, open air.
        threads: At most this many cores are used. The result is the same for any number.
        device: "cpu", or "cuda" for an NVIDIA card. "cuda:1" is the second one.
        settings: `seed`, `tick_rate`, `dimensions`, `view`, `lift`, `bounds`, `max_catch_up`, `warmup`,
            `view_distance`, `sleep_distance`, `budget`, `day`, `wind`, `current`, `observed`, `sky` and
            `camera`.
    """

    _sources: Collection[Path] = ()
    _missing_habitat = ""
    """For a bake whose habitat can't be shown, the reason why."""

    def __init__(
        self,
        habitat: Habitat | None = None,
        *,
        threads: int | None = None,
        device: str = "cpu",
        **settings: Any,
    ) -> None:
        habitat = Habitat() if habitat is None else checked_habitat(habitat)
        if habitat.tilemap:
            settings.setdefault("dimensions", 2)
        own, processor = WorldSettings(**settings), processor_for(device, threads)
        self._adopt(WorldState(processor.heap, state_of(habitat).land, own, processor))
        if self.dimensions == 2 and self._environment.settings.sky != Sky():
            warnings.warn("sky: has no effect in 2D, where the light is fixed; leave it out", TeemWarning, 2)
        if self._state.streamer:
            self._state.streamer.catch_up(wholly=True)
            self._environment.habitat.solids.forget_changes()

    def _adopt(self, state: WorldState) -> None:
        self._state, self._environment = state, state.environment
        self._habitat = habitat_showing(state.environment.habitat)
        self._groups = {name: Group(state, group) for name, group in state.groups.items()}

    def __repr__(self) -> str:
        animals = sum(map(len, self._groups.values()))
        return f"<World: {animals:,} animals in {len(self._groups)} groups, at {self.time:g} s>"

    def _repr_png_(self) -> bytes | None:
        """A notebook shows a world as a picture, or as text where there is no OpenGL."""
        return display.picture_of(self)

    @property
    def habitat(self) -> Habitat:
        return self._habitat

    @property
    def bounds(self) -> Bounds | None:
        return self._environment.bounds

    @property
    def seed(self) -> int:
        return self._environment.settings.seed

    @property
    def device(self) -> str:
        """Where it runs: `cpu`, or a card such as `cuda:0`."""
        return self._state.processor.name

    @property
    def tick_rate(self) -> float:
        return self._environment.settings.tick_rate

    @property
    def dimensions(self) -> int:
        return self._environment.settings.dimensions

    @property
    def view(self) -> str:
        """In 2D, "top", "side" or "overhead"."""
        return self._environment.settings.view

    @property
    def view_distance(self) -> float:
        return self._environment.settings.view_distance

    @property
    def budget(self) -> int | None:
        """A tick does no more work than this many animals at the full rate, unless those near need it."""
        return self._environment.settings.budget

    @budget.setter
    def budget(self, budget: int | None) -> None:
        self._state.clock.check_idle()
        self._environment.settings = self._environment.settings.changed(budget=budget)
        self._environment.budget = self._environment.settings.budget or 0

    @property
    def sky(self) -> Sky:
        """With a day, its sun is where the hour puts it."""
        sky, day = self._environment.settings.sky, self._environment.settings.day
        return sky if day is None else sky_at(day, sky, self.hour or 0.0)

    @sky.setter
    def sky(self, sky: Sky) -> None:
        self._environment.settings = self._environment.settings.changed(sky=sky)

    @property
    def hour(self) -> float | None:
        """From 0 up to 24, or None without a day. Setting it gives the world one."""
        day = self._environment.day
        return day.now if day.exists else None

    @hour.setter
    def hour(self, hour: float) -> None:
        day = (self._environment.settings.day or Day()).changed(hour=hour)
        self._state.clock.check_idle()
        if day.hour == self.hour:
            return
        self._environment.set_day(day)
        self._environment.set_day(
            day.changed(hour=self._environment.day.hour_at(-self._state.clock.shot_time))
        )

    @property
    def wind(self) -> Wind | None:
        return self._environment.settings.wind

    @wind.setter
    def wind(self, wind: Wind | None) -> None:
        self._change_flows(wind=wind)

    @property
    def current(self) -> Wind | None:
        return self._environment.settings.current

    @current.setter
    def current(self, current: Wind | None) -> None:
        self._change_flows(current=current)

    def _change_flows(self, **flows: Wind | None) -> None:
        self._state.clock.check_idle()
        self._state.change_flows(**flows)

    @property
    def camera(self) -> AnyCamera | None:
        """Where pictures are taken from. With None they frame the animals by themselves."""
        return self._environment.settings.camera

    @camera.setter
    def camera(self, camera: AnyCamera | None) -> None:
        self._environment.settings = self._environment.settings.changed(camera=checked_camera(camera))

    @property
    def observer(self) -> tuple[float, ...] | None:
        """Where the player or camera is. It loads tiles and wakes animals, and frightens nobody."""
        return self._state.registry.observer

    @observer.setter
    def observer(self, observer: ArrayLike | None) -> None:
        place = _Observer(observer=observer).observer
        if place is not None and len(place) < self.dimensions:
            raise TeemError(f"observer: should be x, y and z, not {observer!r}")
        self._state.registry.observer = place and (*place, 0.0)[:3]

    @property
    def tick(self) -> int:
        return self._state.clock.tick

    @property
    def time(self) -> float:
        """Seconds at the last tick."""
        return self._state.clock.time

    @property
    def groups(self) -> Mapping[str, Group]:
        """By name, in the order added."""
        return MappingProxyType(self._groups)

    @property
    def solids(self) -> Mapping[str, Solid]:
        """What `add_solid` has added, by name."""
        return MappingProxyType(self._state.registry["solid"])

    @property
    def perches(self) -> Mapping[str, Perch]:
        """What `add_perch` has added, by name."""
        return MappingProxyType(self._state.registry["perch"])

    @property
    def threats(self) -> Mapping[str, Threat]:
        """What `add_threat` has added, by name."""
        return MappingProxyType(self._state.registry["threat"])

    @property
    def markers(self) -> Mapping[str, Marker]:
        """What `add_marker` has added, by name."""
        return MappingProxyType(self._state.registry["marker"])

    @property
    def triggers(self) -> Mapping[str, Trigger]:
        """What `add_trigger` has added, by name."""
        return MappingProxyType(self._state.registry["trigger"])

    @property
    def timeline(self) -> Mapping[str, Action]:
        """What `schedule` has added, by name."""
        return MappingProxyType(self._state.registry["action"])

    @property
    def cues(self) -> Mapping[str, Cue]:
        """What `add_cue` has added, by name."""
        return MappingProxyType(self._state.registry["cue"])

    @property
    def chunks(self) -> Mapping[Key, Chunk]:
        """What `add_chunk` has added, by key."""
        return MappingProxyType({chunk.key: chunk for chunk in self._state.registry["chunk"].values()})

    @property
    def stage_times(self) -> Mapping[str, float]:
        """The seconds that each stage of the last tick took on this machine."""
        return dict(zip(TIMED_STAGES, (np.diff(self._state.stage_marks) / 1e9).tolist(), strict=True))

    @property
    def events(self) -> Events:
        """What the last `step` or `run` did. Edits between steps are reported with the next tick."""
        return self._state.events

    @keeps_sources
    def add(
        self,
        species: Species | SpeciesSource,
        *,
        count: int | None = None,
        at: ArrayLike | None = None,
        radius: float | None = None,
        place: str | None = None,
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
            place: Instead of `at`, the name of one of a Tiled map's `places`.
            name: Unique in the world. By default, the species' name.
            positions: Their exact places, instead of `at` and `radius`.
            velocities: One for each, or one for all. By default they cruise, roughly one way.
            seated: Start on free perches, within the radius if there is one: true, some kinds, or
                `{"kinds": …, "on": …}` with the names of solids or perches.
            settings: Changes to the species for this group, such as `behaviors={"cohesion": 8}`.
        """
        check_group_keys(settings)
        species = (species if isinstance(species, Species) else read_species(species))._tuned(settings)
        if species.body.model:
            check_model(species.body.model, species.body.shape)
        check_sprites(species)
        placement = Placement(count=count, at=at, radius=radius, place=place, seated=seated)
        self._state.clock.check_idle()
        name = species.name if name is None else name
        added = self._state.arrivals.add_group(name, species, placement, positions, velocities)
        self._groups[added.name] = Group(self._state, added)
        return self._groups[added.name]

    def remove(self, group: Group | str) -> None:
        """Remove a whole group, which frees its name."""
        name = group.name if isinstance(group, Group) and self._groups.get(group.name) is group else group
        if name not in self._groups:
            raise TeemError(unknown("group", name, self._groups))
        self._state.clock.check_idle()
        self._state.groups.remove(self._state.groups[str(name)])
        self._state.pipelines.follow_groups()
        del self._groups[str(name)]

    def add_solid(self, shape: Shape, *, name: str | None = None) -> Solid:
        """Add a shape such as `teem.Box(…)`, which can be moved and removed. Animals in its way leave it."""
        name, (shape,) = self._state.registry.free_name("solid", name), checked_shapes([shape], "shape")
        if not len(local_pieces(shape).radii):
            raise TeemError("shape: this tile map has nothing solid; check its `solid`")
        serial = self._environment.habitat.solids.add(shape)
        solid = self._keep(self._state.new_handle("solid", name, serial=serial))
        solid._find_perches()
        return solid

    def add_perch(self, at: ArrayLike, *, kind: str = "perch", name: str | None = None) -> Perch:
        """Add a place for an animal's feet, or an array of them. With x and y alone it is on the ground."""
        name, places = (
            self._state.registry.free_name("perch", name),
            perch_places(self._environment, at),
        )
        first = self._environment.habitat.perches.add(places, _Kind(kind=kind).kind)
        self._environment.habitat.found.remove_near(places)
        return self._keep(self._state.new_handle("perch", name, first=first))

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
        self._state.clock.check_idle()
        return remove_perches(
            self._environment.habitat.perches, ids, PerchFilter(at=at, radius=radius, kinds=kinds)
        )

    def add_threat(
        self, at: ArrayLike, radius: float = 10.0, *, style: str = "run_away", name: str | None = None
    ) -> Threat:
        """Add something that animals mind when they are within `radius`. Move it at each frame.

        With the `style` "run_away" they turn and flee, and with "run_around" they veer and pass close by.
        With "wary" they mind how fast and how directly it comes, and tame ones let it come nearer.
        """
        return self._keep(self._named("threat", name, at=at, radius=radius, style=style))

    def add_marker(self, at: ArrayLike, *, name: str | None = None) -> Marker:
        """Add a point to move about, which a tether or the mode "cluster" can follow."""
        return self._keep(self._named("marker", name, at=at))

    def add_trigger(
        self, at: ArrayLike, radius: float | None = None, *, name: str | None = None, **settings: Any
    ) -> Trigger:
        """Add a zone that switches modes while the observer or a threat is inside.

        `settings` are `mode`, `leave`, `blend`, `around`, `groups`, `by`, and `size` for a box.
        """
        zone = TriggerSettings(at=at, radius=radius, **settings)
        return self._keep(self._named("trigger", name, is_new=True, **dict(zone)))

    def schedule(self, time: float, do: str, *, name: str | None = None, **settings: Any) -> Action:
        """Add to the timeline: at `time`, do "mode", "startle", "land", "release" or "move"."""
        return self._keep(Action._checked(self._state.director, name, time=time, do=do, **settings))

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
            Cue._checked(
                self._state.director,
                name,
                group=group,
                time=time,
                at=at,
                perch=perch,
                animal=animal,
                stay=stay,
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
            biomes: Names, in the shape of `heights`. By default, meadow.
            solids: Shapes that go when the chunk goes.
            perches: (n, 3) places that go when the chunk goes.
        """
        self._state.clock.check_idle()
        key = load_chunk(self._environment.habitat, key, heights, biomes, solids, perches)
        assert self._state.streamer is not None
        self._state.streamer.settle(list(self._state.groups.values()), [key])
        return self._keep(self._state.new_handle("chunk", f"{key[0]} {key[1]}", key=key))

    def startle(self, at: ArrayLike, radius: float) -> None:
        """Frighten the animals within `radius` once. They scatter, and those that sit take off."""
        self._state.clock.check_idle()
        danger = ThreatSettings(at=at, radius=radius)
        self._state.frights.startle(point_from(danger.at), danger.radius)

    def step(self, dt: float) -> None:
        """Run the whole ticks that `dt` seconds pay for and carry the rest over, up to `max_catch_up`."""
        self._state.step(duration(dt, "dt"))

    def run(self, seconds: float) -> None:
        """Run `round(seconds × tick_rate)` ticks. Poses then show the last one."""
        ticks = self._state.clock.ticks_in(seconds)
        self._state.advance(ticks, seconds if seconds <= self._state.clock.max_catch_up else 0.0)
        if ticks:
            self._state.clock.blend = 1.0

    def load_tiles(self) -> None:
        """Load the tiles in view and their animals now. After a teleport, ticks take a moment over that."""
        self._state.clock.check_idle()
        if self._state.streamer:
            self._state.streamer.catch_up()

    def prepare(self) -> None:
        """Do now all that this world may need, so that no later step waits. A GPU compiles its kernels."""
        if self.device != "cpu":
            compile_kernels(World, self.device)
        prepare_own(self._state)

    def state_hash(self) -> str:
        """A digest of the state at the last tick."""
        return self._state.state_hash()

    def save(self, file: PathLike | BinaryIO, *, habitat: bool = True) -> None:
        """Write a snapshot. With `habitat=False` it is small, and `restore` must be given the habitat."""
        with noting_inputs(self._source_files()):
            snapshot.save(self._state, file, with_habitat=habitat)

    def pack(
        self, file: PathLike | BinaryIO, *, species: Iterable[Species | SpeciesSource] = (), detail: int = 1
    ) -> None:
        """Write the world as it stands as a pack, which the engine runs in a game without Python.

        Args:
            file: By custom its name ends in `.teempack`.
            species: Those that the game can add, beside the groups' own.
            detail: The finest level of the bodies, from 0 to 3. Each step makes them about a third as large.
        """
        listed = [species] if isinstance(species, Species | str | Path) else species
        others = [each if isinstance(each, Species) else read_species(each) for each in listed]
        looks_of = functools.partial(display.looks_of, detail=_Detail(detail=detail).detail)
        with noting_inputs(self._source_files()):
            packing.pack(self._state, file, [(each.name, each) for each in others], looks_of)

    def _source_files(self) -> set[Path]:
        """The files that it was made from, which no output may replace."""
        files = sources_of(self, self._environment.habitat.land, *self.groups.values())
        for _, shape in self._environment.habitat.solids.shapes():
            files |= shape._source_files()
        for body in (body for group in self.groups.values() for body in group.bodies.values()):
            for each in filter(None, (body.model, body.sprite)):
                files |= files_of(each)
        return files


def check_group_keys(keys: Iterable[str], more: Iterable[str] = ()) -> None:
    check_species_keys(keys, ("positions", "velocities", *Placement.model_fields, *more))
