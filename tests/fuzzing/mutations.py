"""Ways to damage a file that know a little of its format, so that the damage gets past the first checks."""

import base64
import copy
import functools
import gzip
import io
import json
import re
import struct
import tomllib
import zipfile
import zlib
from pathlib import PurePath

import numpy as np

from teem.settings import Settings
from teem.simulation.spawning.request import MOST_ANIMALS

INTEGERS = (0, 1, -1, 2, 3, 127, 255, 2**31 - 1, -(2**31), 2**32 - 1, 2**53, 2**63 - 1, 2**64, 10**400)
FLOATS = (0.0, 0.5, -0.5, 1e-5, 1e-30, 5e-324, 1e9, -1e9, 1e30, 3e38, 1e308, -1e308, np.nan, np.inf, -np.inf)
TEXTS = ("", " ", "x", "1", "..", "/", "\0", "é\n", "\ud800", "a" * 5000, "%s{0}", "~nobody/x", "#12")
OTHERS = (None, True, False, [], {}, [[]], [0], [0, 0], [1, 1, 1], [[0, 0]], ["x"], {"x": 1}, [{}], [None])
DTYPES = ("i1", "u1", "<i4", "<i8", "<u8", "<f2", "<f4", ">f8", "?", "<U3", "S2", "c8", "M8[s]", "i4,i4")
_NUMBER = re.compile(r"-?\d+\.?\d*")
_WORD = re.compile(r"[A-Za-z_:]+")
_TAG = re.compile(r'<[^<>]*/>| \w+="[^"]*"')


def mutated(name, data, rng):
    """Mostly by structure, and now and then byte by byte."""
    by_structure = _BY_SUFFIX.get(PurePath(name).suffix)
    return by_structure(data, rng) if by_structure and rng.random() < 0.9 else in_bytes(data, rng)


def in_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 4))):
        # Headers and directories lie at the ends.
        near = int(rng.expovariate(1 / 100))
        at = rng.choice((near, -1 - near, rng.randrange(2**30))) % max(len(data), 1)
        span = rng.choice((1, 2, 4, 8))
        match rng.randrange(9):
            case 0:
                del data[at:]
            case 1:
                data[at : at + span] = data[at : at + span] * rng.choice((0, 2, 100))
            case 2 | 3:
                data[at : at + 1] = [byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1]]
            case 4:
                at -= at % 4
                data[at : at + 4] = struct.pack("<f", rng.choice((np.nan, np.inf, 3e38, -1e9, 1e-40, 0)))
            case _:
                number = rng.choice((*INTEGERS, 30_000, rng.randrange(64))) % 256**span
                data[at : at + span] = number.to_bytes(span, rng.choice(("little", "big")))
    return bytes(data)


def in_text(data, rng):
    text = data.decode()
    for _ in range(rng.choice((1, 1, 2, 3))):
        pattern = rng.choice((_NUMBER, _NUMBER, _NUMBER, _WORD, _TAG, re.compile(r".*\n"), re.compile(r"\W")))
        if found := list(pattern.finditer(text)):
            old, other = rng.choice(found), rng.choice(found)[0]
            odd = rng.choice(INTEGERS + FLOATS if pattern is _NUMBER else TEXTS)
            new = rng.choice((str(odd), str(odd), str(odd), other, "", old[0] * 2, "-" + old[0], "[" * 2000))
            text = text[: old.start()] + new + text[old.end() :]
    return text.encode(errors="replace")


def in_tree(root, rng):
    """Change values of nested lists and dicts, in place."""
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        if not (places := list(_places(root))):
            break
        holder, key = rng.choice(places)
        other, other_key = rng.choice(places)
        match rng.randrange(13):
            case 0:
                del holder[key]
            case 1:
                holder[key] = copy.deepcopy(other[other_key])
            case 2 | 3:
                holder[key] = copy.deepcopy(rng.choice(OTHERS + TEXTS))
            case 4 | 5 | 6 | 7 if isinstance(holder, dict) and (fields := _fields_like(frozenset(holder))):
                key, ends = rng.choice(fields)
                holder[key] = copy.deepcopy(rng.choice(ends or INTEGERS + FLOATS + OTHERS))
            case _:
                holder[key] = _like(holder[key], rng)
    return root


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(min(len(holder), 12)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def _like(value, rng):
    match value:
        case bool():
            return not value
        case int() | float() if rng.random() < 0.3 and abs(value) < 1e100:
            return rng.choice((-value, value + 1, value - 1, value * 2))
        case str() if ";base64," in value:
            head, _, packed = value.partition(",")
            return f"{head},{base64.b64encode(in_bytes(base64.b64decode(packed), rng)).decode()}"
        case str():
            return rng.choice((*TEXTS, in_text(value.encode(errors="replace"), rng).decode()))
        case list():
            same = [rng.choice(INTEGERS + FLOATS)] * len(value)
            changed = (value[1:], value[::-1], value + value[-1:], value[:1] * len(value), same)
            return json.loads(json.dumps(rng.choice(changed)))
    return rng.choice(INTEGERS + FLOATS)


@functools.cache
def _fields_like(keys):
    """Each key of the tables of settings that are most like one with these, and the ends of its range."""
    kinds, waiting = [], [Settings]
    while waiting:
        kinds.append(waiting.pop())
        waiting += kinds[-1].__subclasses__()
    shared = [len(keys & kind.model_fields.keys()) for kind in kinds]
    best = [kind for kind, count in zip(kinds, shared, strict=True) if count == max(*shared, 1)]
    return sorted({(key, _ends(field)) for kind in best for key, field in kind.model_fields.items()})


def _ends(field):
    insets = {"ge": 0, "le": 0, "gt": 1e-6, "lt": -1e-6}
    return tuple(
        getattr(limit, name) + inset
        for limit in field.metadata
        for name, inset in insets.items()
        # A world that is full takes more memory than the cap.
        if getattr(limit, name, MOST_ANIMALS) != MOST_ANIMALS
    )


def in_json(data, rng):
    if rng.random() < 0.1:
        return in_text(data, rng)
    return json.dumps(in_tree(json.loads(data), rng)).encode()


def in_toml(data, rng):
    if rng.random() < 0.1:
        return in_text(data, rng)
    return as_toml(in_tree(tomllib.loads(data.decode()), rng))


def as_toml(table):
    def pairs(table):
        return [f"{json.dumps(key)} = {text(value)}" for key, value in table.items()]

    def text(value):
        if isinstance(value, dict):
            return f"{{{', '.join(pairs(value))}}}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(text, value))}]"
        return "2020-01-01" if value is None else repr(value) if type(value) is float else json.dumps(value)

    return "\n".join(pairs(table)).encode()


def in_npy(data, rng):
    array = np.load(io.BytesIO(data))
    match rng.randrange(10):
        case 0:
            return in_bytes(data, rng)
        case 1:
            header = in_text(data[10:128], rng).rstrip().ljust(117) + b"\n"
            return data[:8] + struct.pack("<H", len(header) % 2**16) + header + data[128:]
        case 2:
            kind = rng.choice(DTYPES)
            array = np.ones(array.shape, kind) if array.dtype.kind in "US" else array.astype(kind)
        case 3 | 4:
            rows = np.atleast_1d(array)
            shapes = (rows[:0], rows[:1], rows[1:], rows[..., :-1], rows.ravel(), rows[None], rows.T)
            array = rng.choice((*shapes, rows[::-1], np.concatenate([rows, rows]), np.zeros((), rows.dtype)))
        case _ if array.size:
            finite = [each for each in FLOATS if abs(each) < 1e39]
            pool = {"f": (*FLOATS, *finite, *finite), "U": TEXTS[:-5]}.get(
                array.dtype.kind, (*INTEGERS[:-2], -2, 9, 40, 1000)
            )
            where = rng.choice((slice(None), rng.randrange(array.size), rng.randrange(array.size)))
            array.flat[where] = np.array(rng.choice(pool)).astype(array.dtype)
    return as_npy(array)


def as_npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def in_zip(data, rng):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    documents = [name for name in members if name.endswith((".json", "/species.npy", "/document.npy"))]
    columns = [name for name in members if name.startswith("groups/")]
    name = rng.choice(rng.choice((documents, columns, None)) or list(members))
    if rng.random() < 0.03:
        del members[name]
    elif name in documents and name.endswith(".npy"):
        members[name] = as_npy(in_json(np.load(io.BytesIO(members[name])).item(), rng))
    else:
        members[name] = mutated(name, members[name], rng)
    return as_zip(members)


def as_zip(members, compression=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return file.getvalue()


def in_png(data, rng):
    chunks, at = [], 8
    while at < len(data):
        end = at + 8 + int.from_bytes(data[at : at + 4])
        chunks.append(data[at + 4 : end])
        at = end + 4
    index = rng.randrange(len(chunks))
    kind, body = chunks[index][:4], chunks[index][4:]
    if rng.random() < 0.15:
        chunks.insert(rng.randrange(len(chunks)), rng.choice((chunks.pop(index), b"tRNS\0\1", b"PLTEabcd")))
    elif kind == b"IDAT":
        chunks[index] = kind + zlib.compress(in_bytes(zlib.decompress(body), rng))
    else:
        chunks[index] = kind + in_bytes(body, rng)[: len(body) if kind == b"IHDR" else None]
    return data[:8] + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


def in_tiff(data, rng):
    """The type, count or value of a tag. A BigTIFF's are left to chance."""
    if data[:4] != b"II*\0" or rng.random() < 0.3:
        return in_bytes(data, rng)
    data, start = bytearray(data), int.from_bytes(data[4:8], "little")
    for _ in range(rng.choice((1, 2))):
        entry = start + 2 + 12 * rng.randrange(data[start])
        offset, width = rng.choice(((2, 2), (4, 4), (8, 4), (8, 4)))
        number = rng.choice((*INTEGERS, *range(17), 32, 64, 30_000)) % 256**width
        data[entry + offset : entry + offset + width] = number.to_bytes(width, "little")
    return bytes(data)


def in_glb(data, rng):
    end = 20 + int.from_bytes(data[12:16], "little")
    text, binary = data[20:end], data[end + 8 :]
    return as_glb(in_json(text, rng), binary) if rng.random() < 0.6 else as_glb(text, in_bytes(binary, rng))


def as_glb(text, binary):
    chunks = b"".join(
        struct.pack("<I4s", len(part), kind) + part for kind, part in ((b"JSON", text), (b"BIN\0", binary))
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


_BY_SUFFIX = {
    **dict.fromkeys(
        (".asc", ".tfw", ".xml", ".prj", ".obj", ".mtl", ".tmx", ".tsx", ".osm", ".csv", ".txt"), in_text
    ),
    **dict.fromkeys((".json", ".gltf", ".tmj", ".geojson"), in_json),
    **dict.fromkeys((".teem", ".npz", ".zip"), in_zip),
    ".toml": in_toml,
    ".npy": in_npy,
    ".png": in_png,
    ".tif": in_tiff,
    ".glb": in_glb,
    ".gz": lambda data, rng: gzip.compress(in_bytes(gzip.decompress(data), rng), mtime=0),
}
