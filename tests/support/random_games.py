"""Random calls of the C API on random worlds. Python then opens each save, runs beside it, and is judged."""

import io
import math
import warnings

import numpy as np

import teem
from support.invariants import Judge
from support.libraries import Game, RefusedError, ffi
from support.random_worlds import PLACES, PRESETS, Calls, build, pick

PACKED_PLACES = tuple(place for place in PLACES if place != "endless")


class GameCalls:
    """Each public method is something that a game may do. It may be refused."""

    def __init__(self, game, middle, homes, seed):
        """`homes` has where each solid was added. A solid glides only near that, as a game's would."""
        self._homes = homes
        self._game, self._middle, self._rng = game, middle, np.random.default_rng(seed)
        self._axes = np.array([1, 1, game.world_view() in (0, 3)])

    def _groups(self):
        return [self._game.group_at(index) for index in range(self._game.group_count())]

    def _group(self):
        return pick(self._rng, self._groups())

    def _things(self):
        return [self._game.thing_at(index) for index in range(self._game.thing_count())]

    def _place(self):
        rng, places = self._rng, [place for each in self._groups() for place in self._game.positions(each)]
        if places and rng.random() < 0.6:
            return pick(rng, places) + rng.normal(0, 1, 3) * self._axes * pick(rng, [0, 0.3, 3])
        return self._middle + rng.uniform((-25, -25, -5), (25, 25, 20)) * self._axes

    def _point(self):
        return self._place() * pick(self._rng, [1, (1, 1, math.nan)])

    def _spawn(self):
        rng = self._rng
        count, is_seated = int(pick(rng, [1, 2, 7, 20, 40])), rng.random() < 0.3
        return {"count": count, "at": self._point(), "radius": pick(rng, [0, 5, 20]), "is_seated": is_seated}

    def _ids(self, group):
        ids = np.array([pose.id for pose in self._game.poses(group)], np.int64)
        return ids[self._rng.random(len(ids)) < 0.4]

    def _rotation(self):
        turn = self._rng.normal(0, 1, 4) * (self._axes[2], self._axes[2], 1, 1)
        return (turn / np.linalg.norm(turn)).tolist()

    def add_group(self):
        game = self._game
        name = game.species_name(int(self._rng.integers(game.species_count())))
        spawn = self._spawn() | ({"count": 2} if name in ("helicopter", "couzin", "vicsek") else {})
        game.add_group(name, f"group {self._rng.integers(12)}", spawn)

    def remove_group(self):
        self._game.remove_group(self._group())

    def add_animals(self):
        self._game.add_animals(self._group(), self._spawn() | {"count": 2})

    def remove_animals(self):
        ids = self._ids(group := self._group())
        self._game.remove_animals(group, ids, len(ids))

    def retune(self):
        rng = self._rng
        behavior = pick(
            rng, ["cohesion", "separation", "wander", "avoid_solids", "avoid_ground", "stay_home"]
        )
        changes = [
            (f"behaviors.{behavior}.weight", pick(rng, [0, 1, 30])),
            ("neighbors.count", rng.integers(1, 12)),
            ("flight.max_turn", rng.uniform(20, 900)),
            ("scale", pick(rng, [0.5, 1, 2, -1])),
            ("routine.rest", 1),
            ("population.count", pick(rng, [0, 5, 30])),
            ("voice.range", 50),
        ]
        path, value = pick(rng, changes)
        self._game.set_number(self._group(), path, float(value))

    def set_mode(self):
        self._game.set_mode(self._group(), pick(self._rng, ["free", "cluster"]), 1, None)

    def add_solid(self):
        size, own = (
            self._rng.uniform(0.3, 12, 3),
            {"at": self._place().tolist(), "rotation": self._rotation()},
        )
        if self._rng.random() < 0.6:
            solid = self._game.add_box(size, own)
        else:
            solid = self._game.add_capsule(-size * self._axes, size * self._axes, size[2] / 30, own)
        self._homes[solid] = own["at"]

    def add_perches(self):
        places = self._place() + self._rng.uniform(-15, 15, (40, 3)) * (1, 1, 0)
        self._game.add_perches(places, len(places), pick(self._rng, ["perch", "flower", "helipad"]), None)

    def add_threat(self):
        self._game.add_threat(self._point(), self._rng.uniform(0.5, 30), int(self._rng.integers(3)), None)

    def add_marker(self):
        self._game.add_marker(self._point(), f"{pick(self._rng, ['hole', 'hive'])} {self._rng.integers(9)}")

    def add_lure(self):
        self._game.add_lure({"at": self._point().tolist(), "amount": pick(self._rng, [3, 100]), "range": 100})

    def add_zone(self):
        zone = {"at": self._point().tolist(), "radius": self._rng.uniform(1, 50)}
        self._game.add_region(zone) if self._rng.random() < 0.5 else self._game.add_trigger(
            zone | {"mode": "cluster"}
        )

    def move_thing(self):
        thing = pick(self._rng, [each for each in self._things() if each not in self._homes])
        self._game.move(thing, self._place(), 1)

    def move_solid(self):
        rng, solid = self._rng, pick(self._rng, self._homes)
        place = self._homes[solid] + rng.normal(0, 1, 3) * self._axes * pick(rng, [0.1, 1, 10])
        self._game.move_solid(solid, place, pick(rng, [None, None, self._rotation()]), int(rng.integers(2)))

    def remove_thing(self):
        self._game.remove(pick(self._rng, self._things()))

    def handle_animals(self):
        game, rng, ids = self._game, self._rng, self._ids(self._group())
        edits = [
            lambda: game.hold(ids, len(ids), None, None),
            lambda: game.release(ids, len(ids)),
            lambda: game.strike(ids, len(ids), rng.normal(0, 4, 3)),
            lambda: game.send(ids, len(ids), self._point(), None, 0),
        ]
        pick(rng, edits)()

    def startle(self):
        self._game.startle(self._point(), self._rng.uniform(1, 60))

    def observe(self):
        rng = self._rng
        far = self._middle + rng.uniform(-150, 150, 3) * (1, 1, 0)
        self._game.set_observer(pick(rng, [None, self._place(), far]))
        self._game.set_sight(rng.normal(0, 1, 3), 90, 15)
        self._game.set_budget(int(pick(rng, [0, 1, 8, 40])))

    def change_weather(self):
        self._game.set_number(-1, "wind.speed", self._rng.uniform(0, 12))
        self._game.set_day(self._rng.uniform(0, 24), 60)

    def read(self):
        game, group = self._game, self._group()
        game.read_emitters(group, ffi.new("teem_emitter[]", 4), 4)
        game.find_animals({"at": self._point().tolist(), "radius": 9}, ffi.new("teem_found[]", 8), 8)
        assert all(np.isfinite([*pose.position, *pose.orientation]).all() for pose in game.poses(group))


EDITS = tuple(name for name in vars(GameCalls) if not name.startswith("_"))


def first_pack(scene, rng):
    """A world with a few things that only Python adds, and the middle of where things happen."""
    world, middle = build(scene, threads=1)
    for name in ("add_perches", "add_group", "add_stream"):
        try:
            getattr(Calls(world, middle, PRESETS, rng.integers(2**32)), name)()
        except teem.TeemError:
            continue
    species = {Calls(world, middle, PRESETS, rng.integers(2**32))._preset()[0] for _ in range(3)}
    world.pack(file := io.BytesIO(), species=sorted(species), detail=3)
    return file.getvalue(), middle, Judge(world)


def keep_promises(scene, calls=60, most_ticks=100):
    """Returns the number of moves that were judged. A twin has other threads, saves, and no refused calls."""
    rng = np.random.default_rng(scene.seed)
    with warnings.catch_warnings(action="ignore", category=teem.TeemWarning):
        pack, middle, judge = first_pack(scene, rng)
        game, twin, homes = Game(pack, threads=1), Game(pack, threads=2), {}
        for name in [*rng.choice([*["run"] * 5, "reopen", *["add_group"] * 4, *EDITS], calls), "run"]:
            seed = rng.integers(2**32)
            if name == "run":
                judge.follow(world := teem.restore(io.BytesIO(game.saved(with_bodies=False)), threads=1))
                judge.tick(pick(rng, [1, 2, most_ticks // 10, most_ticks]))
                judge.check_perches()
                judge.look()
                for each in (game, twin):
                    while each.tick() < world.tick:
                        each.step(min(1 / world.tick_rate, 0.25))
                assert game.state_hash() == world.state_hash()
            elif name == "reopen":
                twin = Game(twin.saved(with_bodies=False), threads=1 + int(seed % 3))
            else:
                _edit(game, twin, middle, homes, name, seed)
            assert game.state_hash() == twin.state_hash(), name
    return judge.moves


def _edit(game, twin, middle, homes, name, seed):
    try:
        getattr(GameCalls(game, middle, homes, seed), name)()
    except (RefusedError, teem.TeemError) as refusal:
        assert "fault" not in str(refusal), refusal
        return
    getattr(GameCalls(twin, middle, homes, seed), name)()
