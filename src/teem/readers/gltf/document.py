"""A glTF file's JSON, and the arrays that its accessors describe."""

import base64
import binascii
import contextlib
import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from teem.errors import TeemError
from teem.readers.companions import find_companion, read_whole
from teem.readers.gltf.compression import DRACO, MESHOPT, from_draco, from_meshopt
from teem.readers.gltf.extensions import check_required
from teem.readers.model import MAX_FILE_BYTES, check_triangle_count
from teem.readers.text import decoded

Table = dict[str, Any]

MOST_NUMBERS = 2**28
"""The most numbers that a file may unpack to. A few bytes can reuse one array, or declare one of zeros."""

TRIANGLES, STRIP, FAN = 4, 5, 6

_BYTES_A_NUMBER = 4
_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def damaged(fault: str) -> TeemError:
    return TeemError(f"is damaged: {fault}; export it again")


@contextlib.contextmanager
def opened(path: Path) -> Iterator["Document"]:
    """Open a glTF file. In the block, a missing key or a value of the wrong kind is blamed on the file."""
    try:
        yield Document(path)
    except KeyError as error:
        raise damaged(f"{error} is missing or unknown") from None
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise damaged(f"it is not laid out as glTF 2.0 ({error})") from None


class Document:
    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        data = read_whole(path)
        text, self._binary_chunk = _chunks(data) if data.startswith(b"glTF") else (data, None)
        self.root = _parsed(text)
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._arrays: dict[int, np.ndarray] = {}
        self._numbers = 0
        _check_version(str(self.root["asset"]["version"]))
        check_required(self.root.get("extensionsRequired") or ())

    def all(self, kind: str) -> list[Table]:
        return self.root.get(kind) or []

    def item(self, kind: str, index: Any) -> Table:
        items = self.all(kind)
        if not 0 <= whole_number(index) < len(items):
            raise damaged(f"it refers to {kind}[{index}], but has {len(items)}")
        return items[whole_number(index)]

    def spend(self, numbers: int) -> None:
        """Count numbers toward `MOST_NUMBERS`, before they are worked out."""
        self._numbers += numbers
        if self._numbers > MOST_NUMBERS:
            raise TeemError(f"unpacks to over {MOST_NUMBERS:,} numbers; simplify it, or split it")

    def count(self, index: int) -> int:
        """The number of an accessor's rows, without reading them."""
        return whole_number(self.item("accessors", index)["count"])

    def array(self, index: int) -> np.ndarray:
        """An accessor's values as read-only (count, width). Normalized integers become fractions."""
        if index not in self._arrays:
            self._arrays[index] = self._read_accessor(self.item("accessors", index))
            self._arrays[index].flags.writeable = False
        return self._arrays[index]

    def floats(self, index: int, *widths: int, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Rows of an accessor that has to have one of these widths, as float64."""
        values = self.array(index)[rows]
        if values.shape[1] not in widths:
            raise damaged(f"accessors[{index}] has {values.shape[1]} numbers a row, not {widths[0]}")
        self.spend(values.size)
        with np.errstate(invalid="ignore"):
            return values.astype(np.float64)

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        packed = extension(view, MESHOPT[0]) or extension(view, MESHOPT[1])
        if not packed:
            return self._span(view, index)
        if index not in self._views:
            count, stride = whole_number(packed["count"]), whole_number(packed["byteStride"])
            self.spend(count * stride // _BYTES_A_NUMBER)
            data = self._span(packed, index)
            try:
                self._views[index] = from_meshopt(data, count, stride, packed["mode"], packed.get("filter"))
            except ValueError:
                raise damaged(f"the meshopt data of bufferViews[{index}] can't be unpacked") from None
        return self._views[index]

    def unpacked(self, primitive: Table) -> Table:
        """The primitive, or for one that Draco packed a copy with plain accessors."""
        packed, attributes = extension(primitive, DRACO), dict(primitive["attributes"])
        if not packed or "bufferView" in self.item("accessors", attributes["POSITION"]):
            return primitive
        if primitive.get("indices") is not None:
            check_triangle_count(self.count(primitive["indices"]) // 3)
        data = self.view(packed["bufferView"])
        try:
            faces, columns = from_draco(data, packed["attributes"])
        except (ValueError, KeyError):
            raise damaged(
                f"the Draco data of bufferViews[{packed['bufferView']}] can't be unpacked"
            ) from None
        for name in attributes.keys() & columns.keys():
            attributes[name] = self._added(columns[name], self.item("accessors", attributes[name]))
        return primitive | {
            "attributes": attributes,
            "indices": self._added(faces.reshape(-1, 1), {}),
            "mode": TRIANGLES,
        }

    def _added(self, values: np.ndarray, accessor: Table) -> int:
        self.spend(values.size)
        accessors = self.root["accessors"]
        self._arrays[len(accessors)] = _as_fractions(values, accessor)
        accessors.append({"count": len(values)})
        return len(accessors) - 1

    def _span(self, view: Table, index: int) -> memoryview:
        buffer = self._buffer(view["buffer"])
        start, length = whole_number(view.get("byteOffset", 0)), whole_number(view["byteLength"])
        if start + length > len(buffer):
            raise damaged(f"bufferViews[{index}] runs past the end of its buffer")
        return buffer[start : start + length]

    def find(self, uri: str) -> Path | None:
        """The file that a URI names. Names should be URL-escaped, and often aren't."""
        return find_companion(unquote(uri), self.folder) or find_companion(uri, self.folder)

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer = self.item("buffers", index)
            name, data = self._buffer_data(buffer)
            if len(data) < buffer["byteLength"]:
                raise TeemError(
                    f"{name} is cut short, with {len(data):,} of {buffer['byteLength']:,} bytes; "
                    "copy or export it again"
                )
            self._buffers[index] = memoryview(data)
        return self._buffers[index]

    def _buffer_data(self, buffer: Table) -> tuple[str, bytes | memoryview]:
        uri = buffer.get("uri")
        if not uri:
            if self._binary_chunk is None:
                raise damaged("a buffer has no data")
            return "its binary chunk", self._binary_chunk
        if is_embedded(uri):
            return "its embedded buffer", embedded_bytes(uri)
        path, name = self.find(uri), f"its buffer {unquote(uri)!r}"
        if path is None:
            raise TeemError(f"{name} is missing; put it beside the model, as teem downloads nothing")
        try:
            return name, read_whole(path)
        except TeemError as error:
            raise TeemError(f"{name} {error}") from None

    def _read_accessor(self, accessor: Table) -> np.ndarray:
        kind = np.dtype(_COMPONENTS[accessor["componentType"]])
        count, width = whole_number(accessor["count"]), _WIDTHS[accessor["type"]]
        if count * width * np.dtype(np.float64).itemsize > MAX_FILE_BYTES:
            raise TeemError(f"has an array of {count:,} rows, which is too large; simplify it, or split it")
        if accessor.get("sparse") or accessor.get("normalized") or "bufferView" not in accessor:
            self.spend(count * width)
        if "bufferView" in accessor:
            values = self._rows(accessor, kind, count, width)
        else:
            values = np.zeros((count, width), kind)
        if sparse := accessor.get("sparse"):
            changed, index_kind = whole_number(sparse["count"]), sparse["indices"]["componentType"]
            rows = self._rows(sparse["indices"], np.dtype(_COMPONENTS[index_kind]), changed, 1)
            values = values.copy()
            values[rows[:, 0]] = self._rows(sparse["values"], kind, changed, width)
        return _as_fractions(values, accessor)

    def _rows(self, source: Table, kind: np.dtype, count: int, width: int) -> np.ndarray:
        index, start = source["bufferView"], whole_number(source.get("byteOffset", 0))
        data, row_bytes = self.view(index), width * kind.itemsize
        stride = whole_number(self.item("bufferViews", index).get("byteStride") or row_bytes)
        if stride < row_bytes or start + (count - 1) * stride + row_bytes > len(data):
            raise damaged(f"an array doesn't fit in bufferViews[{index}]")
        return np.ndarray((count, width), kind, data, start, (stride, kind.itemsize))


def _as_fractions(values: np.ndarray, accessor: Table) -> np.ndarray:
    if accessor.get("normalized") and values.dtype.kind in "iu":
        return np.maximum(values / np.iinfo(values.dtype).max, -1)
    return values


def whole_number(value: Any) -> int:
    """A count, offset or index. JSON may spell 3 as 3.0."""
    if isinstance(value, bool) or not isinstance(value, int | float) or value < 0 or value != int(value):
        raise damaged(f"{value!r:.40} stands where a count or an index should")
    return int(value)


def extension(table: Table, name: str) -> Table:
    return (table.get("extensions") or {}).get(name) or {}


def is_embedded(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def embedded_bytes(uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload)
    if not header.lower().endswith(";base64"):
        return data
    try:
        return base64.urlsafe_b64decode(data + b"==")
    except binascii.Error:
        raise damaged("its embedded data is cut short") from None


def _check_version(version: str) -> None:
    if version.partition(".")[0] != "2":
        raise TeemError(f"is glTF {version:.20}; export it as glTF 2.0")


def _chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    cut_short = TeemError(f"is cut short, at {len(data):,} bytes; copy or export it again")
    if len(data) < _GLB_HEADER.size:
        raise cut_short
    _, version, length = _GLB_HEADER.unpack_from(data)
    _check_version(str(version))
    if len(data) < length:
        raise cut_short
    chunks: dict[bytes, memoryview] = {}
    start = _GLB_HEADER.size
    while start + _CHUNK_HEADER.size <= length and len(chunks) < 2:
        size, kind = _CHUNK_HEADER.unpack_from(data, start)
        start += _CHUNK_HEADER.size + size
        if start > len(data):
            raise cut_short
        if kind not in (b"JSON", b"BIN\0"):
            break
        chunks.setdefault(kind, memoryview(data)[start - size : start])
    if b"JSON" not in chunks:
        raise damaged("it has no JSON chunk")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def _parsed(data: bytes) -> Table:
    if not data.strip():
        raise TeemError("is empty; export it again")
    try:
        root = json.loads(decoded(data), strict=False)
    except json.JSONDecodeError as error:
        raise TeemError(
            f"is not glTF, or is cut short (line {error.lineno}: {error.msg}); copy or export it again"
        ) from None
    if not isinstance(root, dict) or "asset" not in root:
        raise TeemError("is JSON, but not glTF; export it as glTF 2.0")
    return root
