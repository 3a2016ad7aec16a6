"""Small files that ask for far too much. Run as a program, it tries each under a cap on memory."""

import base64
import bz2
import gzip
import io
import json
import resource
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
from fuzzing.mutations import as_npy, as_zip

import teem
from support.gltf_rigs import Gltf
from teem.cli.options import camera_from
from teem.measure import measure

MOST_BYTES = 2**30
"""Beyond what the process has when it starts."""
MIB = bytes(2**20)


def file(name, data):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return name


def scene(text):
    return teem.load(file("a.toml", text))


def claiming(members, size):
    """A zip whose directory says that each member unpacks to `size`."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in members:
            archive.writestr(name, b"")
            archive.getinfo(name).file_size = size
    return packed.getvalue()


def header(shape, kind="<f8"):
    text = io.BytesIO()
    np.lib.format.write_array_header_1_0(text, {"shape": shape, "descr": kind, "fortran_order": False})
    return text.getvalue()


def png(width, height):
    chunks = b"IHDR" + struct.pack(">IIBxxxx", width, height, 8), b"IDAT" + zlib.compress(MIB), b"IEND"
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return file("a.png", b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def gltf(change):
    made = Gltf()
    change(made, made.root)
    return made.save(Path("a.gltf"))


def zeros(root, count, kind="VEC3"):
    root["accessors"].append({"componentType": 5126, "count": count, "type": kind})
    return len(root["accessors"]) - 1


def many_vertices(made, root):
    made.primitive["attributes"]["POSITION"] = zeros(root, 40_000_000)
    del made.primitive["indices"]


def few_of_many_vertices(made, root):
    made.primitive["attributes"]["POSITION"] = zeros(root, 10**9)


def many_copies(count):
    def change(made, root):
        made.primitive["indices"] = made.add([0, 1, 2] * 1000, "<u4")
        copies = {"attributes": {"TRANSLATION": zeros(root, count)}}
        root["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": copies}

    return change


def many_morphs(made, root):
    made.primitive["attributes"]["POSITION"] = zeros(root, 100_000)
    made.primitive["targets"] = [{}] * 10_000


def tiled(**table):
    head = {"width": 2, "height": 2, "tilewidth": 8, "tileheight": 8}
    return teem.TileMap.from_file(file("a.tmj", json.dumps(head | table)))


def templates():
    file("a.tj", json.dumps({"object": {"polygon": [{"x": 1, "y": 2}] * 10_000}}))
    tiled(layers=[{"name": "solid", "objects": [{"template": "a.tj"}] * 10_000}])


def specks():
    packed = base64.b64encode(zlib.compress(b"\1\0\0\0\0\0\0\0" * 125_000)).decode()
    layer = {"name": "solid", "width": 500, "height": 500, "encoding": "base64", "compression": "zlib"}
    tiled(layers=[layer | {"data": packed}] * 100)


def entities(root):
    lines = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    return f'<!DOCTYPE {root} [<!ENTITY e0 "ha">{lines}]><{root} version="0.6">&e12;</{root}>'


def relations():
    way = '<way id="1">' + '<nd ref="1"/>' * 10_000 + "</way>"
    tags = '<member type="way" ref="1"/><tag k="type" v="multipolygon"/><tag k="building" v="yes"/>'
    many = "".join(f'<relation id="{each}">{tags}</relation>' for each in range(2000))
    return file("a.osm", f'<osm version="0.6"><node id="1" lon="1" lat="1"/>{way}{many}</osm>')


def mixes():
    for level in range(8):
        names = ", ".join(f'"{"./" * each}s{level + 1}.toml"' for each in range(40))
        file(f"s{level}.toml", f"based_on = [{names}]")
    file("s8.toml", "")
    teem.Species.load("s0.toml")


def tracks(**arrays):
    return measure(file("a.npz", as_zip({f"{name}.npy": data for name, data in arrays.items()})))


def renderer(size):
    from teem.render import Renderer

    Renderer(teem.World(), size)


GROUP = '[[group]]\nspecies = "vicsek"\n'
DEEP = "[" * 100_000 + "]" * 100_000
ARRAYS = [f"a{each}.npy" for each in range(20)]
CASES = {
    "a long key": ("nested too deeply", lambda: scene("a." * 100_000 + "a = 1")),
    "deep tables": ("nested too deeply", lambda: scene(f"[{'a.' * 40}a]")),
    "deep TOML": ("nested too deeply", lambda: scene(f"seed = {DEEP}")),
    "backslashes": ("not valid TOML", lambda: scene('file = "' + "\\" * 1_000_000)),
    "a deep camera": ("--camera should be", lambda: camera_from(f"position={DEEP}", None)),
    "animals": ("count", lambda: scene(f"{GROUP}count = 1_000_000_000")),
    "neighbors": ("in all", lambda: scene(f"{GROUP}count = 1_000_000\nneighbors.count = 1000")),
    "groups": ("1,000 groups", lambda: scene(GROUP * 1001)),
    "mixes of mixes": ("1,000 files", mixes),
    "tiles": ("tiles would be", lambda: scene('view_distance = 1e5\nterrain.generate = "endless"')),
    "runs": ("values", lambda: teem.sweep("vicsek", {"seed": "0:1e30"})),
    "frames": ("frames", lambda: teem.bake(teem.World(), "a.npz", seconds=86_400, fps=1000)),
    "a large render": ("each side", lambda: renderer((100_000, 100_000))),
    "a large heightmap": ("past the limit", lambda: teem.Terrain.from_file(png(30_000, 30_000))),
    "a large array": ("past the limit", lambda: teem.Terrain.from_file(file("a.npy", header((10**6,) * 2)))),
    "a large texture": ("too many pixels", lambda: teem.Terrain.flat(texture=png(30_000, 30_000))),
    "a large mask": ("pixels", lambda: teem.TileMap.from_mask(png(9000, 9000))),
    "an SRTM bomb": (
        "no SRTM",
        lambda: teem.Terrain.from_file(file("N1E1.hgt.gz", gzip.compress(MIB) * 4000)),
    ),
    "a bzip2 tile": (
        "another method",
        lambda: teem.Terrain.from_file(file("a.zip", as_zip({"N01E001.hgt": MIB}, zipfile.ZIP_BZIP2))),
    ),
    "vertices": ("triangles", lambda: teem.Mesh.from_file(gltf(many_vertices))),
    "a glTF array": ("too large", lambda: teem.Mesh.from_file(gltf(few_of_many_vertices))),
    "copies": ("copies", lambda: teem.Mesh.from_file(gltf(many_copies(40_000_000)))),
    "copies of triangles": ("triangles", lambda: teem.Mesh.from_file(gltf(many_copies(100_000)))),
    "morphs": ("numbers", lambda: teem.World().add("vicsek", count=1, model=gltf(many_morphs))),
    "deep glTF": ("damaged", lambda: teem.Mesh.from_file(file("a.gltf", DEEP))),
    "cells": ("cells", lambda: tiled(layers=[{"width": 10**5, "height": 10**5, "data": [1]}])),
    "specks in many layers": ("stretches", specks),
    "templates": ("corners", templates),
    "deep layers": (
        "deep",
        lambda: tiled(layers=json.loads('[{"type":"group","layers":' * 40 + "[]" + "}]" * 40)),
    ),
    "entities in Tiled": ("entities", lambda: teem.TileMap.from_file(file("a.tmx", entities("map")))),
    "entities in OSM": ("entities", lambda: teem.City.from_file(file("a.osm", entities("osm")))),
    "a gzip bomb": ("256 MB", lambda: teem.City.from_file(file("a.osm.gz", gzip.compress(MIB) * 4000))),
    "a bzip2 bomb": ("256 MB", lambda: teem.City.from_file(file("a.osm.bz2", bz2.compress(MIB) * 4000))),
    "relations": ("corners", lambda: teem.City.from_file(relations())),
    "deep GeoJSON": ("nested too deeply", lambda: teem.City.from_file(file("a.geojson", DEEP))),
    "a lying header": ("doesn't fit", lambda: tracks(xy=header((10**6, 10**6, 2)), fps=as_npy(1))),
    "empty rows": ("doesn't fit", lambda: tracks(xy=header((2**40, 0, 2)), fps=as_npy(1))),
    "columns and groups": (
        "1,000 groups",
        lambda: measure(
            file("a.csv", "id,t,x,y,group" + "," * 50_000 + "".join(f"\n1,{n},0,0,{n}" for n in range(9999)))
        ),
    ),
    "arrays that add up": ("16 GiB", lambda: teem.restore(file("a.teem", claiming(ARRAYS, 2**30)))),
    "a large document": ("256 MiB", lambda: teem.restore(file("a.teem", claiming(["world.json"], 2**30)))),
    "a deep document": ("damaged", lambda: teem.restore(file("a.teem", as_zip({"world.json": DEEP})))),
    "a bzip2 snapshot": (
        "another method",
        lambda: teem.restore(file("a.teem", as_zip({"world.json": MIB}, zipfile.ZIP_BZIP2))),
    ),
    "a bake bomb": ("64 GiB", lambda: teem.play(file("a.npz", claiming(ARRAYS, 2**32)))),
}

if __name__ == "__main__":
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + MOST_BYTES,) * 2)
    for name in sys.argv[1:] or CASES:
        try:
            CASES[name][1]()
        except Exception as error:
            print(json.dumps([name, f"{type(error).__name__}: {error}"[:500]]), flush=True)
