"""One camera's view of one run, written as a MOTChallenge sequence with masks, 3D truth and COCO's file."""

import contextlib
import csv
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from teem.batch.coco import numbers_text, run_length_codes, write_coco
from teem.errors import TeemError
from teem.files import plain_cell
from teem.render.labels.labels import NOBODY, Labels
from teem.simulation.frames import shown_time
from teem.simulation.world import World

SPLIT = "teem-train"
"""The clips' folder, named as TrackEval expects of the benchmark `teem`."""
COCO_FILE = "annotations.json"

_MOST_TRACKS = 2**24 - 1  # in a mask's three bytes
# Colors at full resolution, for animals of a few pixels.
_SAVING: dict[str, dict[str, Any]] = {"jpg": {"quality": 95, "subsampling": 0}, "png": {"compress_level": 3}}
_ANIMAL_COLUMNS = "frame id group species state visibility x y z vx vy vz qx qy qz qw u v depth"


class GroundTruth(NamedTuple):
    """Every animal at one frame, in id order."""

    time: float
    ids: np.ndarray
    names: np.ndarray
    """(n, 3): its group, species and state."""
    motion: np.ndarray
    """(n, 10): its position, velocity and orientation."""


def ground_truth_of(world: World) -> GroundTruth:
    ids, names, motion = [np.empty(0, np.int64)], [np.empty((0, 3), object)], [np.empty((0, 10))]
    for name, group in world.groups.items():
        poses = group.poses()
        kinds = np.zeros(len(poses), np.intp) if poses.kind is None else poses.kind
        # The patterns of a plain species are all of that species.
        named = list(group.species.kinds) or [group.species.name] * len(group.bodies)
        species, states = np.array(named, object), np.array(group.state_names, object)
        ids.append(poses.ids)
        names.append(
            np.column_stack([np.full(len(poses), name, object), species[kinds], states[group.states]])
        )
        motion.append(np.column_stack([poses.position, group.velocities, poses.orientation]))
    order = np.argsort(np.concatenate(ids))
    return GroundTruth(shown_time(world), *(np.concatenate(parts)[order] for parts in (ids, names, motion)))


class Clip:
    """Writes one clip's files. Call `add` for each frame, and then `finish`."""

    def __init__(self, folder: Path, images: str, files: contextlib.ExitStack) -> None:
        self._folder, self._images = folder, images
        for part in ("img1", "masks", "gt"):
            (folder / part).mkdir(parents=True)
        self._draft = folder / "annotations.txt"
        self._tracks, animals, self._annotations = self._streams = [
            files.enter_context(path.open("w", encoding="utf-8", newline=""))
            for path in (folder / "gt" / "gt.txt", folder / "animals.csv", self._draft)
        ]
        self._animals = csv.writer(animals)
        self._animals.writerow(_ANIMAL_COLUMNS.split())
        self._cameras: list[dict[str, Any]] = []
        self._categories: dict[str, int] = {}
        self._count = 0

    def add(self, picture: np.ndarray, labels: Labels, truth: GroundTruth) -> None:
        frame, self._size = len(self._cameras) + 1, picture.shape[1::-1]
        Image.fromarray(picture).save(self._folder / self._image_name(frame), **_SAVING[self._images])
        _mask_image(labels).save(self._folder / "masks" / f"{frame:06}.png", **_SAVING["png"])
        projection = labels.intrinsics @ labels.extrinsics
        matrices = {
            "intrinsics": labels.intrinsics,
            "extrinsics": labels.extrinsics,
            "projection": projection,
        }
        self._cameras.append({"time": truth.time} | {key: each.tolist() for key, each in matrices.items()})

        rows = np.searchsorted(truth.ids, labels.ids)
        names, motion = truth.names[rows].tolist(), truth.motion[rows]
        seen = motion[:, :3] @ projection[:, :3].T + projection[:, 3]
        with np.errstate(divide="ignore", invalid="ignore"):
            numbers = np.column_stack([labels.visibility, motion, seen[:, :2] / seen[:, 2:], seen[:, 2]])
        tracks, values = (labels.ids + 1).tolist(), numbers.round(6).tolist()
        self._animals.writerows(
            (frame, track, *map(plain_cell, own), *rest)
            for track, own, rest in zip(tracks, names, values, strict=True)
        )
        areas, boxes, full_boxes = (each.tolist() for each in (labels.areas, labels.boxes, labels.full_boxes))
        shown = np.flatnonzero(labels.areas).tolist()
        for row, code in zip(shown, run_length_codes(labels.mask, NOBODY), strict=True):
            (left, top, width, height), (visibility, *place) = full_boxes[row], values[row][:4]
            # MOTChallenge counts pixels from 1, and its tools take only class 1.
            self._tracks.write(
                f"{frame},{tracks[row]},{left + 1},{top + 1},{width},{height},1,1,{visibility}\n"
            )
            self._count += 1
            category = self._categories.setdefault(names[row][1], len(self._categories) + 1)
            self._annotations.write(
                f'{numbers_text(self._count, frame, 1, category)}"track_id":{tracks[row]},"iscrowd":0,'
                f'"bbox":{boxes[row]},"area":{areas[row]},"full_bbox":{full_boxes[row]},'
                f'"visibility":{visibility},"position":{place},'
                f'"segmentation":{{"size":{list(labels.mask.shape)},"counts":{json.dumps(code)}}}}}\n'
            )

    def finish(self, fps: float) -> None:
        for stream in self._streams:
            stream.close()
        name, (width, height) = self._folder.name, self._size
        sequence = {"name": name, "imDir": "img1", "frameRate": f"{fps:g}", "seqLength": len(self._cameras)}
        sequence |= {"imWidth": width, "imHeight": height, "imExt": f".{self._images}"}
        lines = ["[Sequence]", *(f"{key}={value}" for key, value in sequence.items())]
        (self._folder / "seqinfo.ini").write_text("\n".join(lines) + "\n", encoding="utf-8")
        cameras = (json.dumps({"frame": frame} | each) for frame, each in enumerate(self._cameras, 1))
        (self._folder / "cameras.json").write_text("[\n" + ",\n".join(cameras) + "\n]\n", encoding="utf-8")

        size = {"width": width, "height": height}
        images = [
            {"id": frame, "file_name": f"{SPLIT}/{name}/{self._image_name(frame)}", **size}
            | {"video_id": 1, "frame_id": frame - 1, **camera}
            for frame, camera in enumerate(self._cameras, 1)
        ]
        with self._draft.open(encoding="utf-8") as draft:
            video = {"id": 1, "name": name, "fps": fps, **size}
            write_coco(self._folder / COCO_FILE, [video], images, [*self._categories], map(str.rstrip, draft))
        self._draft.unlink()

    def _image_name(self, frame: int) -> str:
        return f"img1/{frame:06}.{self._images}"


def _mask_image(labels: Labels) -> Image.Image:
    """As in COCO's panoptic masks, a pixel's number is red + 256 × green + 65,536 × blue."""
    if len(labels.ids) and labels.ids[-1] + 1 > _MOST_TRACKS:
        raise TeemError(
            f"a mask holds ids up to {_MOST_TRACKS:,}, and this world has used more; shorten the run"
        )
    numbers = (labels.mask + 1).astype("<u4")
    return Image.frombuffer("RGB", numbers.shape[::-1], numbers.tobytes(), "raw", "RGBX", 0, 1).convert("RGB")
