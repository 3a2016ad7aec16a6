"""For each kind of input, the cost of ten times as much, over the cost of so much. Linear is 10."""

import base64
import contextlib
import io
import json
import math
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from PIL import Image
from timing import print_table

import teem
from teem.measure import measure

REPEATS = 2


def heights(count):
    side = math.isqrt(count)
    return np.random.default_rng(0).integers(0, 999, (side, side), np.uint16)


def spots(count, gap):
    side = math.ceil(math.sqrt(count))
    return [(index % side * gap, index // side * gap) for index in range(count)]


def written(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def picture(name, count, **options):
    Image.fromarray(heights(count)).save(name, **options)
    return lambda: teem.Terrain.from_file(name)


def ascii_grid(count):
    grid = heights(count)
    head = f"ncols {len(grid)}\nnrows {len(grid)}\nxllcorner 0\nyllcorner 0\ncellsize 30"
    np.savetxt("a.asc", grid, "%d", header=head, comments="")
    return lambda: teem.Terrain.from_file("a.asc")


def as_solid(name):
    return lambda: teem.Habitat(solids=[teem.Mesh.from_file(name)]).sweep([(0, 0, 9)], [(0, 0, -9)])


def obj(count, each=""):
    faces = (
        f"{each.format(index)}v {x} 0 {y}\nv {x + 1} 0 {y}\nv {x} 1 {y}\nf -1 -2 -3\n"
        for index, (x, y) in enumerate(spots(count, 2))
    )
    written("a.mtl", "".join(f"newmtl m{index}\nKd 1 0 {index / count}\n" for index in range(count) if each))
    return as_solid(written("a.obj", "mtllib a.mtl\n" + "".join(faces)))


def gltf(nodes, **instead):
    data = base64.b64encode(np.eye(3, dtype="<f4").tobytes()).decode()
    root = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": f"data:;base64,{data}", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    }
    return written("a.gltf", json.dumps(root | {"nodes": nodes} | instead))


def gltf_nodes(count):
    return as_solid(gltf([{"mesh": 0, "translation": [x, 0, y]} for x, y in spots(count, 2)]))


def gltf_primitives(count):
    """They share one array of vertices."""
    corners = np.repeat([(x, 0, y) for x, y in spots(10 * count, 2)], 3, axis=0) + np.tile(
        np.eye(3), (10 * count, 1)
    )
    data = corners.astype("<f4").tobytes() + np.arange(len(corners), dtype="<u4").tobytes()
    Path("a.bin").write_bytes(data)
    positions = {"bufferView": 0, "componentType": 5126, "count": len(corners), "type": "VEC3"}
    indices = {"bufferView": 0, "componentType": 5125, "count": 30, "type": "SCALAR"}
    own = [indices | {"byteOffset": 12 * len(corners) + 120 * each} for each in range(count)]
    primitives = [{"attributes": {"POSITION": 0}, "indices": 1 + each} for each in range(count)]
    return as_solid(
        gltf(
            [{"mesh": 0}],
            buffers=[{"uri": "a.bin", "byteLength": len(data)}],
            bufferViews=[{"buffer": 0, "byteLength": len(data)}],
            accessors=[positions, *own],
            meshes=[{"primitives": primitives}],
        )
    )


def stage_chain(count):
    nodes = [{"name": f"n{each}", "translation": [1, 0, 0], "children": [each + 1]} for each in range(count)]
    name = gltf([*nodes, {"mesh": 0}])
    return lambda: teem.Stage.from_file(name).add_to(teem.World())


def tiled(layers, side=256):
    Image.new("RGB", (512, 512)).save("tiles.png")
    tileset = {"firstgid": 1, "image": "tiles.png", "tilewidth": 2, "tileheight": 2}
    head = {"width": side, "height": side, "tilewidth": 2, "tileheight": 2, "tilesets": [tileset]}
    name = written("a.tmj", json.dumps(head | {"layers": layers}))
    return lambda: teem.TileMap.from_file(name).picture


def tiled_cells(count):
    tiles = heights(count) * (heights(count) < 300)
    side = len(tiles)
    return tiled([{"name": "solid", "width": side, "height": side, "data": tiles.ravel().tolist()}], side)


def tiled_layers(count):
    things = [{"x": x, "y": y, "width": 1, "height": 1} for x, y in spots(count, 2)]
    return tiled([{"name": f"wall {index}", "objects": [each]} for index, each in enumerate(things)])


def footprints(count):
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * 1e-4
    return [(corners + spot).tolist() for spot in spots(count, 2e-4)]


def as_city(name):
    return lambda: teem.Habitat(city=teem.City.from_file(name))


def geojson(count):
    features = [{"geometry": {"type": "Polygon", "coordinates": [ring]}} for ring in footprints(count)]
    return as_city(written("a.geojson", json.dumps({"features": features})))


def osm(count):
    lines = []
    for way, ring in enumerate(footprints(count)):
        ids = [4 * way + corner for corner in (1, 2, 3, 4, 1)]
        lines += [f'<node id="{ids[k]}" lon="{x:.7f}" lat="{y:.7f}"/>' for k, (x, y) in enumerate(ring[:4])]
        tag = '<tag k="building" v="yes"/>' if way % 2 else '<tag k="highway" v="residential"/>'
        lines += [f'<way id="{way + 1}">', *(f'<nd ref="{each}"/>' for each in ids), tag, "</way>"]
    return as_city(written("a.osm", f'<osm version="0.6">{"".join(lines)}</osm>'))


def tracks(frames, animals):
    places = np.random.default_rng(0).random((frames * animals, 2)).tolist()
    rows = (f"{row % animals},{row // animals},{x},{y}\n" for row, (x, y) in enumerate(places))
    name = written("a.csv", "id,time,x,y\n" + "".join(rows))
    return lambda: measure(name)


def first_ticks(world):
    world.run(2 / world.tick_rate)
    return world


def scene(count, *tables):
    text = "".join(
        table.format(x=x, y=y, index=index, count=count) + "\n"
        for index, (x, y) in enumerate(spots(count, 5))
        for table in tables
    )
    name = written("a.toml", text + '[[group]]\nspecies = "starling"\ncount = 5\nat = [0, 0, 50]')
    return lambda: first_ticks(teem.load(name, threads=1))


def flock(count):
    world = teem.World(threads=1)
    world.add("starling", count=count)
    return world


def restored(world):
    def save_and_restore():
        world.save(file := io.BytesIO())
        first_ticks(teem.restore(io.BytesIO(file.getvalue()), threads=1))

    return save_and_restore


def bake(frames):
    world = flock(100)
    teem.bake(world, "a.npz", seconds=frames / 60, fps=60)
    return lambda: teem.bake("a.npz", "b.csv")


SOLID = '[[solid]]\nshape = "box"\nsize = [1, 1, 1]\nat = [{x}, {y}, 0]'
PERCH = "[[perch]]\nat = [{x}, {y}, 9]"
GROUP = '[[group]]\nspecies = "starling"\nname = "g{index}"\ncount = 5\nat = [{x}, {y}, 50]'
ACTION = '[[timeline]]\ntime = {index}\ndo = "startle"\ngroup = "starling"'
CASES = (
    ("PNG, samples", 400_000, lambda count: picture("a.png", count, compress_level=1)),
    ("TIFF, samples", 400_000, lambda count: picture("a.tif", count, compression="tiff_lzw")),
    ("ESRI ASCII, samples", 200_000, ascii_grid),
    ("OBJ, triangles", 5000, obj),
    ("OBJ, objects with a material each", 300, lambda count: obj(count, "o o{0}\nusemtl m{0}\n")),
    ("glTF, nodes", 500, gltf_nodes),
    ("glTF, primitives", 200, gltf_primitives),
    ("stage, empties within each other", 100, stage_chain),
    ("Tiled, cells", 4000, tiled_cells),
    ("Tiled, layers", 300, tiled_layers),
    ("GeoJSON, buildings", 200, geojson),
    ("OSM, ways", 200, osm),
    ("tracks, frames", 100, lambda count: tracks(count, 10)),
    ("tracks, animals", 2000, lambda count: tracks(5, count)),
    ("scene, solids", 200, lambda count: scene(count, SOLID)),
    ("scene, perches", 300, lambda count: scene(count, PERCH)),
    ("scene, markers", 500, lambda count: scene(count, "[[marker]]\nat = [{x}, {y}, 9]")),
    ("scene, timeline entries", 300, lambda count: scene(count, ACTION)),
    ("scene, groups", 25, lambda count: scene(count, GROUP)),
    ("animals, added and stepped", 20_000, lambda count: lambda: first_ticks(flock(count))),
    ("snapshot, animals", 20_000, lambda count: restored(first_ticks(flock(count)))),
    ("snapshot, solids and perches", 100, lambda count: restored(scene(count, SOLID, PERCH)())),
    ("bake to CSV, frames", 60, bake),
)


def best_ms(work):
    """Processor time, which other programs disturb less."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) * 1e3


def main(words):
    warnings.simplefilter("ignore", teem.TeemWarning)
    print_table("Ten times the input", ["input", "n", "ms at n", "ms at 10n", "ratio"], [])
    for name, count, prepare in CASES:
        if not words or any(word in name for word in words):
            small, large = (best_ms(prepare(each)) for each in (count, 10 * count))
            print(f"| {name} | {count:,} | {small:,.0f} | {large:,.0f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(sys.argv[1:])
