"""A bake as NumPy arrays in a zip. Each column streams to a file of its own first, so memory stays flat."""

import contextlib
import json
import shutil
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from teem.bodies import pose_table
from teem.export.behind import write_behind
from teem.export.info import BakeInfo
from teem.export.solids import SolidRecorder
from teem.export.stored_bodies import body_arrays
from teem.export.stored_stage import STAGE_FOLDER, write_solid_tracks, write_stage
from teem.export.tracks import EVENT_FIELDS, FIELDS, FORMAT, FORMAT_VERSION, Fields, Frame, Frames
from teem.files import whole_output
from teem.simulation.frames import shown_time
from teem.simulation.storage.archive import Writer
from teem.simulation.view import AnyCamera, Camera, KeyframedCamera

ROW_FIELDS: Fields = {"group": (np.int32, ())} | FIELDS
EVENT_TEXTS = ("kind", "group")
EVENT_ROW_FIELDS: Fields = {
    f"event_{name}": (np.int32, ()) if name in EVENT_TEXTS else field for name, field in EVENT_FIELDS.items()
}
KEPT_OF_SPECIES = {"scale", "flight", "neighbors"}
"""What the overlays ask of a species."""

_MESHES = "habitat.glb"
_COPY_BYTES = 2**20
_USUAL_PICTURE = (16, 9)  # a bake has no picture, and a focal length needs the shape of one


class _Columns:
    """Arrays of as many rows each, which grow on the disk."""

    def __init__(self, fields: Fields, folder: Path, stack: contextlib.ExitStack) -> None:
        self._fields, self.rows = fields, 0
        self._spools = {name: stack.enter_context(tempfile.TemporaryFile(dir=folder)) for name in fields}  # noqa: SIM115

    def append(self, columns: Mapping[str, Any]) -> None:
        for name, (dtype, _) in self._fields.items():
            self._spools[name].write(np.ascontiguousarray(columns[name], dtype).reshape(-1).data)
        self.rows += len(columns[name])

    def move_to(self, archive: zipfile.ZipFile) -> None:
        for name, (dtype, shape) in self._fields.items():
            with _member(archive, name) as member, self._spools[name] as spool:
                header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (self.rows, *shape)}
                np.lib.format.write_array_header_1_0(member, header)
                spool.seek(0)
                shutil.copyfileobj(spool, member, _COPY_BYTES)


def write_npz(path: Path, info: BakeInfo, frames: Frames) -> None:
    with whole_output(path) as draft, zipfile.ZipFile(draft, "w") as archive, contextlib.ExitStack() as stack:
        _put(archive, _fact_arrays(info))
        write_stage(info.stage(), Writer(archive, STAGE_FOLDER), with_habitat=info.with_habitat)
        camera, start = info.stage().camera, shown_time(info.stage())
        solids = SolidRecorder(info.solids)
        if info.with_habitat:
            frames = solids.watch(frames)
        if info.with_meshes:
            frames = _write_meshes(draft.with_name(_MESHES), info, frames)

        rows, events = (_Columns(fields, path.parent, stack) for fields in (ROW_FIELDS, EVENT_ROW_FIELDS))
        names: dict[str, dict[str, int]] = {
            "kind": {},
            "group": {group.name: index for index, group in enumerate(info.groups)},
        }
        times, starts, event_starts = [], [0], [0]

        def append(frame: Frame) -> None:
            for index, tracks in enumerate(frame.groups):
                rows.append(tracks | {"group": np.full(len(tracks["id"]), index, np.int32)})
            numbered = frame.events | {name: _numbered(frame.events[name], names[name]) for name in names}
            events.append({f"event_{name}": values for name, values in numbered.items()})
            times.append(frame.time)
            starts.append(rows.rows)
            event_starts.append(events.rows)

        _put_bodies(archive, info)
        write_behind(frames, append)
        _put(archive, {"time": times, "frame_start": starts, "event_start": event_starts})
        _put(archive, {f"event_{name}_names": np.array(list(known), str) for name, known in names.items()})
        _put(archive, _camera_arrays(camera, np.add(start, times)))
        write_solid_tracks(solids.tracks(), Writer(archive))
        if info.with_meshes:
            _put(archive, {"habitat_glb": np.fromfile(draft.with_name(_MESHES), np.uint8)})
        rows.move_to(archive)
        events.move_to(archive)


def _write_meshes(path: Path, info: BakeInfo, frames: Frames) -> Frames:
    """Pass the frames through, and then write the habitat's meshes."""
    from teem.export.gltf import Gltf
    from teem.export.props import Props

    props = Props(info)
    yield from props.watch(frames)
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        gltf = Gltf(spool)
        gltf.save(path, gltf.habitat(props.all(), info.origin), {})


def _camera_arrays(camera: AnyCamera | None, times: np.ndarray) -> dict[str, Any]:
    """The other kinds of camera depend on the picture that they make."""
    if isinstance(camera, Camera):
        from teem.render.camera.focal_length import with_field_of_view

        shots = [with_field_of_view(camera, _USUAL_PICTURE)] * len(times)
    elif isinstance(camera, KeyframedCamera):
        from teem.render.camera.keyframes import KeyframedPath

        shots = list(map(KeyframedPath(camera, _USUAL_PICTURE).at, times))
    else:
        return {}
    return {
        "camera": [(*shot.position, *shot.target, shot.field_of_view) for shot in shots],
        "camera_roll": [shot.roll for shot in shots],
        "camera_shift": [shot.shift for shot in shots],
    }


def _numbered(texts: np.ndarray, known: dict[str, int]) -> np.ndarray:
    distinct, places = np.unique(texts, return_inverse=True)
    return np.array([known.setdefault(text, len(known)) for text in distinct.tolist()], np.int32)[places]


def _member(archive: zipfile.ZipFile, name: str, *, is_packed: bool = False) -> IO[bytes]:
    info = zipfile.ZipInfo(f"{name}.npy")
    info.compress_type = zipfile.ZIP_DEFLATED if is_packed else zipfile.ZIP_STORED
    return archive.open(info, "w", force_zip64=True)


def _put(archive: zipfile.ZipFile, arrays: Mapping[str, Any]) -> None:
    for name, value in arrays.items():
        array = np.asarray(value)
        with _member(archive, name, is_packed=array.dtype == np.uint8) as member:  # which is a picture
            np.lib.format.write_array(member, array, allow_pickle=False)


def _fact_arrays(info: BakeInfo) -> dict[str, Any]:
    groups = info.groups
    species = [group.species.model_dump(mode="json", include=KEPT_OF_SPECIES) for group in groups]
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "fps": float(info.fps),
        "loop": info.loop,
        "origin": np.array(info.origin, float),
        "wrap": np.array(info.wrap, float),
        "group_names": np.array([group.name for group in groups], str),
        "species_names": np.array([group.species.name for group in groups], str),
        "kind_names": _padded([tuple(group.bodies) for group in groups], ""),
        "state_names": _padded([group.state_names for group in groups], ""),
        "clip_names": _padded([group.clip_names for group in groups], ""),
        f"{STAGE_FOLDER}species": json.dumps(species).encode(),
    }


def _put_bodies(archive: zipfile.ZipFile, info: BakeInfo) -> None:
    bodies = list(dict.fromkeys(body for group in info.groups for body in group.bodies.values()))
    for index, body in enumerate(bodies):
        _put(archive, {f"bodies/{index}/{name}": array for name, array in body_arrays(body).items()})
    of_kinds = _padded([[bodies.index(body) for body in group.bodies.values()] for group in info.groups], -1)
    clips = np.zeros((*of_kinds.shape, max((len(group.clip_names) for group in info.groups), default=0)))
    for index, group in enumerate(info.groups):
        for kind, body in enumerate(group.bodies.values()):
            clips[index, kind, : len(group.clip_names)] = [
                *map(pose_table(body).clip_index, group.clip_names)
            ]
    _put(archive, {"body_of_kind": of_kinds.astype(np.int32), "body_clip": clips.astype(np.int32)})


def _padded(rows: Sequence[Sequence[Any]], filler: str | int) -> np.ndarray:
    width = max(map(len, rows), default=0)
    cells = [[*row, *[filler] * (width - len(row))] for row in rows]
    return np.array(cells, type(filler)).reshape(len(rows), width)
