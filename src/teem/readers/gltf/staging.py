"""A glTF scene's cameras and empties, and how they move."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from teem.errors import TeemError
from teem.readers.gltf.animations import AT_REST, Channel, local_matrices, read_animations, read_channel
from teem.readers.gltf.document import Document, Table, damaged, opened, whole_number
from teem.readers.gltf.meshes import shows_faces
from teem.readers.gltf.nodes import joint_matrices, local_matrix, world_matrices

MOST_KEYS = 100_000

_WIDEST_GAP_S, _FILLING_GAP_S = 0.1, 1 / 30  # A curve between keys that are far apart is sampled.
_CUT_S = 1e-3  # how long a step takes
_NOISE, _ROUNDING = 1e-4, 1e-6  # Exporters that sample every frame leave these on what stands still.
_NUMBERS_AS_DEAR_AS_A_CALL = 4000


class NodeTrack(NamedTuple):
    """Where a node is at each of its keys. One that stands still has one."""

    times: np.ndarray
    matrices: np.ndarray
    """The node's (keys, 4, 4) matrices in the file's frame. A camera looks along its −Z, with +Y up."""
    fields_of_view: np.ndarray | None = None
    """A perspective camera's field of view at each key, in radians from bottom to top."""
    shifts: np.ndarray | None = None
    """A camera's lens shift as (keys, 2), which teem's add-on for Blender notes."""


class Staging(NamedTuple):
    has_faces: bool
    empties: dict[str, NodeTrack]
    cameras: dict[str, NodeTrack]
    start: float
    """When the shot starts in the file's animations."""
    camera: str | None
    """The name of the camera that was in use. teem's add-on for Blender notes this and `start`."""


def read_staging(path: Path) -> Staging:
    with opened(path) as document:
        motion = SceneMotion(document)
        notes = _notes(document)
        joints = {joint for skin in document.all("skins") for joint in skin.get("joints") or ()}
        empties: dict[str, NodeTrack] = {}
        cameras: dict[str, NodeTrack] = {}
        for index in motion.shown:
            node = document.item("nodes", index)
            name = motion.name(index)
            if node.get("camera") is not None:
                shift = _shift(notes.get("shifts", {}).get(node.get("name")) or [(0, 0, 0)])
                cameras.setdefault(name or f"camera {index}", motion.track(index, shift))
            elif name and index not in joints and node.get("mesh") is None and not _is_light(node):
                empties.setdefault(name, motion.track(index))
        return Staging(
            shows_faces(document),
            empties,
            cameras,
            float(notes.get("start", 0)),
            name if (name := str(notes.get("camera"))) in cameras else None,
        )


def _shift(rows: list[Any]) -> Channel:
    keys = np.array(rows, float).reshape(-1, 3)
    if not np.isfinite(keys).all() or (np.diff(keys[:, 0]) < 0).any():
        raise damaged("a camera's lens shifts are out of order, or not finite")
    return Channel(keys[:, 0], keys[:, 1:], "LINEAR", is_rotation=False)


def _is_light(node: Table) -> bool:
    return "KHR_lights_punctual" in (node.get("extensions") or ())


def _notes(document: Document) -> Table:
    scene = document.item("scenes", document.root.get("scene") or 0) if document.all("scenes") else {}
    notes = extras.get("teem") if isinstance(extras := scene.get("extras"), dict) else None
    return notes if isinstance(notes, dict) else {}


class SceneMotion:
    """A scene's nodes over time.

    All animations play at once, since Blender writes one for each object. On a clash the first wins.
    """

    def __init__(self, document: Document) -> None:
        self._document, self.shown = document, world_matrices(document)
        self._channels: dict[tuple[int, str], Channel] = {}
        for animation in reversed(read_animations(document).values()):
            self._channels |= animation.channels
        moving = {node for node, key in self._channels if key in AT_REST}
        self._carriers: dict[int, tuple[int, np.ndarray]] = {}
        """For a node within a moving one: the nearest such, and the matrix of the still nodes between."""
        self.parents: dict[int, int] = {}
        self._placed = joint_matrices(document, self.shown)
        for index in self._placed:
            node = document.item("nodes", index)
            self.parents |= dict.fromkeys(node.get("children") or (), index)
            if index in moving:
                self._carriers |= dict.fromkeys(node.get("children") or (), (index, np.eye(4)))
            elif index in self._carriers:
                carrier, between = self._carriers[index]
                with np.errstate(all="ignore"):
                    carried = carrier, between @ local_matrix(node)
                self._carriers |= dict.fromkeys(node.get("children") or (), carried)
        self._zooms = {
            pointer: animation["samplers"][whole_number(channel["sampler"])]
            for animation in reversed(document.all("animations"))
            for channel in animation["channels"]
            if (
                pointer := channel["target"]
                .get("extensions", {})
                .get("KHR_animation_pointer", {})
                .get("pointer")
            )
        }

    def name(self, index: int) -> str:
        return " ".join(str(self._document.item("nodes", index).get("name") or "").split())

    def moves(self, index: int, since: float) -> bool:
        """Whether a node moves after a time by its own keys, whatever its parents do."""
        return any(_changes(self._channels.get((index, key)), since) for key in AT_REST)

    def morphs(self, index: int, since: float) -> bool:
        return _changes(self._channels.get((index, "weights")), since)

    def pose(self, time: float) -> None:
        """Rewrite the document's nodes as they are at a time."""
        for (index, key), channel in self._channels.items():
            node = self._document.item("nodes", index)
            node[key] = channel.at(np.array([time]))[0].tolist()
            if key in AT_REST:
                node.pop("matrix", None)

    def track(self, index: int, shift: Channel | None = None, *, since: float | None = None) -> NodeTrack:
        line = [index]
        while line[-1] in self._carriers:
            line.append(self._carriers[line[-1]][0])
        channels = [each for node in line for key in AT_REST if (each := self._channels.get((node, key)))]
        zoom = self._zoom(self._document.item("nodes", index))
        times, matrices = _key_times([*channels, *filter(None, (zoom, shift))]), np.eye(4)
        if since is not None:
            times = np.append(since, times[times > since + _CUT_S / 2])
        self._document.spend(len(line) * (16 * len(times) + _NUMBERS_AS_DEAR_AS_A_CALL))
        with np.errstate(all="ignore"):
            for node in line:
                local = local_matrices(self._document.item("nodes", node), node, self._channels, times)
                matrices = self._above(node) @ local @ matrices
        if not np.isfinite(matrices).all():
            raise damaged(f"nodes[{index}] has NaN or infinite numbers")
        matrices = np.broadcast_to(matrices, (len(times), 4, 4))
        views = zoom.at(times)[:, 0] if zoom else None
        columns = times, matrices, views, shift.at(times) if shift else None
        is_still = not any(each is not None and np.ptp(each, axis=0).any() for each in columns[1:])
        track = NodeTrack(*columns)
        return NodeTrack._make(None if each is None else each[:1] for each in track) if is_still else track

    def _above(self, index: int) -> np.ndarray:
        """The matrix of the still nodes that a node is in, up to its carrier or the scene."""
        if index in self._carriers:
            return self._carriers[index][1]
        return self._placed[self.parents[index]] if index in self.parents else np.eye(4)

    def _zoom(self, node: Table) -> Channel | None:
        lens = (
            None
            if node.get("camera") is None
            else self._document.item("cameras", node["camera"]).get("perspective")
        )
        if lens is None:
            return None
        if sampler := self._zooms.get(f"/cameras/{node['camera']}/perspective/yfov"):
            return read_channel(self._document, sampler, "yfov")
        return Channel(np.zeros(1), np.array([[float(lens["yfov"])]]), "STEP", is_rotation=False)


def _changes(channel: Channel | None, since: float) -> bool:
    if channel is None:
        return False
    times = np.append(since, channel.times[channel.times > since])
    # A spline may leave and come back between two equal keys.
    values = channel.at(np.append(times, (times[:-1] + times[1:]) / 2))
    return bool(np.ptp(values, axis=0).max(initial=0) > _NOISE + _ROUNDING * np.abs(values).max(initial=0))


def _key_times(channels: list[Channel]) -> np.ndarray:
    """Times that are near enough together for straight lines between them to follow all these channels."""
    moving = [each for each in channels if np.ptp(each.values, axis=0).any()]
    times = [np.zeros(0 if moving else 1), *(each.times for each in moving)]
    for channel in moving:
        if channel.interpolation == "STEP":
            times.append(channel.times[1:] - _CUT_S)
        elif np.diff(channel.times).max(initial=0) > _WIDEST_GAP_S:
            count = min(math.ceil(np.ptp(channel.times) / _FILLING_GAP_S), MOST_KEYS) + 1
            times.append(np.linspace(channel.times[0], channel.times[-1], count))
    merged = np.unique(np.concatenate(times))
    merged = merged[np.diff(merged, append=np.inf) > _CUT_S / 2]
    if len(merged) > MOST_KEYS:
        raise TeemError(f"has an animation of over {MOST_KEYS:,} keys; export only the shot's frames")
    return merged
