"""An NPZ bake, read and checked in full before anything in Blender changes."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

FORMAT, FORMAT_VERSION = "teem bake", 2

Arrays = dict[str, np.ndarray]

_ROW_WIDTHS = {"position": (3,), "orientation": (4,), "color": (3,)} | dict.fromkeys(
    ("id", "group", "kind", "clip", "blend_clip", "blend", "phase", "beat", "size"), ()
)
_VERTEX_WIDTHS = {"colors": (3,), "dye": (3,), "translucency": (), "uvs": (2,), "back_uvs": (2,)}
_MODEL_WIDTHS = {"material": (), "source_uvs": (2,)}
_BODY_FACTS = ("gloss", "plays_once", "source_file", "material_names", "length", "span")
_DAMAGE = (
    KeyError,
    ValueError,
    IndexError,
    TypeError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    RuntimeError,
)


class UserError(Exception):
    """A fault in what the user gave. Its text says what to do."""


class InstanceSet(NamedTuple):
    """The animals of one group that wear one body."""

    group: str
    kind: str
    name: str
    body: Arrays
    rows: Arrays
    """The tracks by frame and id. Positions count from the bake's origin, and clips are the body's."""
    starts: np.ndarray
    """Each frame's first row, and then the number of rows."""


class Solid(NamedTuple):
    name: str
    frames: np.ndarray
    poses: np.ndarray
    """(keys, 7): the place from the bake's origin, and a quaternion w, x, y, z."""
    stop: int
    """The first frame at which it is gone."""


class Bake(NamedTuple):
    path: Path
    fps: float
    frames: int
    loop: bool
    origin: np.ndarray
    wrap: np.ndarray
    instance_sets: list[InstanceSet]
    sky: dict[str, Any]
    camera: np.ndarray | None
    """(frames, 10): the position, the target, the field of view, the roll and the lens shift."""
    habitat: bytes | None
    """The habitat as a GLB file."""
    solids: dict[int, Solid]
    """The habitat's nodes that move, come or go, by serial."""


def read_bake(path: Path, detail: int) -> Bake:
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise UserError(f"{path}: is not an NPZ; make one with: teem bake SCENE -o shot.npz")
            file.seek(0)
            with np.load(file, allow_pickle=False) as arrays:
                if damaged := arrays.zip.testzip():
                    raise ValueError(f"{damaged} doesn't match its checksum")
                return _bake(path, arrays, detail)
    except OSError as error:
        raise UserError(f"{path}: can't be read ({error.strerror or error}); check the path") from None
    except _DAMAGE as error:
        raise UserError(f"{path}: is damaged ({error}); bake it again") from None


def _bake(path: Path, arrays: Any, detail: int) -> Bake:
    if "format" not in arrays or str(arrays["format"]) != FORMAT:
        raise UserError(f"{path}: is not a teem bake; make one with: teem bake SCENE -o shot.npz")
    if arrays["version"] > FORMAT_VERSION:
        raise UserError(f"{path}: is from a later teem; install the add-on that its `teem addon` writes")
    fps, starts, origin = float(arrays["fps"]), arrays["frame_start"], arrays["origin"].reshape(3)
    if not 0 < fps < np.inf or len(starts) < 2 or starts[0] or (np.diff(starts) < 0).any():
        raise ValueError("its frames are out of order")
    camera = None
    if "camera" in arrays:
        camera = _checked(arrays, "camera", (len(starts) - 1, 7)) - (*origin, *origin, 0)
        lenses = [
            _checked(arrays, name, shape) if name in arrays else np.zeros(shape)
            for name, shape in (("camera_roll", (len(camera),)), ("camera_shift", (len(camera), 2)))
        ]
        camera = np.column_stack([camera, *lenses])
    return Bake(
        path,
        fps,
        len(starts) - 1,
        bool(arrays["loop"]),
        origin,
        arrays["wrap"].reshape(3),
        list(_instance_sets(arrays, starts, origin, detail)),
        json.loads(arrays["stage/document"].item())["settings"]["sky"],
        camera,
        arrays["habitat_glb"].tobytes() if "habitat_glb" in arrays else None,
        _solids(arrays, origin),
    )


def _solids(arrays: Any, origin: np.ndarray) -> dict[int, Solid]:
    solids = {}
    for folder in [name.removesuffix("/stop") for name in arrays if re.fullmatch(r"solids/\d+/stop", name)]:
        frames = arrays[f"{folder}/frames"]
        places = _checked(arrays, f"{folder}/positions", (len(frames), 3)) - origin
        turns = np.roll(_checked(arrays, f"{folder}/orientations", (len(frames), 4)), 1, axis=1)
        name, serial, stop = (arrays[f"{folder}/{key}"].item() for key in ("name", "serial", "stop"))
        solids[serial] = Solid(name, frames, np.hstack([places, turns]), stop)
    return solids


def _instance_sets(arrays: Any, starts: np.ndarray, origin: np.ndarray, detail: int) -> Iterator[InstanceSet]:
    columns = {name: _checked(arrays, name, (starts[-1], *width)) for name, width in _ROW_WIDTHS.items()}
    columns["position"] = (columns["position"] - origin).astype(np.float32)
    groups, kinds = columns.pop("group"), columns.pop("kind")
    for group, name in enumerate(arrays["group_names"].tolist()):
        bodies = [each for each in arrays["body_of_kind"][group].tolist() if each >= 0]
        for kind, number in enumerate(bodies):
            kind_name, body = str(arrays["kind_names"][group, kind]), _body(arrays, number, detail)
            chosen = np.flatnonzero((groups == group) & (kinds == kind))
            is_all = len(chosen) == len(groups)
            rows = {key: column if is_all else column[chosen] for key, column in columns.items()}
            clips = _indices(arrays["body_clip"][group, kind], len(body["positions"])).astype(np.int8)
            rows |= {key: clips[rows[key]] for key in ("clip", "blend_clip")}
            title = name if len(bodies) == 1 else f"{name} {kind_name}"
            yield InstanceSet(name, kind_name, title, body, rows, np.searchsorted(chosen, starts))


def _body(arrays: Any, number: int, detail: int) -> Arrays:
    folder = f"bodies/{number}"
    body = {name: arrays[f"{folder}/{name}"] for name in _BODY_FACTS}
    if f"{folder}/coat_colors" in arrays:
        size = arrays[f"{folder}/coat_colors"].shape[:2]
        body["coat_colors"] = _checked(arrays, f"{folder}/coat_colors", (*size, 4))
        body["coat_dye"] = _checked(arrays, f"{folder}/coat_dye", (*size, 3))
    _, poses, vertices, _ = arrays[f"{folder}/{detail}/positions"].shape
    widths = _VERTEX_WIDTHS | (_MODEL_WIDTHS if len(body["material_names"]) else {})
    shapes = {name: (vertices, *width) for name, width in widths.items()}
    shapes |= dict.fromkeys(("positions", "normals"), (len(body["plays_once"]), poses, vertices, 3))
    body |= {name: _checked(arrays, f"{folder}/{detail}/{name}", shape) for name, shape in shapes.items()}
    body["triangles"] = _indices(arrays[f"{folder}/{detail}/triangles"], vertices).reshape(-1, 3)
    if "material" in body:
        _indices(body["material"], len(body["material_names"]))
    return body


def _checked(arrays: Any, name: str, shape: tuple[int, ...]) -> np.ndarray:
    array = arrays[name]
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"{name} has the wrong shape, or is not finite")
    return array


def _indices(array: np.ndarray, count: int) -> np.ndarray:
    if array.dtype.kind not in "iu" or not array.size or array.min() < 0 or array.max() >= count:
        raise ValueError("a body names parts that it lacks")
    return array.astype(np.int32)
