"""The engine's machine code: the library that a wheel brings, or else what is compiled from these files."""

import ctypes
import functools
import json
import sys
import threading
from typing import Any, Protocol

from teem.engine.native.cache import PACKAGE

MESSAGE_BYTES = 1024
FILE_NAME = {"win32": "teem.dll", "darwin": "libteem.dylib"}.get(sys.platform, "libteem.so")
PREBUILT = PACKAGE / "engine" / "prebuilt"

_lock = threading.Lock()


class Library(Protocol):
    rules: dict[str, Any]
    """What a GPU needs to know of each published rule, by its number as text."""

    def address_of(self, symbol: str) -> int: ...

    def last_error(self) -> str: ...


class _Prebuilt:
    def __init__(self) -> None:
        contents = json.loads((PREBUILT / "contents.json").read_bytes())
        self.rules, self._numbers = contents["rules"], {name: n for n, name in enumerate(contents["natives"])}
        self._library = ctypes.CDLL(str(PREBUILT / FILE_NAME))
        self._library.teem_native.restype = ctypes.c_void_p
        self._library.teem_last_error.restype = ctypes.c_char_p

    def address_of(self, symbol: str) -> int:
        return self._library.teem_native(self._numbers[symbol])

    def last_error(self) -> str:
        return self._library.teem_last_error().decode(errors="replace")


def loaded() -> Library:
    with _lock:
        return _load()


@functools.cache
def _load() -> Library:
    if PREBUILT.is_dir():
        return _Prebuilt()
    from teem.engine.native.in_process import InProcess  # which needs LLVM

    return InProcess(MESSAGE_BYTES)
