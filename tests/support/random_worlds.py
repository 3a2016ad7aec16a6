"""Random valid worlds, and random calls on them.

Hypothesis draws the kind of world and the list of calls. Each call draws its arguments from its own seed and
the world's public state, so the same call can be made on a world and on its twin.
"""

import io
import warnings
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import teem
from support.fish_worlds import SWIMMERS
from support.invariants import Judge
from teem.habitat.habitat import state_of
from teem.species.presets import built_in

PRESETS = tuple(built_in("species"))
FLAT_PLACES = ("plane", "side", "tilemap", "overhead")
PLACES = ("air", "flat", "hills", "sea", "lake", "forest", "town", "endless", "chunks", "room", *FLAT_PLACES)
WIDTH_M, CHUNK_M = 120, 40


class Scene(NamedTuple):
    place: str
    edge: str
    tick_rate: float
    origin: float
    has_solids: bool
    has_weather: bool
    seed: int


CHOICES = {
    "edge": ["default", "turn", "wrap"],
    "tick_rate": [30, 60, 10, 2, 47.5, 144],
    "origin": [0, 3e4, -1e7],
    "has_solids": [False, True],
    "has_weather": [False, True],
}


def scenes(places=PLACES):
    choices = {name: st.sampled_from(each) for name, each in (CHOICES | {"place": places}).items()}
    return st.builds(Scene, **choices, seed=st.integers(0, 2**32))


def numbered_scene(number, places=PLACES):
    rng = np.random.default_rng([number, 1])
    return Scene(
        **{name: pick(rng, each) for name, each in (CHOICES | {"place": places}).items()}, seed=number
    )


def pick(rng, choices):
    choices = list(choices)
    if not choices:
        raise teem.TeemError("there is none to pick")
    return choices[rng.integers(len(choices))]


def some(rng, **settings):
    return {key: value for key, value in settings.items() if rng.random() < 0.3}


def shape_at(rng, place, *, may_be_thin=False):
    size = rng.uniform(0.3, 12, 3)
    turn = rng.uniform(0, 360, 3) * pick(rng, [(0, 0, 0), (0, 0, 1), (1, 1, 1)])
    shapes = [
        lambda: teem.Box(size, at=place, rotation=turn),
        lambda: teem.Sphere(size[0] / 2, at=place),
        lambda: teem.Cylinder(size[0] / 2, size[1], at=place, rotation=turn),
        lambda: teem.Capsule(-size, size, size[2] / 30, at=place, rotation=turn),
        lambda: teem.Box(size * (0, 3, 3), at=place, rotation=turn),
    ]
    return pick(rng, shapes[: 4 + may_be_thin])()


def build(scene, threads):
    """The world, and the middle of where things happen."""
    rng, place, seed = np.random.default_rng(scene.seed), scene.place, scene.seed % 5
    is_flat, can_be_far = place in FLAT_PLACES, place in ("air", "plane", "room", "endless")
    middle = np.array([scene.origin * can_be_far, -scene.origin * can_be_far, 0.0])
    hills = {"seed": seed, "size": WIDTH_M, "height_range": (-10, 12)}
    parts = {
        "flat": lambda: {"terrain": teem.Terrain.flat(size=WIDTH_M)},
        "hills": lambda: {"terrain": teem.Terrain.hills(**hills)},
        "sea": lambda: {"terrain": teem.Terrain.flat(size=WIDTH_M), "water": teem.Water(level=12)},
        "lake": lambda: {"terrain": teem.Terrain.hills(**hills), "water": teem.Water(level=3)},
        "forest": lambda: {"terrain": teem.Terrain.hills(**hills), "plants": True},
        "town": lambda: {"city": teem.City.generate(pick(rng, ["suburb", "downtown"]), seed=seed, size=300)},
        "endless": lambda: {"terrain": teem.Tiles.from_function(rolling, tile_size=64, samples=9)},
        "chunks": lambda: {"terrain": teem.Tiles.pushed(tile_size=CHUNK_M, samples=5)},
        "room": lambda: {"solids": [teem.Box((60, 50, 30), at=middle, hollow=True)]},
        "side": lambda: {"water": teem.Water(level=middle[1] + 10)},
        "tilemap": lambda: {"tilemap": teem.TileMap(rng.random((20, 20)) < 0.15, tile_size=4)},
    }.get(place, dict)()
    middle += (40, 40, 0) if place == "tilemap" else 0
    for _ in range(12 * scene.has_solids):
        at = middle + rng.uniform((-40, -40, 0), (40, 40, 15 * (not is_flat)))
        parts.setdefault("solids", []).append(shape_at(rng, at, may_be_thin=True))
    settings = {"seed": scene.seed, "tick_rate": scene.tick_rate, "dimensions": 3 - is_flat}
    settings |= {"view": place if place in ("side", "overhead") else "top", "view_distance": 60}
    if scene.edge != "default" and place not in ("endless", "chunks"):
        corners = middle + np.array([(-55, -55, -20), (55, 55, 90)])[:, :3]
        low, high = corners[:, : 3 - is_flat]
        settings["bounds"] = teem.Bounds(min=low, max=high, edge=scene.edge)
    if scene.has_weather:
        settings["wind"] = teem.Wind(speed=rng.uniform(0, 9), thermals=2)
        settings["current"] = teem.Wind(speed=rng.uniform(0, 1))
        settings["day"] = teem.Day(hour=rng.uniform(0, 24), length=60)
    world = teem.World(teem.Habitat(**parts), threads=threads, **settings)
    if place == "endless":
        world.observer = middle
    for key in [(0, 0), (-1, 0), (0, -1), (-1, -1)] * (place == "chunks"):
        push_chunk(world, key)
    return world, middle


def rolling(xy):
    return 4 * np.sin(xy[:, 0] / 17) + 3 * np.cos(xy[:, 1] / 11)


def push_chunk(world, key):
    x, y = np.meshgrid(key[0] + np.linspace(0, 1, 5), key[1] + np.linspace(1, 0, 5))
    xy = np.column_stack([x.ravel(), y.ravel()]) * CHUNK_M
    heights = rolling(xy)
    world.add_chunk(key, heights.reshape(5, 5), perches=np.column_stack([xy, heights + 1]))


class Calls:
    """Each public method is something that a host may do. It may be refused."""

    def __init__(self, world, middle, presets, seed):
        self._world, self._middle, self._presets = world, middle, presets
        self._rng = np.random.default_rng(seed)

    def _group(self):
        return pick(self._rng, self._world.groups.values())

    def _place(self):
        """Often that of an animal."""
        rng, world = self._rng, self._world
        places = [place for group in world.groups.values() for place in group.positions]
        if places and rng.random() < 0.6:
            return pick(rng, places) + rng.normal(0, 1, 3) * self._axes() * pick(rng, [0, 0.3, 3])
        return self._middle + rng.uniform((-25, -25, -5), (25, 25, 20)) * self._axes()

    def _axes(self):
        return np.array([1, 1, self._world.dimensions == 3])

    def _point(self):
        return self._place()[: pick(self._rng, [2, 3])]

    def _placement(self):
        rng = self._rng
        far = {"at": self._point()} if self._middle.any() else {}
        count = int(pick(rng, [1, 2, 7, 7, 20, 40, 40, 300]))
        return {"count": count} | far | some(rng, at=self._point(), radius=rng.uniform(1, 20), seated=True)

    def _handle(self):
        world = self._world
        kinds = world.solids, world.perches, world.threats, world.markers, world.triggers, world.lures
        kinds += world.regions, world.sources, world.sinks
        return pick(self._rng, [each for kind in kinds for _, each in sorted(kind.items())])

    def _preset(self):
        """One that is likely to suit the place, and whether it swims."""
        rng, world = self._rng, self._world
        swims = rng.random() < (
            0.6 if state_of(world.habitat).has_water else 0.2 * (world.habitat.terrain is None)
        )
        return pick(rng, [name for name in self._presets if (name in SWIMMERS) == swims]), swims

    def add_group(self):
        rng, world, (species, swims) = self._rng, self._world, self._preset()
        settings = self._placement() | some(rng, scale=pick(rng, [0.3, 3]))
        if state_of(world.habitat).tiles is not None and rng.random() < 0.5:
            settings = {"spawn": {"density": 300, "cluster": 3}}
        if species in ("koi", "monarch"):
            species = {species: 1, "sardine" if swims else "morpho": 1} if rng.random() < 0.5 else species
        if species == "helicopter":
            settings |= {"count": int(rng.integers(1, 4)), "routine": {"rest": 1, "spin_up": 1}}
        elif species in ("vicsek", "couzin"):
            # Each heeds all the others.
            settings["count"] = int(rng.integers(1, 20))
        elif species in ("starling", "bat"):
            settings |= some(rng, routine={"name": "roosting", "roam": 2, "wheel": 2, "rest": 3})
        elif species in ("falcon", "shark"):
            settings |= {"count": 2, "routine": {"removes": True, "rest": 1}}
        elif species in ("pigeon", "sparrow", "crow", "gull"):
            settings |= {"routine": {"rest": 1}}
        world.add(species, name=f"group {rng.integers(12)}", **settings)

    def remove_group(self):
        self._world.remove(self._group())

    def add_animals(self):
        group = self._group()
        group.add(**self._placement() | ({"count": 1} if group.species.name == "helicopter" else {}))

    def remove_animals(self):
        group, rng = self._group(), self._rng
        stranger = [10**9] * (rng.random() < 0.1)
        group.remove([*group.ids[rng.random(len(group)) < pick(rng, [0.1, 0.5, 1])], *stranger])

    def retune(self):
        rng, group = self._rng, self._group()
        name = pick(rng, ["cohesion", "separation", "wander", "avoid_solids", "avoid_ground", "stay_home"])
        changes = [
            {"behaviors": {name: pick(rng, [0, 1, 30, False])}},
            {"behaviors": {"seek": {"target": self._point()}}},
            {"behaviors": {"tether": {"at": pick(rng, ["observer", *self._world.markers]), "radius": 10}}},
            {"neighbors": {"count": int(rng.integers(1, 12))}},
            {"swim" if group.species.swim else "flight": {"max_turn": rng.uniform(20, 900)}},
            {"scale": pick(rng, [0.5, 1, 2])},
            {
                "routine": pick(
                    rng,
                    ["flocking", "perching", "roosting", "fluttering", "hunting", "schooling", "foraging"],
                )
            },
            {"body": {"size_spread": rng.uniform(0, 0.3)}},
            {"scale": -1},
        ]
        group.set(**pick(rng, changes))

    def set_mode(self):
        group, rng = self._group(), self._rng
        mode = pick(rng, ["free", "cluster", "cluster", "unheard of", *group.species.modes])
        group.set_mode(mode, blend=pick(rng, [0, 1]), **some(rng, around=self._point()))

    def add_solid(self):
        self._world.add_solid(shape_at(self._rng, self._place()))

    def add_perches(self):
        rng = self._rng
        places = self._place() + rng.uniform(-15, 15, (pick(rng, [1, 60, 60]), 3)) * (1, 1, 0)
        self._world.add_perch(places[:, : pick(rng, [2, 3])], kind=pick(rng, ["perch", "flower", "helipad"]))

    def swap_chunk(self):
        key = tuple(self._rng.integers(-2, 2, 2).tolist())
        self._world.chunks[key].remove() if key in self._world.chunks else push_chunk(self._world, key)

    def remove_perches(self):
        self._world.remove_perches(at=self._point(), radius=self._rng.uniform(0, 30))

    def add_threat(self):
        style = pick(self._rng, ["run_away", "run_around", "wary", "wary"])
        self._world.add_threat(self._point(), self._rng.uniform(0.5, 30), style=style)

    def add_lure(self):
        rng = self._rng
        self._world.add_lure(self._point(), amount=pick(rng, [0, 3, 100]), range=pick(rng, [5, 100]))

    def handle_animals(self):
        rng, world, ids = self._rng, self._world, self._group().ids
        edits = [
            world.hold,
            world.release,
            lambda some: world.strike(some, rng.normal(0, 4, 3)),
            lambda some: world.send(some, pick(rng, [self._point(), "observer", *world.threats])),
        ]
        pick(rng, edits)(ids[rng.random(len(ids)) < 0.4])

    def keep_population(self):
        rng, group = self._rng, self._group()
        group.set(population={"count": int(pick(rng, [0, 5, 30])), "radius": 40}, voice={"range": 50})
        self._world.set_sight(rng.normal(0, 1, 3), distance=15)

    def add_marker(self):
        kind = pick(self._rng, ["post", "hole", "hive", "nest", "swarm"])
        self._world.add_marker(self._point(), name=f"{kind} {self._rng.integers(9)}")

    def add_stream(self):
        rng, world = self._rng, self._world
        zones = [
            lambda: world.add_source(self._point(), 3, group=self._group(), rate=rng.uniform(0, 9), most=40),
            lambda: world.add_sink(self._point(), rng.uniform(1, 60), outside=bool(rng.random() < 0.3)),
            lambda: world.add_region(self._point(), rng.uniform(5, 60)),
        ]
        pick(rng, zones)()

    def set_budget(self):
        self._world.budget = pick(self._rng, [None, 1, 8, 40])
        self._world.set_sight(self._rng.normal(0, 1, 3), angle=60)

    def add_trigger(self):
        groups = some(self._rng, groups=[self._group()])
        self._world.add_trigger(self._point(), self._rng.uniform(1, 50), mode="cluster", **groups)

    def move_thing(self):
        thing = self._handle()
        way = self._rng.normal(0, 1, 3) * self._axes() * pick(self._rng, [0.1, 1, 10])
        thing.move(np.add(thing.at, way[: np.shape(thing.at)[-1]]))

    def turn_solid(self):
        pick(self._rng, self._world.solids.values()).move(rotation=self._rng.uniform(0, 30))

    def remove_thing(self):
        self._handle().remove()

    def startle(self):
        self._world.startle(self._point(), self._rng.uniform(1, 60))

    def observe(self):
        far = self._middle + self._rng.uniform(-150, 150, 3) * (1, 1, 0)
        self._world.observer = pick(self._rng, [None, self._place(), far])

    def change_weather(self):
        self._world.wind = pick(self._rng, [None, teem.Wind(speed=self._rng.uniform(0, 12))])
        self._world.hour = self._rng.uniform(0, 24)

    def schedule(self):
        rng, world = self._rng, self._world
        path = [self._place(), self._place()]
        actions = [
            lambda: {"do": "mode", "group": self._group(), "mode": "cluster"},
            lambda: {"do": "startle", "group": self._group()},
            lambda: {"do": "land", "group": self._group(), "stagger": 1},
            lambda: {"do": "release", "group": self._group(), **some(rng, path=path)},
            lambda: {
                "do": "move",
                "thing": pick(rng, world.markers | world.threats),
                "path": path,
                "seconds": 2,
            },
        ]
        world.schedule(world.time + rng.uniform(0, 2), **pick(rng, actions)())

    def cue(self):
        rng, world = self._rng, self._world
        group, perches = self._group(), world.habitat.perches
        place = pick(rng, group.positions) + rng.normal(0, 4, 3) * self._axes()
        goal = {"at": place}
        if "rest" in group.state_names and len(perches):
            goal = {"perch": int(perches.ids[np.linalg.norm(perches.positions - place, axis=1).argmin()])}
        world.add_cue(group, world.time + rng.uniform(3, 20), **goal)

    def call_off(self):
        pick(self._rng, [*self._world.timeline.values(), *self._world.cues.values()]).remove()


EDITS = tuple(name for name in vars(Calls) if not name.startswith("_"))
NAMES = (
    *["run"] * 10,
    *["restore"] * 3,
    *["add_group", "cue", "retune", "add_lure", "handle_animals"] * 2,
    *EDITS,
)


def calls(most):
    return st.lists(
        st.tuples(st.sampled_from(NAMES), st.integers(0, 2**32)), min_size=most // 2, max_size=most
    )


def numbered_calls(number, most):
    rng = np.random.default_rng([number, 2])
    return [(pick(rng, NAMES), int(rng.integers(2**32))) for _ in range(rng.integers(most // 2, most + 1))]


class Twins:
    """One is judged tick by tick. Its twin has other threads, odd frames, snapshots, and no refusals."""

    def __init__(self, scene, presets, most_ticks):
        (self.world, self._middle), (self.twin, _) = build(scene, threads=1), build(scene, threads=2)
        self._presets, self._most_ticks = presets, most_ticks
        self.judge, self._kept = Judge(self.world), []

    def call(self, name, seed):
        if name == "run":
            self._run(np.random.default_rng(seed))
        elif name == "restore":
            self.twin.save(file := io.BytesIO())
            self.twin = teem.restore(io.BytesIO(file.getvalue()), functions=[rolling], threads=1 + seed % 3)
        else:
            self._edit(name, seed)
        assert self.world.state_hash() == self.twin.state_hash()
        assert np.array_equal(self.world.habitat.perches.holders, self.twin.habitat.perches.holders)
        self.judge.look()
        assert all(np.array_equal(array, copy, equal_nan=True) for array, copy in self._kept)
        self._kept = [
            (array, array.copy())
            for group in self.world.groups.values()
            for array in (group.ids, group.positions, group.velocities, group.states, group.poses().position)
        ]

    def _edit(self, name, seed):
        try:
            getattr(Calls(self.world, self._middle, self._presets, seed), name)()
        except teem.TeemError:
            if name in ("add_group", "add_animals") and self._loaded(self.world) != self._loaded(self.twin):
                # As the manual says, it has first loaded the tiles in view and their animals.
                self.twin.load_tiles()
            return
        getattr(Calls(self.twin, self._middle, self._presets, seed), name)()

    @staticmethod
    def _loaded(world):
        tiles = state_of(world.habitat).tiles
        return tiles and (set(tiles.tiles), [group.settled_tiles for group in world._state.groups.values()])

    def _run(self, rng):
        world, twin = self.world, self.twin
        self.judge.tick(pick(rng, [1, 2, self._most_ticks // 10, self._most_ticks]))
        self.judge.check_perches()
        # A frame spreads the moves made before it over its ticks, so the first is as long as the other's.
        twin.run(1 / world.tick_rate)
        while twin.tick < world.tick:
            twin.step(min(rng.uniform(0, 0.3), (world.tick - twin.tick) / world.tick_rate))


def hold_promises(scene, calls, presets=PRESETS, most_ticks=200):
    with warnings.catch_warnings(action="ignore", category=teem.TeemWarning):
        twins = Twins(scene, presets, most_ticks)
        for name, seed in [
            *((name, scene.seed) for name in ("add_perches", "add_group")),
            *calls,
            ("run", 0),
        ]:
            twins.call(name, seed)
    return twins.judge.moves
