"""What a release stores. Run it once for a new format version, as `stored.py v3`."""

import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path

import teem

# Scenes and species files have had only this version.
SOURCES = Path(__file__).parent / "v1"
SCENES = ("park", "tank", "town", "country")
HANDLES = ("solids", "perches", "threats", "markers", "triggers", "timeline", "cues")
SAVED_AT_S = 4
BAKE = {"seconds": 1, "fps": 5}


def tally(animals, step=1.0):
    animals.memory["count"] += step
    return (0, 0, 0)


def layout_of(world):
    """What a scene says outright."""
    groups = {
        name: {"count": len(group), "kinds": list(group.species.kinds) or [next(iter(group.bodies))]}
        for name, group in world.groups.items()
    }
    return {
        "groups": groups,
        "handles": {noun: list(getattr(world, noun)) for noun in HANDLES},
        "settings": [world.seed, world.tick_rate, world.dimensions, world.view, world.view_distance],
    }


def state_of(world):
    """The documented state."""
    habitat = world.habitat
    return layout_of(world) | {
        "tick": world.tick,
        "hour": world.hour,
        "observer": world.observer and list(world.observer),
        "ground": habitat.terrain and habitat.terrain.height([(1, 2), (-17, 9)]).tolist(),
        "animals": {name: animals_of(group) for name, group in world.groups.items()},
    }


def animals_of(group):
    return {
        "states": [group.state_names[state] for state in group.states],
        **{name: getattr(group, name).tolist() for name in ("ids", "positions", "velocities")},
        "mode": group.mode,
        "count": group.memory["tally.count"].tolist() if "tally.count" in group.memory else None,
    }


def frames_of(playback):
    frames = []
    for number in range(round(playback.duration * playback.fps)):
        playback.seek(number / playback.fps)
        frames += [animals_of(group) for group in playback.groups.values()]
    return frames


def store(folder):
    teem.behavior(tally, memory={"count": 0.0})
    facts = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in SCENES:
            world = teem.load(f"{name}.toml")
            facts[f"{name}.toml"] = layout_of(world)
            if name == "park":
                world.groups["swift"].set(behaviors={"tally": {"step": 2.0}})
                world.groups["swift"].set_mode("tight")
                world.add({"starling": 1, "sparrow": 1}, name="mix", count=6, at=(0, 0))
                world.add_solid(teem.Box(3, at=(-30, 20, 12)), name="cart")
            world.run(SAVED_AT_S)
            if name == "park":
                world.solids["cart"].move((-29, 20, 12), rotation=5)
            world.save(Path(scratch, f"{name}.teem"))
            facts[f"{name}.teem"] = state_of(world)
            if name == "park":
                world.save(Path(scratch, "park without its habitat.teem"), habitat=False)
        teem.bake(teem.load("darts.toml"), Path(scratch, "darts.npz"), **BAKE)
        teem.bake(Path(scratch, "darts.npz"), Path(scratch, "darts.csv"))
        facts["darts.npz"] = frames_of(teem.play(Path(scratch, "darts.npz")))
        Path(scratch, "facts.json").write_text(json.dumps(facts), encoding="utf-8")
        with zipfile.ZipFile(folder / "stored.zip", "x", zipfile.ZIP_LZMA) as archive:
            for path in sorted(Path(scratch).iterdir()):
                archive.write(path, path.name)


if __name__ == "__main__":
    (target := SOURCES.resolve().with_name(sys.argv[1])).mkdir()
    os.chdir(SOURCES)
    store(target)
