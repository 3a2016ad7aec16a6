"""A bake as an animated GLB: a node for each animal, whose wings are morph targets."""

import contextlib
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from teem.errors import TeemError
from teem.export import axes
from teem.export.between import links, mixed_rows
from teem.export.gltf import HIDDEN_SIZE, Gltf, Table
from teem.export.info import BakeInfo
from teem.export.instance_sets import (
    Recording,
    columns_of,
    instance_sets_of,
    keyframes,
    nearest_colors,
    suitable_detail,
)
from teem.export.key_poses import key_poses
from teem.export.props import Props, tracks_of
from teem.export.skins import has_holes, most_colors, roughness, skin_of
from teem.export.solids import NEVER, SolidTrack
from teem.export.tracks import FORMAT_VERSION, Frames, Tracks, some_rows
from teem.files import whole_output

MOST_ANIMALS = 1200

_MOST_TRIANGLES = 600_000
_ROWS_AT_ONCE = 400_000
# Morph weights are mixed in a straight line, so a wing needs several keys in each beat.
_KEYS_A_BEAT = 8
_MOST_KEYS_A_SECOND = 120
_JUMP_FRAMES = 0.02  # how long an animal takes to cross a wrapped box


def write_glb(path: Path, info: BakeInfo, frames: Frames) -> None:
    with whole_output(path) as draft, contextlib.ExitStack() as stack:
        gltf = Gltf(stack.enter_context(tempfile.TemporaryFile(dir=path.parent)))
        recordings = [Recording(instances, path.parent, stack) for instances in instance_sets_of(info)]
        props = Props(info)
        for frame in keyframes(info, props.watch(frames)):
            for recording in recordings:
                recording.add(frame.groups)
            if (count := sum(len(recording.ids) for recording in recordings)) > MOST_ANIMALS:
                raise TeemError(
                    f"{path}: a GLB has a node for each animal, and takes {MOST_ANIMALS:,}, not {count:,}; "
                    f"bake to {path.stem}.godot or {path.stem}.three, which take far more, or to .usdc"
                )
        recordings = [recording for recording in recordings if len(recording.ids)]
        animation, roots = _Animation(gltf, info), []
        levels = suitable_detail([recording.instances for recording in recordings], info, _MOST_TRIANGLES)
        for recording, level in zip(recordings, levels, strict=True):
            roots.append(
                gltf.add(
                    "nodes",
                    {"name": recording.instances.name, "children": _nodes(animation, recording, level)},
                )
            )
        roots += gltf.habitat(shown := props.all(), info.origin)
        for track in tracks_of(shown):
            _animate_solid(animation, gltf.solid_nodes[track.serial], track)
        if animation.table["channels"]:
            gltf.add("animations", animation.table)
        extras = {
            "teem": {"version": FORMAT_VERSION, "fps": info.fps, "loop": info.loop, "origin": info.origin}
        }
        gltf.save(draft, roots, extras)


class _Animation:
    def __init__(self, gltf: Gltf, info: BakeInfo) -> None:
        self.gltf, self.info = gltf, info
        # Godot loops an animation whose name ends so.
        self.table: Table = {"name": "flock-loop" if info.loop else "flock", "channels": [], "samplers": []}
        self._shared_times: dict[bytes, int] = {}

    def add_steps(self, node: int, sizes: np.ndarray) -> None:
        """A size for each frame, which is also how a node comes and goes."""
        if len(changes := np.flatnonzero(np.diff(sizes[:, 0], prepend=-1))) > 1:
            # A little early, or a player whose clock rounds down would miss it by a frame.
            self.add(node, "scale", np.maximum(changes - _JUMP_FRAMES / 2, 0), sizes[changes], "STEP")

    def share_last(self, node: int) -> None:
        """Another node plays the keys that were added last."""
        last = self.table["channels"][-1]
        self.table["channels"].append(last | {"target": last["target"] | {"node": node}})

    def add(self, node: int, path: str, frames: np.ndarray, values: np.ndarray, how: str = "LINEAR") -> None:
        times = (frames / self.info.fps).astype(np.float32)
        is_distinct = np.diff(times, append=np.inf) > 0
        times, values = times[is_distinct], values[is_distinct]
        key = times.tobytes()
        if key not in self._shared_times:
            self._shared_times[key] = self.gltf.accessor(times, has_range=True)
        output = self.gltf.accessor(values.ravel() if path == "weights" else values)
        self.table["channels"].append(
            {"sampler": len(self.table["samplers"]), "target": {"node": node, "path": path}}
        )
        self.table["samplers"].append(
            {"input": self._shared_times[key], "output": output, "interpolation": how}
        )


class _ColorVariants:
    """An instance set's meshes, one for each color, which share all their arrays of shape."""

    def __init__(self, gltf: Gltf, recording: Recording, level: int) -> None:
        self._gltf, self._instances = gltf, recording.instances
        self._skin = skin = skin_of(recording.instances, level)
        self._palette, self._meshes = (
            recording.palette(most_colors(recording.instances.table)),
            dict[int, int](),
        )
        rows, weights = key_poses(skin.positions)
        self.weights = weights[..., 1:]
        positions, normals = (
            axes.body_vectors(each.reshape(-1, *each.shape[2:])[rows])
            for each in (skin.positions, skin.normals)
        )
        # Godot complains of morph targets without UVs, so a body with no texture has them too.
        self._attributes = gltf.attributes(POSITION=positions[0], NORMAL=normals[0], TEXCOORD_0=skin.uvs)
        self._targets = [
            gltf.attributes(POSITION=positions[key] - positions[0], NORMAL=normals[key] - normals[0])
            for key in range(1, len(rows))
        ]
        sides = ((True, skin.two_sided), (False, skin.one_sided))
        self._indices = {is_two_sided: gltf.indices(each) for is_two_sided, each in sides if len(each)}
        self._glowing = gltf.indices(skin.glowing) if len(skin.glowing) else None

    def shades(self, colors: np.ndarray) -> np.ndarray:
        return nearest_colors(colors, self._palette)

    def mesh_for(self, shade: int) -> int:
        if shade not in self._meshes:
            self._meshes[shade] = self._mesh(f"{self._instances.name} {shade + 1}", self._palette[shade])
        return self._meshes[shade]

    def _mesh(self, name: str, color: np.ndarray) -> int:
        gltf, table, attributes = self._gltf, self._instances.table, self._attributes
        paint: Table = {"metallicFactor": 0, "roughnessFactor": roughness(table)}
        if table.coat:
            paint["baseColorTexture"] = gltf.texture(gltf.image(table.coat.colored(color)))
        else:
            attributes = attributes | gltf.attributes(COLOR_0=self._skin.colored(color))
        material = {"pbrMetallicRoughness": paint, "alphaMode": "MASK" if has_holes(table) else "OPAQUE"}
        parts = {
            indices: material | {"name": name + " wings" * (not is_two_sided), "doubleSided": is_two_sided}
            for is_two_sided, indices in self._indices.items()
        }
        if self._glowing is not None:
            parts[self._glowing] = {
                "name": f"{name} light",
                "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0},
                "emissiveFactor": self._skin.emission(color).tolist(),
                "doubleSided": True,
            }
        shape = {"attributes": attributes, "targets": self._targets}
        primitives = [
            shape | {"indices": indices, "material": gltf.add("materials", own)}
            for indices, own in parts.items()
        ]
        return gltf.add("meshes", {"name": name, "primitives": primitives})


def _nodes(animation: _Animation, recording: Recording, level: int) -> list[int]:
    gltf, info, nodes = animation.gltf, animation.info, []
    variants, frame_count = _ColorVariants(gltf, recording, level), len(recording.tape.counts)
    for frames, tracks in _each_animal(recording):
        # The row that each one moves on to. One that goes, or jumps, stays as it is until the next frame.
        rows = np.arange(len(frames))
        onward = np.minimum(rows + 1, len(frames) - 1)
        travels = (frames[onward] == frames + 1) & links(tracks, some_rows(tracks, onward), info).travels
        onward, waits = np.where(travels, onward, rows), rows[~travels & (frames < frame_count - 1)]
        keys, key_frames = (
            np.insert(rows, waits + 1, waits),
            np.insert(frames * 1.0, waits + 1, frames[waits] + 1 - _JUMP_FRAMES),
        )

        places, turns = (
            axes.world_points(tracks["position"], info.origin),
            axes.orientations(tracks["orientation"]),
        )
        sizes = np.full((frame_count, 3), HIDDEN_SIZE, np.float32)
        sizes[frames] = tracks["size"][:, None]
        wing_frames, weights = _wings(recording, variants, frames, tracks, some_rows(tracks, onward), info)
        shades = variants.shades(tracks["color"])
        bodies = {
            shade: {"mesh": variants.mesh_for(shade), "weights": (weights[0] / 255).round(4).tolist()}
            for shade in dict.fromkeys(shades.tolist())
        }
        name = f"{recording.instances.group.name} {tracks['id'][0]}"
        children = _in_turn(animation, name, bodies, frames, shades) if len(bodies) > 1 else []
        node = gltf.add(
            "nodes",
            {
                "name": name,
                **({"children": children} if children else bodies[shades[0]]),
                "translation": places[0].tolist(),
                "rotation": turns[0].clip(-1, 1).tolist(),
                "scale": sizes[0].tolist(),
                "extras": {"id": int(tracks["id"][0])},
            },
        )
        animation.add(node, "translation", key_frames, places[keys])
        animation.add(node, "rotation", key_frames, turns[keys])
        animation.add(children[0] if children else node, "weights", wing_frames, weights)
        for child in children[1:]:
            animation.share_last(child)
        animation.add_steps(node, sizes)
        nodes.append(node)
    return nodes


def _in_turn(
    animation: _Animation, name: str, bodies: dict[int, Table], frames: np.ndarray, shades: np.ndarray
) -> list[int]:
    """glTF can't key a material. So an animal that changes color has a body in each, and shows one."""
    worn = shades[np.searchsorted(frames, np.arange(frames[-1] + 1))]
    nodes = []
    for shade, body in bodies.items():
        sizes = np.where(worn == shade, 1, HIDDEN_SIZE).astype(np.float32)[:, None].repeat(3, axis=1)
        table = {"name": f"{name} color {shade + 1}", "scale": sizes[0].tolist(), **body}
        nodes.append(animation.gltf.add("nodes", table))
        animation.add_steps(nodes[-1], sizes)
    return nodes


def _animate_solid(animation: _Animation, node: int, track: SolidTrack) -> None:
    animation.add(
        node, "translation", track.frames, axes.world_points(track.positions, animation.info.origin)
    )
    animation.add(node, "rotation", track.frames, axes.world_turns(track.orientations))
    if track.comes_or_goes:
        sizes = {0: HIDDEN_SIZE, int(track.frames[0]): 1.0, track.stop: HIDDEN_SIZE}
        sizes.pop(NEVER, None)
        frames = np.maximum(np.array([*sizes]) - _JUMP_FRAMES / 2, 0)
        animation.add(
            node, "scale", frames, np.array([*sizes.values()], np.float32)[:, None].repeat(3, axis=1), "STEP"
        )


def _wings(
    recording: Recording,
    variants: _ColorVariants,
    frames: np.ndarray,
    tracks: Tracks,
    onward: Tracks,
    info: BakeInfo,
) -> tuple[np.ndarray, np.ndarray]:
    """The frames of one animal's keys, which may lie between the bake's, and their weights as bytes."""
    wanted = min(_KEYS_A_BEAT * float(np.quantile(tracks["beat"], 0.9)), _MOST_KEYS_A_SECOND)
    steps = max(math.ceil(wanted / info.fps), 1)
    shares = np.arange(steps, dtype=np.float32) / steps
    weights = np.stack(
        [
            recording.instances.posed(variants.weights, mixed_rows(tracks, onward, share, info))
            for share in shares
        ],
        axis=1,
    )
    count = (len(frames) - 1) * steps + 1
    weights = np.rint(255 * weights.reshape(-1, weights.shape[2])[:count].clip(0, 1)).astype(np.uint8)
    return (frames[:, None] + shares).ravel()[:count], weights


def _each_animal(recording: Recording) -> Iterator[tuple[np.ndarray, Tracks]]:
    """Each animal's frames and rows. The tape is read once for as many as fit in memory."""
    at_once = max(_ROWS_AT_ONCE // len(recording.tape.counts), 1)
    for first in range(0, len(recording.ids), at_once):
        ids = recording.ids[first : first + at_once]
        parts = [
            rows[slice(*np.searchsorted(rows["id"], [ids[0], ids[-1] + 1]))].copy() for rows in recording.tape
        ]
        frames, rows = np.repeat(np.arange(len(parts)), [*map(len, parts)]), np.concatenate(parts)
        order = np.argsort(rows["id"], kind="stable")
        for own in np.split(order, np.searchsorted(rows["id"][order], ids[1:])):
            yield frames[own], columns_of(rows[own])
