"""Tracks as NumPy arrays in a zip. Each streams to a file of its own first, so memory stays flat."""

import contextlib
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from teem.export.tracks import FIELDS, FORMAT_VERSION, Frames
from teem.simulation.world import World

_ROW_FIELDS = {"group": (np.int32, ())} | FIELDS


def write_npz(path: Path, world: World, frames: Frames, fps: float) -> None:
    times, starts = [], [0]
    with contextlib.ExitStack() as stack:
        spools = {name: stack.enter_context(tempfile.TemporaryFile(dir=path.parent)) for name in _ROW_FIELDS}
        for time, groups in frames:
            for index, tracks in enumerate(groups):
                for name, values in (tracks | {"group": np.full(len(tracks["id"]), index)}).items():
                    spools[name].write(np.asarray(values, _ROW_FIELDS[name][0]).tobytes())
            times.append(time)
            starts.append(starts[-1] + sum(len(tracks["id"]) for tracks in groups))
        archive = stack.enter_context(zipfile.ZipFile(path, "w"))
        for name, value in (_facts(world, fps) | {"time": times, "frame_start": starts}).items():
            with _member(archive, name) as member:
                np.lib.format.write_array(member, np.asarray(value), allow_pickle=False)
        for name, (dtype, shape) in _ROW_FIELDS.items():
            with _member(archive, name) as member, spools[name] as spool:
                header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (starts[-1], *shape)}
                np.lib.format.write_array_header_1_0(member, header)
                spool.seek(0)
                shutil.copyfileobj(spool, member)


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    return archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True)


def _facts(world: World, fps: float) -> dict[str, Any]:
    groups = world.groups.values()
    return {
        "format": "teem bake",
        "version": FORMAT_VERSION,
        "fps": float(fps),
        "group_names": np.array([group.name for group in groups], str),
        "species_names": np.array([group.species.name for group in groups], str),
        "kind_names": _padded([tuple(group.bodies) for group in groups]),
        "state_names": _padded([group.state_names for group in groups]),
        "clip_names": _padded([group.clip_names for group in groups]),
    }


def _padded(rows: list[tuple[str, ...]]) -> np.ndarray:
    width = max(map(len, rows), default=0)
    return np.array([row + ("",) * (width - len(row)) for row in rows], str).reshape(len(rows), width)
