"""A folder for an engine: meshes, textures of poses and of frames, a description, and a player."""

import functools
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from teem.export import axes
from teem.export.behind import write_behind
from teem.export.folders import whole_folder
from teem.export.info import BakeInfo
from teem.export.instance_sets import InstanceSet, instance_sets_of, keyframes, suitable_detail
from teem.export.packing import Packer
from teem.export.skins import roughness
from teem.export.tracks import Frame, Frames, Tracks, some_rows

PLAYERS = Path(__file__).parent / "players"

FORMAT_VERSION = 3

_HABITAT = "habitat.glb"
_MOST_TRIANGLES = 4_000_000
# WebGL 2 promises 2048 texels a side. Only the poses of the very finest models need more rows than that.
_TEXTURE_SIDE = 2048


class Engine(NamedTuple):
    write_player: Callable[[Path], None]
    """Puts the player's files in a folder."""
    write_texture: Callable[[Path, np.ndarray], str]
    """Saves (rows, columns, 4), or rows of 32-bit words. It adds a suffix to the name, and returns that."""


def write_package(path: Path, info: BakeInfo, frames: Frames, engine: Engine) -> None:
    with whole_folder(path) as draft:
        sets = {draft / f"troupe{index}": each for index, each in enumerate(instance_sets_of(info))}
        packers = {
            stem: Packer(instances, info, functools.partial(_write_page, stem, engine))
            for stem, instances in sets.items()
        }
        solids: list[dict[str, Any]] = []
        if info.with_habitat:
            frames = _write_habitat(draft / _HABITAT, info, frames, solids)
        times: list[float] = []
        with (draft / "events.json").open("w", encoding="ascii") as events:

            def add(frame: Frame) -> None:
                times.append(frame.time)
                _write_events(events, frame.events, info)
                for packer in packers.values():
                    packer.add(frame.groups)

            events.write("[")
            write_behind(keyframes(info, frames), add)
            events.write("]\n")
        sets = {stem: instances for stem, instances in sets.items() if instances.most}
        levels = suitable_detail(list(sets.values()), info, _MOST_TRIANGLES)
        description = {
            "format": "teem package",
            "version": FORMAT_VERSION,
            "fps": info.fps,
            "frames": len(times) - info.loop,
            "loop": info.loop,
            "origin": info.origin,
            "habitat": _HABITAT if (draft / _HABITAT).exists() else None,
            "solids": solids,
            "troupes": [
                {"name": instances.name, "group": instances.group.name, "detail": level}
                | _write_body(instances, stem, engine)
                | packers[stem].finish()
                for (stem, instances), level in zip(sets.items(), levels, strict=True)
            ],
        }
        _write_json(draft / "flock.json", description)
        engine.write_player(draft)


def _write_habitat(path: Path, info: BakeInfo, frames: Frames, solids: list[dict[str, Any]]) -> Frames:
    """Pass the frames through, then write the habitat. `solids` gains the keys of those that move."""
    from teem.export.gltf import Gltf, solid_node_name  # which loads much of the renderer
    from teem.export.props import Props, tracks_of

    props = Props(info)
    yield from props.watch(frames)
    if shown := props.all():
        with tempfile.TemporaryFile(dir=path.parent) as spool:
            gltf = Gltf(spool)
            gltf.save(path, gltf.habitat(shown, info.origin), {})
    for track in tracks_of(shown):
        poses = np.hstack(
            [axes.world_points(track.positions, info.origin), axes.world_turns(track.orientations)]
        )
        keys = {"frames": track.frames.tolist(), "poses": poses.astype(float).round(6).tolist()}
        solids.append({"name": track.name, "node": solid_node_name(track), "stop": track.stop} | keys)


def _write_json(path: Path, data: Any) -> str:
    path.write_text(json.dumps(data, separators=(",", ":"), allow_nan=False), encoding="ascii")
    return path.name


def _write_events(file: IO[str], events: Tracks, info: BakeInfo) -> None:
    """Append a frame's events, without the spawning of the animals that are there from the start."""
    if not len(events["time"]):
        return
    events = some_rows(events, (events["kind"] != "spawned") | (events["time"] > 0))
    places = axes.world_points(events["position"], info.origin).astype(float).round(3)
    columns = (
        events["time"].round(5),
        events["kind"],
        events["group"],
        events["id"],
        events["count"],
        *places.T,
    )
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    if rows:
        file.write(",\n" * (file.tell() > 1) + json.dumps(rows, separators=(",", ":"))[1:-1])


def _write_body(instances: InstanceSet, stem: Path, engine: Engine) -> dict[str, Any]:
    table, levels = instances.table, []
    for level, mesh in enumerate(table.levels):
        poses = axes.body_vectors(
            np.stack([mesh.positions[instances.clips], mesh.normals[instances.clips]], axis=3)
        )
        texels: np.ndarray = poses.reshape(-1, 3).astype(np.float16)
        width = _TEXTURE_SIDE * (1 + (len(texels) > _TEXTURE_SIDE**2))
        texels = np.pad(texels, ((0, -len(texels) % width), (0, 1))).reshape(-1, width, 4)
        columns = {
            "positions": poses[0, 0, :, 0],
            "normals": poses[0, 0, :, 1],
            "uvs": mesh.uvs,
            "back_uvs": mesh.back_uvs,
            "colors": np.column_stack([mesh.colors, mesh.translucency]),
            "dye": mesh.dye,
        }
        arrays = {name: column.astype(float).round(5).ravel().tolist() for name, column in columns.items()}
        arrays["triangles"] = mesh.triangles.ravel().tolist()
        levels.append(
            {
                "mesh": _write_json(Path(f"{stem}-mesh{level}.json"), arrays),
                "poses": engine.write_texture(Path(f"{stem}-poses{level}"), texels),
                "poses_width": width,
            }
        )
    coat = None
    if table.coat:
        dye = np.dstack([table.coat.dye, np.full(table.coat.dye.shape[:2], 255, np.uint8)])
        pictures = {"colors": table.coat.colors, "dye": dye}
        coat = {name: engine.write_texture(Path(f"{stem}-{name}"), each) for name, each in pictures.items()}
    return {
        "reach": table.radius,
        "roughness": roughness(table),
        "clips": [table.clip_names[row] for row in instances.clips],
        "played_once": sum(1 << clip for clip in np.flatnonzero(instances.plays_once).tolist()),
        "poses_per_clip": table.levels[0].positions.shape[1],
        "coat": coat,
        "levels": levels,
    }


def _write_page(stem: Path, engine: Engine, number: int, words: np.ndarray) -> str:
    return engine.write_texture(Path(f"{stem}-frames{number}"), words)
