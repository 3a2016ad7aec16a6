"""A glTF file's animations: what each does to the nodes, at any time."""

import re
from typing import NamedTuple

import numpy as np

from teem.readers.gltf.document import Document, Table, damaged, extension, whole_number
from teem.readers.gltf.nodes import composed, local_matrix

AT_REST = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}
"""The properties that place a node, with their defaults."""

_WIDTHS = {path: len(usual) for path, usual in AT_REST.items()}
_POINTER = re.compile(r"/nodes/(\d+)/(translation|rotation|scale|weights)")
_MOST_LAPS = 64
# Exporters that sample every bone leave this much noise on those that stand still.
_NOISE = 1e-4


class Channel(NamedTuple):
    times: np.ndarray
    values: np.ndarray
    """The keys' values as (keys, width). A spline's are (keys, 3, width): slope before, value, slope after.
    """
    interpolation: str
    is_rotation: bool

    @property
    def moves(self) -> bool:
        return bool(np.ptp(self.values, axis=0).max(initial=0) > _NOISE * np.abs(self.values).max(initial=0))

    def at(self, times: np.ndarray) -> np.ndarray:
        """The values as (times, width). The end keys hold before and after. Rotations may have any length."""
        before = np.clip(np.searchsorted(self.times, times, side="right") - 1, 0, None)
        after = np.minimum(before + 1, len(self.times) - 1)
        gap = (self.times[after] - self.times[before])[:, None]
        share = np.clip((times - self.times[before])[:, None] / np.where(gap > 0, gap, np.inf), 0, 1)
        first, second = self.values[before], self.values[after]
        if self.interpolation == "STEP":
            return first
        if self.interpolation == "CUBICSPLINE":
            slopes = (1 - share) * first[:, 2] - share * second[:, 0]
            eased = share**2 * (3 - 2 * share)
            return first[:, 1] + eased * (second[:, 1] - first[:, 1]) + gap * share * (1 - share) * slopes
        if not self.is_rotation:
            return first + share * (second - first)
        cosine = (first * second).sum(axis=1, keepdims=True)
        turns = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
        # The weights of a spherical mix, in a form that holds for equal keys too.
        weights = [part * np.sinc(part * turns) for part in (1 - share, share)]
        return weights[0] * first + weights[1] * np.copysign(1, cosine) * second


class Animation(NamedTuple):
    start: float
    seconds: float
    channels: dict[tuple[int, str], Channel]
    """The animation's channels, by node and property."""

    @property
    def moved(self) -> set[tuple[int, str]]:
        return {key for key, channel in self.channels.items() if channel.moves}


def read_animations(document: Document) -> dict[str, Animation]:
    """A file's animations by name. One with no name, or another's, gets its number."""
    animations: dict[str, Animation] = {}
    for number, table in enumerate(document.all("animations")):
        channels = {
            target: read_channel(document, table["samplers"][whole_number(channel["sampler"])], target[1])
            for channel in table["channels"]
            if (target := _node_target(channel["target"]))
        }
        if channels:
            name = str(table.get("name") or "animation")
            name = f"{name} {number}" if name in animations or not table.get("name") else name
            start = min(float(channel.times[0]) for channel in channels.values())
            end = max(float(channel.times[-1]) for channel in channels.values())
            animations[name] = Animation(start, end - start, channels)
    return animations


def local_matrices(
    node: Table, index: int, channels: dict[tuple[int, str], Channel], times: np.ndarray
) -> np.ndarray:
    """A node's matrix within its parent: (times, 4, 4), or just (4, 4) if no channel moves it."""
    own = [channels.get((index, path)) for path in AT_REST]
    if not any(own):
        return local_matrix(node)
    columns = (
        channel.at(times) if channel else np.array([node.get(path) or usual], float)
        for channel, (path, usual) in zip(own, AT_REST.items(), strict=True)
    )
    return composed(*columns)


def _node_target(target: Table) -> tuple[int, str] | None:
    if pointed := _POINTER.fullmatch(extension(target, "KHR_animation_pointer").get("pointer", "")):
        return int(pointed[1]), pointed[2]
    if "node" in target and target["path"] in (*_WIDTHS, "weights"):
        return whole_number(target["node"]), target["path"]
    return None


def together(animations: list[Animation]) -> Animation:
    """One animation that plays all of these at once, each from its own start.

    Short ones repeat, and a moving channel outranks a still one.
    """
    seconds = max(each.seconds for each in animations)
    channels: dict[tuple[int, str], Channel] = {}
    for each in animations:
        laps = np.arange(min(round(seconds / each.seconds), _MOST_LAPS) if each.seconds else 1)
        for key, channel in each.channels.items():
            if key not in channels or channel.moves:
                times = (channel.times - each.start + each.seconds * laps[:, None]).ravel()
                channels[key] = channel._replace(
                    times=times, values=np.concatenate([channel.values] * len(laps))
                )
    return Animation(0.0, seconds, channels)


def read_channel(document: Document, sampler: Table, path: str) -> Channel:
    times = document.floats(sampler["input"], 1)[:, 0]
    values = document.floats(sampler["output"], _WIDTHS.get(path, 1))
    interpolation = sampler.get("interpolation", "LINEAR")
    per_key = (3,) if interpolation == "CUBICSPLINE" else ()
    if not (len(times) and np.isfinite(times).all() and (np.diff(times) >= 0).all()):
        raise damaged("an animation's times are missing or out of order")
    if not np.isfinite(values).all():
        raise damaged("an animation has NaN or infinite values")
    values = values.reshape(len(times), *per_key, _WIDTHS.get(path, -1))
    return Channel(times, values, interpolation, path == "rotation")
