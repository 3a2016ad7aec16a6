"""Reading and writing the parts of a WebAssembly file."""

import io
from collections.abc import Iterator
from typing import NamedTuple

_CUSTOM, _CODE = 0, 10
_FUNCTION_NAMES = 1
_HEADER_BYTES = 8


class Section(NamedTuple):
    kind: int
    size_at: int  # where its size is written, in the file
    start: int
    content: bytes


def code_section(wasm: bytes) -> Section:
    return next(each for each in _sections(wasm, _HEADER_BYTES) if each.kind == _CODE)


def bodies_of(wasm: bytes) -> list[bytes]:
    stream = io.BytesIO(code_section(wasm).content)
    return [stream.read(_read_number(stream)) for _ in range(_read_number(stream))]


def names_of(wasm: bytes) -> dict[int, str]:
    """The functions' names, by their indices."""
    title, content = sized(b"name"), _name_section(wasm).content
    table = next(each for each in _sections(content, len(title)) if each.kind == _FUNCTION_NAMES)
    stream = io.BytesIO(table.content)
    count = _read_number(stream)
    return {_read_number(stream): stream.read(_read_number(stream)).decode() for _ in range(count)}


def renamed(wasm: bytes, names: list[str]) -> bytes:
    old = _name_section(wasm)
    entries = b"".join(number(index) + sized(name.encode()) for index, name in enumerate(names))
    new = custom_section(b"name", bytes([_FUNCTION_NAMES]) + sized(number(len(names)) + entries))
    return wasm[: old.size_at - 1] + new + wasm[old.start + len(old.content) :]


def custom_section(title: bytes, content: bytes) -> bytes:
    return bytes([_CUSTOM]) + sized(sized(title) + content)


def number(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + number(value // 128)


def sized(data: bytes) -> bytes:
    return number(len(data)) + data


def _name_section(wasm: bytes) -> Section:
    customs = (each for each in _sections(wasm, _HEADER_BYTES) if each.kind == _CUSTOM)
    return next(each for each in customs if each.content.startswith(sized(b"name")))


def _sections(data: bytes, start: int) -> Iterator[Section]:
    (stream := io.BytesIO(data)).seek(start)
    while kind := stream.read(1):
        size_at, size = stream.tell(), _read_number(stream)
        yield Section(kind[0], size_at, stream.tell(), stream.read(size))


def _read_number(stream: io.BytesIO) -> int:
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 + 128 * _read_number(stream)
