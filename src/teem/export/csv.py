"""Tracks as a table with a row for each animal at each frame."""

from pathlib import Path

import numpy as np

from teem.export.tracks import FORMAT_VERSION, Frames, Tracks
from teem.files import plain_cell
from teem.simulation.group import Group
from teem.simulation.world import World

_HEADER = (
    "frame,time,group,id,x,y,z,qx,qy,qz,qw,vx,vy,vz,"
    "state,clip,blend_clip,blend,phase,size,red,green,blue,kind,version\n"
)
_ROW = (
    "%d,%.6f,%s,%d,%.4f,%.4f,%.4f,%.6f,%.6f,%.6f,%.6f,%.4f,%.4f,%.4f,%s,%s,%s,%.3f,%.4f,%.4f,%.3f,%.3f,%.3f,%s,"
    f"{FORMAT_VERSION}\n"
)
_ROWS_AT_ONCE = 20_000


def write_csv(path: Path, world: World, frames: Frames, fps: float) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(_HEADER)
        for frame, (time, groups) in enumerate(frames):
            for group, tracks in zip(world.groups.values(), groups, strict=True):
                for first in range(0, len(tracks["id"]), _ROWS_AT_ONCE):
                    some = {name: values[first : first + _ROWS_AT_ONCE] for name, values in tracks.items()}
                    file.write(_lines(frame, time, group, some))


def _lines(frame: int, time: float, group: Group, tracks: Tracks) -> str:
    states, clips, kinds = (
        np.array([_cell(name) for name in names])
        for names in (group.state_names, group.clip_names, group.bodies)
    )
    columns = (
        *(frame, time, _cell(group.name), tracks["id"]),
        *(*tracks["position"].T, *tracks["orientation"].T, *tracks["velocity"].T),
        *(states[tracks["state"]], clips[tracks["clip"]], clips[tracks["blend_clip"]]),
        *(tracks["blend"], tracks["phase"], tracks["size"], *tracks["color"].T, kinds[tracks["kind"]]),
    )
    cells = np.empty((len(tracks["id"]), len(columns)), object)
    for index, column in enumerate(columns):
        cells[:, index] = column
    return (_ROW * len(cells)) % tuple(cells.flat)


def _cell(text: str) -> str:
    text = plain_cell(text)
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;"') else text
