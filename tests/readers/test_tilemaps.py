import base64
import gzip
import io
import json
import sys
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageDraw

import teem
from teem.habitat.habitat import state_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CELLS = np.random.default_rng(1).random((8, 12)) < 0.4
CELLS[0, 0] = CELLS[-1, -1] = True
FLIPS = np.random.default_rng(2).integers(0, 16, CELLS.shape).astype(np.uint32) << 28
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def is_solid(tilemap, points):
    points = np.reshape(points, (-1, 2))
    return teem.Habitat(tilemap=tilemap).inside(np.column_stack([points, np.zeros(len(points))]))


def solid_cells(tilemap, size=1.0):
    columns, rows = np.rint(tilemap.bounds[1, :2] / size).astype(int)
    centers = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)[::-1]), axis=-1) + 0.5
    return is_solid(tilemap, centers * size).reshape(rows, columns)


def encoded(tiles, encoding, is_xml):
    if encoding in PACKERS:
        return base64.b64encode(PACKERS[encoding](tiles.astype("<u4").tobytes())).decode()
    if not is_xml:
        return tiles.ravel().tolist()
    if encoding == "csv":
        return ",\n".join(",".join(map(str, row)) for row in tiles)
    return "".join(f'<tile gid="{tile}"/>' if tile else "<tile/>" for tile in tiles.ravel())


def written(folder, form, encoding, corner):
    """CELLS with flipped tiles, in chunks from `corner` on if there is one."""
    tiles, is_xml = np.where(CELLS, 3 | FLIPS, 0).astype(np.uint32), form == "tmx"
    head = {"width": 12, "height": 8, "tilewidth": 16, "tileheight": 16, "infinite": int(bool(corner))}
    how = {"encoding": "base64", "compression": encoding} if encoding in PACKERS else {"encoding": encoding}
    chunks = [
        ({"x": corner[0] + x, "y": corner[1] + y, "width": 4, "height": 4}, tiles[y : y + 4, x : x + 4])
        for x in (0, 4, 8)
        for y in (0, 4)
        if corner
    ]
    if is_xml:
        data = "".join(f"<chunk {keys(at)}>{encoded(part, encoding, True)}</chunk>" for at, part in chunks)
        data = f"<data {keys(how) * (encoding != 'xml')}>{data or encoded(tiles, encoding, True)}</data>"
        text = f'<map {keys(head)}><layer name="Rock" width="12" height="8">{data}</layer></map>'
    else:
        layer = {"type": "tilelayer", "name": "Rock", "width": 12, "height": 8, **how}
        parts = [at | {"data": encoded(part, encoding, False)} for at, part in chunks]
        layer |= {"chunks": parts} if corner else {"data": encoded(tiles, encoding, False)}
        text = json.dumps(head | {"layers": [layer], "tilesets": [{"firstgid": 1, "source": "gone.tsj"}]})
    (folder / f"map.{form}").write_text(text)
    return folder / f"map.{form}"


def keys(table):
    return " ".join(f'{key}="{value}"' for key, value in table.items())


def tmx(folder, inner):
    head = 'orientation="orthogonal" width="10" height="10" tilewidth="10" tileheight="10"'
    (folder / "map.tmx").write_text(f'<?xml version="1.0" encoding="UTF-8"?><map {head}>{inner}</map>')
    return folder / "map.tmx"


@pytest.mark.parametrize("corner", [None, (0, 0), (-8, -4), (-400, 96)])
@pytest.mark.parametrize("encoding", ["xml", "csv", *PACKERS])
@pytest.mark.parametrize("form", ["tmx", "tmj"])
def test_flipped_tiles_negative_chunks_and_any_encoding_give_the_same_cells(tmp_path, form, encoding, corner):
    tilemap = teem.TileMap.from_file(written(tmp_path, form, encoding, corner), solid="Rock", tile_size=0.5)
    assert np.array_equal(solid_cells(tilemap, 0.5), CELLS)


@pytest.mark.parametrize(
    ("name", "layer", "count", "size"),
    [
        ("tiled_csv.tmx", "Tile Layer 1", 161, (100, 100)),
        ("tiled_base64.tmx", "Tile Layer 1", 161, (100, 100)),
        ("tiled_base64_zlib.tmx", "Tile Layer 1", 161, (100, 100)),
        ("tiled_base64_zlib_infinite.tmx", "Ground", 273, (48, 48)),
        ("tiled_base64_zlib_infinite.tmx", "Background", 2304, (48, 48)),
        ("infinite_map.json", "Tile Layer 1", 48, (8, 6)),
        ("arcade_level_1.json", None, 130, (40, 20)),
    ],
)
def test_real_maps_have_the_cells_that_other_readers_count(samples, name, layer, count, size):
    tilemap = teem.TileMap.from_file(samples / "tiled" / name, solid=layer)
    assert (solid_cells(tilemap).sum(), tilemap.picture) == (count, None)
    bounds = teem.World(teem.Habitat(tilemap=tilemap)).bounds
    assert (bounds.min[:2], bounds.max[:2]) == ((0, 0), size)


def test_cells_merge_into_outlines_with_no_seams():
    (outline, hole), (island,) = teem.TileMap("#####\n#...#\n#.#.#\n#...#\n#####").outlines
    assert [len(ring) for ring in (outline, hole, island)] == [4, 4, 4]


def test_objects_are_turned_and_moved_with_their_groups(tmp_path):
    (tmp_path / "crate.tx").write_text('<template><object width="10" height="10"/></template>')
    file = tmx(
        tmp_path,
        """<group name="All" offsetx="10"><objectgroup name="Things" offsety="10" visible="0">
        <object x="10" y="0" width="30" height="10" rotation="90"/>
        <object x="40" y="0" width="40" height="20"><ellipse/></object>
        <object x="0" y="50"><polygon points="0,0 20,20 20,0 0,20"/></object>
        <object x="40" y="50"><polyline points="0,0 20,0 20,20"/></object>
        <object gid="2147483649" x="70" y="80" width="10" height="10"/>
        <object template="crate.tx" x="30" y="75"/>
        <object x="5" y="40"><point/></object>
        </objectgroup></group>""",
    )
    solid = [(1.5, 6.5), (8.8, 8), (1.2, 3), (2.8, 3), (6, 4), (7, 3), (8.5, 1.5), (4.5, 1)]
    clear = [(3.5, 8.5), (8.8, 8.9), (2, 3.8), (6.5, 3.5), (8.5, 0.5), (1.5, 5)]
    for name in ("All", "Things", "All/Things"):
        tilemap = teem.TileMap.from_file(file, solid=name)
        assert list(is_solid(tilemap, solid + clear)) == [True] * len(solid) + [False] * len(clear)


def test_tile_images_are_painted_flipped_and_survive_a_snapshot(tmp_path):
    sheet = np.full((10, 20, 4), 255, np.uint8)
    sheet[0, 11] = 255, 0, 0, 255
    Image.fromarray(sheet).save(tmp_path / "sheet.png")
    (tmp_path / "set.tsx").write_text(
        '<tileset tilewidth="10" tileheight="10"><image source="sheet.png"/></tileset>'
    )
    tiles = ",".join(map(str, [6, 6 | 1 << 31, 6 | 1 << 30, 6 | 1 << 29] + [0] * 96))
    layer = f'<layer name="Rock" width="10" height="10"><data encoding="csv">{tiles}</data></layer>'
    tilemap = teem.TileMap.from_file(tmx(tmp_path, f'<tileset firstgid="5" source="set.tsx"/>{layer}'))
    teem.World(teem.Habitat(tilemap=tilemap)).save(file := io.BytesIO())
    picture = teem.restore(io.BytesIO(file.getvalue())).habitat.tilemap.picture
    assert np.argwhere((picture == (255, 0, 0, 255)).all(axis=-1)).tolist() == [
        [0, 1],
        [0, 18],
        [1, 30],
        [9, 21],
    ]
    assert picture[..., 3].astype(bool).sum() == 400


@pytest.mark.parametrize(("mode", "back", "ink"), [("1", 1, 0), ("RGBA", (0, 0, 0, 0), "white")])
def test_a_large_mask_is_smoothed_and_keeps_its_thinnest_wall(tmp_path, mode, back, ink):
    image = Image.new(mode, (400, 300), back)
    ImageDraw.Draw(image).ellipse((40, 40, 200, 200), ink)
    ImageDraw.Draw(image).line((250, 20, 380, 280), ink)
    image.save(tmp_path / "mask.png")
    (tmp_path / "scene.toml").write_text('[tilemap]\nmask = "mask.png"\ntile_size = 0.1')
    tilemap = teem.load(tmp_path / "scene.toml").habitat.tilemap
    drawn, found = np.asarray(image.convert("L")) == 255 * (mode == "RGBA"), solid_cells(tilemap, 0.1)
    assert found[drawn].all()
    assert found.sum() < 1.05 * drawn.sum()
    assert sum(len(rings[0]) for rings in tilemap.outlines) < 80


def test_nothing_need_be_solid(samples):
    tilemap = teem.TileMap.from_file(samples / "tiled/arcade_level_1.json", solid=[])
    world = teem.World(teem.Habitat(tilemap=tilemap))
    world.add_solid(teem.Circle(1, at=(5, 5)))
    world.save(file := io.BytesIO())
    assert len(state_of(teem.restore(io.BytesIO(file.getvalue())).habitat).solids) == 1


@pytest.mark.parametrize(("view", "seed"), [("side", 1), ("top", 2)])
def test_no_fish_starts_in_or_crosses_a_solid_cell(samples, tmp_path, view, seed):
    file = samples / "tiled/tiled_csv.tmx"
    numbers = ElementTree.parse(file).find("layer/data").text
    cells = np.array(numbers.split(","), int).reshape(100, 100)[::-1] != 0
    (tmp_path / "scene.toml").write_text(
        f"view = '{view}'\n[tilemap]\nfile = '{file}'\nsolid = ['Tile Layer 1']\ntile_size = 0.5\n"
        "[[group]]\nspecies = 'sardine'\ncount = 200\nat = [5, 46]\nradius = 6\n"
        "behaviors.tether = { at = [5, 46], radius = 6 }"
    )
    world = teem.load(tmp_path / "scene.toml", seed=seed)
    fish, track = world.groups["sardine"], []
    for tick in range(900):
        track.append(fish.positions[:, :2])
        if tick % 200 == 100:
            world.startle(track[-1][0], 5)
        world.step(1 / 60)
    between = np.linspace(track[:-1], track[1:], 4)
    columns, rows = np.moveaxis((between / 0.5).astype(int), -1, 0)
    assert not cells[rows, columns].any()
    assert cells[rows - 1, columns].mean() > 0.02, "they do come near the walls"
    assert np.ptp(track, axis=0).max(axis=1).min() > 0.25, "nobody sticks"
    world.save(snapshot := io.BytesIO())
    twin = teem.restore(io.BytesIO(snapshot.getvalue()))
    world.run(1), twin.run(1)
    assert twin.state_hash() == world.state_hash()


def test_fish_keep_out_of_circles_and_inside_a_polygons_hole():
    world = teem.World(dimensions=2, seed=3)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    world.add_solid(teem.Polygon(4 * square, holes=[3 * square]))
    world.add_solid(teem.Circle(1, at=(1, 0)))
    fish = world.add("sardine", count=100, at=(-1.5, 0), radius=2)
    for _ in range(600):
        assert np.abs(fish.positions).max() < 3
        assert np.linalg.norm(fish.positions - (1, 0, 0), axis=1).min() > 1
        world.step(1 / 60)


def test_an_unknown_layer_lists_those_that_exist(samples):
    with pytest.raises(teem.TeemError, match=r"level_1.json.*'Platform'.*'Platforms', 'Coins', 'Bombs'"):
        teem.TileMap.from_file(samples / "tiled/arcade_level_1.json", solid=["Platform"])


def layer_of(data, size=10):
    return f'<layer name="Rock" width="{size}" height="{size}">{data}</layer>'


@pytest.mark.parametrize(
    ("inner", "message"),
    [
        ("<layer", "cut short"),
        (layer_of('<data encoding="csv">1,2</data>'), "'Rock'.*10 × 10"),
        (layer_of('<data encoding="csv">1,2</data>', 10**6), "split the map"),
        (layer_of('<data encoding="base64" compression="zlib">AAAA</data>'), "can't be unpacked"),
        (layer_of('<data encoding="base64" compression="rar">AAAA</data>'), "'rar'"),
        ('<objectgroup name="a"><object x="nan" width="1" height="1"/></objectgroup>', "not a number"),
        ('<objectgroup name="a"/><objectgroup name="b"/>', "say which layers.*'a', 'b'"),
    ],
)
def test_a_bad_map_is_refused_by_name(tmp_path, inner, message):
    with pytest.raises(teem.TeemError, match=rf"map\.tmx.*{message}"):
        teem.TileMap.from_file(tmx(tmp_path, inner))
