"""Splitting the WebAssembly into a core, and the rest, from which web/src/modules.ts puts it together again.

The core is the whole module with a trap for the body of each optional function. So the two have the same
table and the same layout of memory, and a world can move from one to the other.
"""

import gzip
import hashlib
import struct

from web.sections import bodies_of, code_section, custom_section, number, sized

REST = "presets/rest.bin"
"""It lies among the presets, so that a server needs no other folder."""

_TRAP = bytes([0x00, 0x00, 0x0B])  # no locals, `unreachable`, `end`
_STAMP_BYTES = 8


def split(wasm: bytes, kept: int) -> tuple[bytes, bytes]:
    """The core, which has the first `kept` functions, and the rest, compressed.

    The core ends with a stamp. The rest has that stamp, and then edits to the core: each is an offset, a
    number of bytes to cut and a number to put in, as 32-bit integers, and then those bytes.
    """
    code, others = code_section(wasm), bodies_of(wasm)[kept:]
    removed, traps = b"".join(map(sized, others)), sized(_TRAP) * len(others)
    shared, end = code.content.removesuffix(removed), code.start + len(code.content)
    size, stamp = number(len(shared) + len(traps)), hashlib.sha256(wasm).digest()[:_STAMP_BYTES]
    head = wasm[: code.size_at] + size + shared
    edits = (code.size_at, len(size), wasm[code.size_at : code.start]), (len(head), len(traps), removed)
    rest = stamp + b"".join(struct.pack("<3I", at, cut, len(new)) + new for at, cut, new in edits)
    return head + traps + wasm[end:] + custom_section(b"stamp", stamp), gzip.compress(rest, mtime=0)
