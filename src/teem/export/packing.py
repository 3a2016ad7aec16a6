"""An instance set's frames as pages of spans, in which each animal has a slot."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teem.export import axes
from teem.export.between import links
from teem.export.info import BakeInfo
from teem.export.instance_sets import InstanceSet, color_bytes
from teem.export.spans import LONGEST, PLAYS_ON, RESTARTS, Slots, spans_of
from teem.export.tracks import FIELDS, Tracks, counterparts, no_rows, some_rows

_PAGE_BYTES, _PAGE_ROW_BYTES = 8 * 2**20, 1024
# A huge group has shorter spans, so that memory stays bounded.
_MOST_WAITING = 2**22


class Packer:
    """An animal keeps its slot until it goes, or jumps across a wrapped box. A later span uses it again."""

    def __init__(
        self, instances: InstanceSet, info: BakeInfo, write_page: Callable[[int, np.ndarray], str]
    ) -> None:
        self.instances, self._info, self._write_page = instances, info, write_page
        self._box, self._largest = np.array([[np.inf] * 3, [-np.inf] * 3]), 0.0
        self._before, self._frame, self._most_slots = no_rows(FIELDS), 0, 0
        self._slots, self._births = np.empty(0, np.int64), np.empty(0, np.int64)
        self._is_taken = np.empty(0, bool)
        """For each slot, whether it has been used since the last frame that was written."""
        self._waiting: list[tuple[np.ndarray, Slots]] = []
        self._lives: list[np.ndarray] = []
        self._spans: list[list[int]] = []
        self._page, self._pages = bytearray(), list[str]()

    def add(self, groups: list[Tracks]) -> None:
        tracks = self.instances.take(groups)
        rows, stays = counterparts(tracks["id"], self._before["id"])
        link = np.full(len(stays), RESTARTS, np.uint8)
        if stays.any():
            before = some_rows(self._before, rows)
            travels, plays_on, advance = links(before, tracks, self._info)
            beats, stays = np.rint(advance - (tracks["phase"] - before["phase"])), stays & travels
            link = np.where(plays_on & stays, (PLAYS_ON + 1 + beats).clip(PLAYS_ON, 255), link).astype(
                np.uint8
            )
        if not isinstance(rows, slice) or not stays.all():
            self._reseat(np.arange(len(self._slots))[rows] if len(self._slots) else self._slots, stays)
        columns = Slots(
            link,
            axes.world_points(tracks["position"], self._info.origin),
            axes.orientations(tracks["orientation"]),
            tracks["phase"],
            tracks["clip"] << 4 | tracks["blend_clip"],
            tracks["blend"],
            tracks["size"],
            color_bytes(tracks["color"]),
        )
        self._waiting.append((self._slots, columns))
        self._before, self._frame = tracks, self._frame + 1
        if len(self._waiting) == LONGEST or len(self._waiting) * len(self._is_taken) > _MOST_WAITING:
            self._write_waiting()

    def finish(self) -> dict[str, Any]:
        """Write the rest, and describe all of it as `flock.json` does."""
        if self._waiting:
            self._write_waiting()
        self._turn_page()
        return {
            "slots": self._most_slots,
            "pages": self._pages,
            "spans": self._spans,
            "bounds": (
                self._box + np.array([[-1], [1]]) * self._largest * self.instances.table.radius
            ).tolist(),
            "lives": np.vstack([*self._lives, self._ended(slice(None))]).tolist(),
        }

    def _ended(self, rows: np.ndarray | slice) -> np.ndarray:
        """Rows of an id, its slot, its first frame and its last."""
        lasts = np.full(len(self._slots), self._frame - 1)
        return np.column_stack([self._before["id"], self._slots, self._births, lasts])[rows]

    def _reseat(self, rows: np.ndarray, stays: np.ndarray) -> None:
        kept, count = rows[stays[: len(rows)]], int(np.count_nonzero(~stays))
        self._lives.append(self._ended(np.setdiff1d(np.arange(len(self._slots)), kept, assume_unique=True)))
        slots, births = np.empty(len(stays), np.int64), np.full(len(stays), self._frame)
        slots[stays], births[stays] = self._slots[kept], self._births[kept]
        self._is_taken = np.pad(self._is_taken, (0, max(count - int(np.count_nonzero(~self._is_taken)), 0)))
        slots[~stays] = np.flatnonzero(~self._is_taken)[:count]
        self._slots, self._births, self._is_taken[slots] = slots, births, True

    def _write_waiting(self) -> None:
        frames, count, first = len(self._waiting), len(self._is_taken), self._frame - len(self._waiting)
        dense = Slots(
            *(np.zeros((frames, *each.shape[1:], count), each.dtype) for each in self._waiting[0][1])
        )
        for frame, (slots, columns) in enumerate(self._waiting):
            where = slice(None) if np.array_equal(slots, np.arange(count)) else slots
            for whole, column in zip(dense, columns, strict=True):
                whole[frame][..., where] = column.T
            if len(slots):
                places = dense.place[frame][:, where]
                self._box = np.array(
                    [
                        np.minimum(self._box[0], places.min(axis=1)),
                        np.maximum(self._box[1], places.max(axis=1)),
                    ]
                )
        self._largest, self._most_slots = dense.size.max(initial=self._largest), max(self._most_slots, count)
        for length, data in spans_of(dense, self.instances.body.length):
            if data and self._page and len(self._page) + len(data) > _PAGE_BYTES:
                self._turn_page()
            self._spans.append([first, len(self._pages), len(self._page), count])
            self._page += data
            first += length
        self._waiting, self._is_taken = [], np.bincount(self._slots) > 0

    def _turn_page(self) -> None:
        self._page += bytes(-len(self._page) % _PAGE_ROW_BYTES)
        words = np.frombuffer(self._page, np.uint32).reshape(-1, _PAGE_ROW_BYTES // 4)
        self._pages.append(self._write_page(len(self._pages), words))
        self._page = bytearray()
