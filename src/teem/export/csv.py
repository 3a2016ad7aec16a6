"""Tracks as a table with a row for each animal at each frame, and events as another beside it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from teem.export.info import BakeInfo, GroupInfo
from teem.export.tracks import FORMAT_VERSION, Frames, Tracks, some_rows
from teem.files import plain_cell, whole_output

_HEADER = (
    "frame,time,group,id,x,y,z,qx,qy,qz,qw,vx,vy,vz,"
    "state,clip,blend_clip,blend,phase,beat,size,red,green,blue,kind,version\n"
)
_ROW = (
    "%d,%.6f,%s,%d,%.4f,%.4f,%.4f,%.6f,%.6f,%.6f,%.6f,%.4f,%.4f,%.4f,"
    f"%s,%s,%s,%.3f,%.4f,%.2f,%.4f,%.3f,%.3f,%.3f,%s,{FORMAT_VERSION}\n"
)
_EVENT_HEADER = "frame,time,kind,group,id,x,y,z,count,version\n"
_EVENT_ROW = f"%d,%.6f,%s,%s,%d,%.4f,%.4f,%.4f,%d,{FORMAT_VERSION}\n"
_ROWS_AT_ONCE = 20_000


def write_csv(path: Path, info: BakeInfo, frames: Frames) -> None:
    with (
        whole_output(path) as draft,
        whole_output(path.with_suffix(f".events{path.suffix}"), _has_our_events) as event_draft,
        draft.open("w", encoding="utf-8", newline="") as file,
        event_draft.open("w", encoding="utf-8", newline="") as event_file,
    ):
        file.write(_HEADER)
        event_file.write(_EVENT_HEADER)
        for number, (time, groups, events, _) in enumerate(frames):
            for group, tracks in zip(info.groups, groups, strict=True):
                for first in range(0, len(tracks["id"]), _ROWS_AT_ONCE):
                    some = some_rows(tracks, slice(first, first + _ROWS_AT_ONCE))
                    file.write(_track_lines(number, time, group, some))
            event_file.write(_event_lines(number, events))


def _has_our_events(path: Path) -> bool:
    with path.open(encoding="utf-8") as file:
        return file.readline(len(_EVENT_HEADER)) == _EVENT_HEADER


def _track_lines(frame: int, time: float, group: GroupInfo, tracks: Tracks) -> str:
    states, clips, kinds = map(_cells, (group.state_names, group.clip_names, group.bodies))
    columns = (
        *(frame, time, _cells([group.name]), tracks["id"]),
        *(*tracks["position"].T, *tracks["orientation"].T, *tracks["velocity"].T),
        *(states[tracks["state"]], clips[tracks["clip"]], clips[tracks["blend_clip"]]),
        *(tracks[name] for name in ("blend", "phase", "beat", "size")),
        *(*tracks["color"].T, kinds[tracks["kind"]]),
    )
    return _lines(_ROW, len(tracks["id"]), columns)


def _event_lines(frame: int, events: Tracks) -> str:
    columns = (
        *(frame, events["time"], _cells(events["kind"].tolist()), _cells(events["group"].tolist())),
        *(events["id"], *events["position"].T, events["count"]),
    )
    return _lines(_EVENT_ROW, len(events["id"]), columns)


def _lines(row: str, count: int, columns: Sequence[Any]) -> str:
    cells = np.empty((count, len(columns)), object)
    for index, column in enumerate(columns):
        cells[:, index] = column
    return (row * count) % tuple(cells.flat)


def _cells(texts: Iterable[str]) -> np.ndarray:
    plain = map(plain_cell, texts)
    return np.array(
        ['"' + text.replace('"', '""') + '"' if set(text) & set(',;"') else text for text in plain]
    )
