"""An NPZ bake as a source of frames, which are read from the disk one at a time."""

import contextlib
import functools
import json
import math
import shutil
import struct
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any

import numpy as np

from teem.errors import TeemError
from teem.export.between import between
from teem.export.info import BakeInfo, GroupInfo, Vector
from teem.export.npz import EVENT_ROW_FIELDS, EVENT_TEXTS, ROW_FIELDS
from teem.export.solids import show_solids, solids_at
from teem.export.stored_bodies import read_body
from teem.export.stored_stage import STAGE_FOLDER, read_solid_tracks, read_stage
from teem.export.tracks import FORMAT, FORMAT_VERSION, Fields, Frame, Frames, NamedShape, Tracks, some_rows
from teem.files import PathLike, existing_file
from teem.readers.npz import SIGNS_OF_DAMAGE, check_zip, read_header
from teem.settings import MAX_COORDINATE_M, Settings, setting
from teem.simulation.storage.archive import Reader
from teem.simulation.world import World
from teem.species.body import Body
from teem.species.kinds import Kind
from teem.species.species import Species

_FRAME_TOLERANCE = 1e-5  # a moment this near a frame is that frame
MOST_UNPACKED_BYTES = 64 * 2**30
"""The limit for a bake that was saved again compressed, which is unpacked to the disk."""
_LOCAL_HEADER = struct.Struct("<26xHH")  # of a zip's member, down to the lengths of its name and its extras


class _Header(Settings):
    fps: float = setting(ge=0.001, le=1000)
    loop: bool
    origin: Vector
    wrap: Vector


class _Column:
    """An array that stays in its file."""

    def __init__(self, file: IO[bytes], size: int, field: tuple[type, tuple[int, ...]], rows: int) -> None:
        end = file.tell() + size
        shape, is_transposed, self._dtype = read_header(file)
        if shape != (rows, *field[1]) or is_transposed or self._dtype.kind not in "iuf":
            raise ValueError("a column has the wrong shape")
        if file.tell() + math.prod(shape) * self._dtype.itemsize != end:
            raise ValueError("a column doesn't fit its place in the file")
        self._file, self._offset, self._field = file, file.tell(), field

    def read(self, start: int, stop: int) -> np.ndarray:
        dtype, shape = self._field
        row_bytes = self._dtype.itemsize * math.prod(shape)
        self._file.seek(self._offset + start * row_bytes)
        values = np.frombuffer(self._file.read((stop - start) * row_bytes), self._dtype)
        if not np.isfinite(values).all() or (np.dtype(dtype).kind == "f") != (self._dtype.kind == "f"):
            raise ValueError("a number is not finite, or of the wrong type")
        return values.reshape(stop - start, *shape).astype(dtype, copy=False)


class BakeFile:
    """An open bake. It holds its file, so it plays on when a new bake takes the file's name."""

    def __init__(self, file: PathLike, functions: Mapping[str, Callable[..., Any]] | None = None) -> None:
        self.path, self._functions = existing_file(file), functions or {}
        self._open = contextlib.ExitStack()
        self.close = weakref.finalize(self, self._open.close)
        self._recent: dict[int, list[Tracks]] = {}
        with self._blamed():
            self._file = self._open.enter_context(self.path.open("rb"))
            self._archive = zipfile.ZipFile(self._file)
            check_zip(self._archive, max(MOST_UNPACKED_BYTES, self.path.stat().st_size))
            self._reader = reader = Reader(self._archive)
            if not reader.has("format") or str(reader.array("format")) != FORMAT:
                raise TeemError(
                    "is not a teem bake; make one with `teem bake SCENE -o shot.npz`, "
                    "or if it holds tracks, give them a body (--species bat)"
                )
            if reader.array("version") > FORMAT_VERSION:
                raise TeemError("is in a newer format than this teem reads; upgrade teem")
            # Frames are read straight from the file, past the zip's own checks.
            if damaged := self._archive.testzip():
                raise ValueError(f"{damaged} doesn't match its checksum")
            self._starts, self._event_starts = (self._rising(name) for name in ("frame_start", "event_start"))
            if len(self._starts) != len(self._event_starts):
                raise ValueError("its events don't fit its frames")
            self._rows = self._columns(ROW_FIELDS, int(self._starts[-1]))
            self._events = self._columns(EVENT_ROW_FIELDS, int(self._event_starts[-1]))
            self._event_names = {
                name: reader.array(f"event_{name}_names").astype(str) for name in EVENT_TEXTS
            }
            header = _Header(**{name: reader.array(name).tolist() for name in _Header.model_fields})
            stage = functools.partial(_stage_of, weakref.proxy(self))
            self.solid_tracks = read_solid_tracks(reader)
            self.info = BakeInfo(
                groups=self._groups(), stage=stage, solids=solids_at(self.solid_tracks, 0), **dict(header)
            )

    def __len__(self) -> int:
        return len(self._starts) - 1

    @property
    def fps(self) -> float:
        return self.info.fps

    @property
    def duration(self) -> float:
        return len(self) / self.info.fps

    def set_up(self, world: World) -> None:
        """Make `world` the bake's without the animals, at the first frame."""
        with self._blamed():
            state, fault = read_stage(Reader(self._archive, STAGE_FOLDER), self._functions)
        world._adopt(state)
        show_solids(world, self.solid_tracks, self.info.solids)
        solids = state.environment.habitat.solids
        solids.next_serial = max([solids.next_serial, *(track.serial + 1 for track in self.solid_tracks)])
        world._sources = [self.path.absolute()]
        if fault:
            world._missing_habitat = f"{self.path}: {fault}, or convert the bake with --no-habitat"

    def frames(self, count: int, fps: float) -> Frames:
        for number in range(count):
            time = number / fps
            events = self.events((number - 1) / fps if number else -math.inf, time)
            yield Frame(time, self.at(time), events, self.solids_at(time))

    def solids_at(self, time: float) -> dict[int, NamedShape]:
        frame = time * self.info.fps
        return solids_at(
            self.solid_tracks, round(frame) if abs(frame - round(frame)) < _FRAME_TOLERANCE else frame
        )

    def at(self, time: float) -> list[Tracks]:
        """Each group's animals. A loop goes round, and any other bake holds its last frame."""
        number, share = divmod(time * self.info.fps + _FRAME_TOLERANCE, 1)
        before, after = (
            int(each) % len(self) if self.info.loop else min(int(each), len(self) - 1)
            for each in (number, number + 1)
        )
        if share < 2 * _FRAME_TOLERANCE or before == after:
            return self._frame(before)
        pairs = zip(self._frame(before), self._frame(after), strict=True)
        return [between(old, new, share - _FRAME_TOLERANCE, self.info) for old, new in pairs]

    def events(self, since: float, until: float) -> Tracks:
        """The events of the frames after one time, up to and including another."""
        first, stop = (
            max(math.floor(max(time, -self.duration) * self.info.fps + _FRAME_TOLERANCE) + 1, 0)
            for time in (since, until)
        )
        rounds = range(first // len(self), stop // len(self) + 1) if self.info.loop else [0]
        parts = [self._events_of_round(first, stop, each) for each in rounds]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _events_of_round(self, first: int, stop: int, round_: int) -> Tracks:
        rows = self._event_starts[(np.array([first, stop]) - round_ * len(self)).clip(0, len(self))].tolist()
        with self._blamed():
            events = {name.removeprefix("event_"): each.read(*rows) for name, each in self._events.items()}
            events |= {name: names[events[name]] for name, names in self._event_names.items()}
        return events | {"time": events["time"] + round_ * self.duration}

    def _frame(self, number: int) -> list[Tracks]:
        if number not in self._recent:
            with self._blamed():
                self._recent = dict(list(self._recent.items())[-2:]) | {number: self._read_frame(number)}
        return self._recent[number]

    def _read_frame(self, number: int) -> list[Tracks]:
        rows = {
            name: each.read(*self._starts[number : number + 2].tolist()) for name, each in self._rows.items()
        }
        of_group, groups = rows.pop("group"), []
        if (np.diff(of_group, prepend=0, append=len(self.info.groups) - 1) < 0).any() and len(of_group):
            raise ValueError(f"frame {number} is not in order of group")
        for index, group in enumerate(self.info.groups):
            tracks = some_rows(rows, slice(*np.searchsorted(of_group, [index, index + 1])))
            limits = {"state": group.state_names, "kind": group.bodies}
            limits |= dict.fromkeys(("clip", "blend_clip"), group.clip_names)
            if (
                any(tracks[name].max(initial=0) >= len(names) for name, names in limits.items())
                or (np.diff(tracks["id"]) <= 0).any()
                or np.abs(tracks["position"]).max(initial=0) > 2 * MAX_COORDINATE_M
                or not (tracks["orientation"].any(axis=1).all() and (tracks["size"] > 0).all())
            ):
                raise ValueError(f"frame {number} has ids out of order, or a number out of range")
            groups.append(tracks)
        return groups

    def _rising(self, name: str) -> np.ndarray:
        starts = self._reader.array(name).astype(np.int64, casting="same_kind")
        if starts.ndim != 1 or len(starts) < 2 or starts[0] or (np.diff(starts) < 0).any():
            raise ValueError(f"{name} doesn't rise from 0")
        return starts

    def _columns(self, fields: Fields, rows: int) -> dict[str, _Column]:
        sizes = {name: self._archive.getinfo(f"{name}.npy").file_size for name in fields}
        return {name: _Column(self._opened(name), sizes[name], field, rows) for name, field in fields.items()}

    def _opened(self, name: str) -> IO[bytes]:
        """A file that stands at the array's start. One that was saved again compressed is unpacked first."""
        info = self._archive.getinfo(f"{name}.npy")
        if info.compress_type == zipfile.ZIP_STORED:
            self._file.seek(info.header_offset)
            self._file.seek(sum(_LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))), 1)
            return self._file
        unpacked = self._open.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with self._archive.open(info) as member:
            shutil.copyfileobj(member, unpacked)
        unpacked.seek(0)
        return unpacked

    def _groups(self) -> tuple[GroupInfo, ...]:
        reader = self._reader

        @functools.cache
        def body(index: int) -> Body:
            folder = Reader(self._archive, f"bodies/{index}/")
            return read_body(folder.array, folder.has)

        def names(array: str, index: int) -> tuple[str, ...]:
            return tuple(filter(None, reader.array(array)[index].astype(str).tolist()))

        groups, settings = [], json.loads(reader.array(f"{STAGE_FOLDER}species").item())
        for index, name in enumerate(reader.array("group_names").astype(str).tolist()):
            numbers = reader.array("body_of_kind")[index].tolist()
            bodies = {kind: body(numbers[place]) for place, kind in enumerate(names("kind_names", index))}
            kinds = {kind: Kind().model_copy(update={"body": each}) for kind, each in bodies.items()}
            species = Species(name=str(reader.array("species_names")[index]), **settings[index]).model_copy(
                update={"body": next(iter(bodies.values())), "kinds": kinds if len(kinds) > 1 else {}}
            )
            groups.append(
                GroupInfo(name, species, names("state_names", index), names("clip_names", index), bodies)
            )
        return tuple(groups)

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        if not self.close.alive:
            raise TeemError(f"{self.path}: has been closed; open it again with teem.play")
        try:
            yield
        except TeemError as error:
            raise TeemError(f"{self.path}: {error}") from None
        except (*SIGNS_OF_DAMAGE, struct.error) as error:
            raise TeemError(
                f"{self.path}: is not a teem bake, or is damaged ({error}); bake it again"
            ) from None


def _stage_of(file: BakeFile) -> World:
    world = World.__new__(World)
    file.set_up(world)
    return world
