"""The animals of one group that wear one body, which an engine draws together."""

import contextlib
from pathlib import Path

import numpy as np
from PIL import Image

from teem.bodies import PosedMesh, pose_table
from teem.export.info import BakeInfo, GroupInfo
from teem.export.tracks import FIELDS, Frames, Tracks, closed, some_rows
from teem.spool import Tape

ROW = np.dtype([(name, dtype, shape) for name, (dtype, shape) in FIELDS.items()])


class InstanceSet:
    """A package's `flock.json` and its players call this a troupe."""

    def __init__(self, group: GroupInfo, group_index: int, kind: int) -> None:
        self.group, self._group_index, self._kind = group, group_index, kind
        self.kind_name, self.body = list(group.bodies.items())[kind]
        self.table = pose_table(self.body)
        self.clips: list[int] = []
        """The rows of the pose table that have been played. No others are exported."""
        self.most = 0
        """The most animals at one time."""
        self._rows_of_clips = [self.table.clip_index(name) for name in group.clip_names]
        self._numbers = np.zeros(len(group.clip_names), np.uint8)

    @property
    def name(self) -> str:
        return self.group.name if len(self.group.bodies) == 1 else f"{self.group.name} {self.kind_name}"

    @property
    def plays_once(self) -> np.ndarray:
        return np.array(self.table.plays_once)[self.clips]

    def take(self, groups: list[Tracks]) -> Tracks:
        """This set's animals in one frame, with their clips numbered as in `clips`."""
        tracks = groups[self._group_index]
        if len(self.group.bodies) > 1:
            tracks = some_rows(tracks, np.flatnonzero(tracks["kind"] == self._kind))
        self.most = max(self.most, len(tracks["id"]))
        names = "clip", "blend_clip"
        played = int(
            np.bitwise_or.reduce([np.bitwise_or.reduce(np.uint32(1) << tracks[name]) for name in names])
        )
        for clip, row in enumerate(self._rows_of_clips):
            if played >> clip & 1:
                self.clips += [row] * (row not in self.clips)
                self._numbers[clip] = self.clips.index(row)
        return tracks | {name: self._numbers.take(tracks[name]) for name in names}

    def posed(self, poses: np.ndarray, tracks: Tracks) -> np.ndarray:
        """Each animal's value of anything that is (clips, poses, …), mixed as the renderer mixes it."""
        count, across = poses.shape[1], (slice(None), *[None] * (poses.ndim - 2))
        mixed = []
        for clip in (tracks["clip"], tracks["blend_clip"]):
            whole, share = np.divmod(tracks["phase"] * (count - self.plays_once[clip]), 1)
            before, after = (poses[clip, (whole.astype(int) + step) % count] for step in (0, 1))
            mixed.append(before + share[across] * (after - before))
        return mixed[0] + tracks["blend"][across] * (mixed[1] - mixed[0])


class Recording:
    """An instance set's whole run, for formats that must know all of it before they can write any."""

    def __init__(self, instances: InstanceSet, folder: Path, stack: contextlib.ExitStack) -> None:
        self.instances, self.tape = instances, Tape(ROW, folder, stack)
        self.ids = np.empty(0, np.int64)
        """The ids of all animals that were ever in the set."""
        self._colors = np.empty((0, 3), np.uint8)
        self._last: Tracks = {"id": self.ids, "color": self._colors}

    def add(self, groups: list[Tracks]) -> None:
        tracks = self.instances.take(groups)
        if not all(np.array_equal(tracks[name], self._last[name]) for name in ("id", "color")):
            self.ids = np.union1d(self.ids, tracks["id"])
            self._colors = np.unique(np.vstack([self._colors, color_bytes(tracks["color"])]), axis=0)
        rows, self._last = np.empty(len(tracks["id"]), ROW), tracks
        for name, values in tracks.items():
            rows[name] = values
        self.tape.append(rows)

    def palette(self, most: int) -> np.ndarray:
        """A few sRGB colors that stand for all, where each color takes a material of its own."""
        table = self.instances.table
        is_dyed = (table.coat.dye if table.coat else table.levels[0].dye).any()
        colors = self._colors if is_dyed else self._colors[:1]
        if len(colors) > most:
            picture = Image.fromarray(colors[None]).quantize(most, Image.Quantize.MAXCOVERAGE, kmeans=1)
            colors = np.unique(np.asarray(picture.convert("RGB"))[0], axis=0)
        return colors.astype(np.float32) / 255


def instance_sets_of(info: BakeInfo) -> list[InstanceSet]:
    return [
        InstanceSet(group, index, kind)
        for index, group in enumerate(info.groups)
        for kind in range(len(group.bodies))
    ]


def keyframes(info: BakeInfo, frames: Frames) -> Frames:
    return closed(frames, info.fps) if info.loop else frames


def columns_of(rows: np.ndarray) -> Tracks:
    return {name: rows[name] for name in FIELDS}


def color_bytes(colors: np.ndarray) -> np.ndarray:
    return np.rint(np.clip(colors, 0, 1) * 255).astype(np.uint8)


def nearest_colors(colors: np.ndarray, palette: np.ndarray) -> np.ndarray:
    return (np.square(palette).sum(axis=1) - 2 * colors @ palette.T).argmin(axis=1)


def suitable_detail(instance_sets: list[InstanceSet], info: BakeInfo, most_triangles: int) -> list[int]:
    """A level of detail for each set. Those with the most triangles give way first, until all fit."""
    if info.detail is not None:
        return [info.detail] * len(instance_sets)
    levels = [0] * len(instance_sets)

    def triangles(index: int) -> int:
        mesh: PosedMesh = instance_sets[index].table.levels[levels[index]]
        return instance_sets[index].most * len(mesh.triangles)

    while sum(map(triangles, range(len(instance_sets)))) > most_triangles:
        finer = [
            index for index, each in enumerate(instance_sets) if levels[index] + 1 < len(each.table.levels)
        ]
        if not finer:
            break
        levels[max(finer, key=triangles)] += 1
    return levels
