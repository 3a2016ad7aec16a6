"""Where Tiled puts tiles, and what they cover. Places are in pixels, which are 0.1 m in these maps."""

import json

import numpy as np
import pytest
import shapely
from PIL import Image

import teem

FLIP_X, FLIP_Y, TRANSPOSE = 1 << 31, 1 << 30, 1 << 29
RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]
SHEET = '<image source="tiles.png"/>'
WEDGE = '<object y="10"><polygon points="0,0 10,0 10,-5"/></object>'
SLOPE = f'<tile id="0"><objectgroup>{WEDGE}</objectgroup></tile>'


@pytest.fixture
def made(tmp_path):
    Image.fromarray(np.array([[RED] * 10 + [BLUE] * 10] * 10, np.uint8)).save(tmp_path / "tiles.png")

    def make(layers, tileset=SHEET, head='tileheight="10"', of_set=""):
        tiles = f'<tileset firstgid="1" tilewidth="10" tileheight="10" {of_set}>{tileset}</tileset>'
        (tmp_path / "a.tmx").write_text(
            f'<map width="4" height="4" tilewidth="10" {head}>{tiles}{layers}</map>'
        )
        return teem.TileMap.from_file(tmp_path / "a.tmx")

    return make


def layer(cells, name="Walls"):
    tiles = ",".join(str(cells.get((column, row), 0)) for row in range(4) for column in range(4))
    return f'<layer name="{name}" width="4" height="4"><data encoding="csv">{tiles}</data></layer>'


def objects(inner):
    return f'<objectgroup name="Walls">{inner}</objectgroup>'


def assert_covers(tilemap, *outlines):
    whole = shapely.union_all([shapely.Polygon(rings[0], rings[1:]) for rings in tilemap.outlines])
    pixels = shapely.transform(whole, lambda points: (points - (0, tilemap.bounds[1, 1])) * (10, -10))
    assert pixels.symmetric_difference(shapely.union_all([*map(shapely.Polygon, outlines)])).area < 1e-6


def painted_box(tilemap):
    rows, columns = np.nonzero(tilemap.picture[..., 3])
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


@pytest.mark.parametrize(
    ("flags", "corners"),
    [
        (0, [(10, 30), (20, 30), (20, 25)]),
        (FLIP_X, [(20, 30), (10, 30), (10, 25)]),
        (FLIP_Y, [(10, 20), (20, 20), (20, 25)]),
        (TRANSPOSE | FLIP_X, [(10, 20), (10, 30), (15, 30)]),
    ],
)
def test_a_collision_shape_is_flipped_with_its_tile_and_other_tiles_fill_their_cells(made, flags, corners):
    tilemap = made(layer({(1, 2): 1 | flags, (3, 0): 2}), SHEET + SLOPE)
    assert_covers(tilemap, corners, shapely.box(30, 0, 40, 10))


def test_json_has_collision_shapes_too_and_a_row_of_ledges_has_no_seams(tmp_path):
    ledge = {"id": 0, "objectgroup": {"objects": [{"x": 0, "y": 2, "width": 10, "height": 3}]}}
    size = {"tilewidth": 10, "tileheight": 10, "width": 3, "height": 1}
    (tmp_path / "set.tsj").write_text(json.dumps(size | {"tiles": [ledge]}))
    parts = {"tilesets": [{"firstgid": 7, "source": "set.tsj"}], "layers": [size | {"data": [7, 7, 7]}]}
    (tmp_path / "a.tmj").write_text(json.dumps(size | parts))
    tilemap = teem.TileMap.from_file(tmp_path / "a.tmj")
    assert_covers(tilemap, shapely.box(0, 2, 30, 5))
    assert len(tilemap.outlines[0][0]) == 4


def test_a_tile_object_takes_its_shape_along_also_from_a_template(made, tmp_path):
    thing = '<object gid="1" x="10" y="10" width="20" height="10" rotation="90"/>'
    assert_covers(made(objects(thing), SHEET + SLOPE), [(10, 10), (10, 30), (15, 30)])
    (tmp_path / "set.tsx").write_text(f'<tileset tilewidth="10" tileheight="10">{SHEET}{SLOPE}</tileset>')
    (tmp_path / "a.tx").write_text(
        '<template><tileset firstgid="1" source="set.tsx"/><object gid="1"/></template>'
    )
    tilemap = made(objects('<object template="a.tx" x="5" y="20"/>'))
    assert_covers(tilemap, [(5, 20), (15, 20), (15, 15)])
    assert painted_box(tilemap) == (5, 10, 15, 20)


@pytest.mark.parametrize("layers", [layer({(1, 2): 1}), objects('<object gid="1" x="10" y="30"/>')])
def test_an_offset_moves_the_solid_with_the_picture(made, layers):
    tilemap = made(layers, f'<tileoffset x="3" y="-7"/>{SHEET}')
    assert_covers(tilemap, shapely.box(13, 13, 23, 23))
    assert painted_box(tilemap) == (13, 13, 23, 23)


def test_a_tile_may_be_a_part_of_its_image_and_be_fitted_to_the_grid(made):
    part = f'<tile id="0" x="12" y="0" width="5" height="5">{SHEET}</tile>'
    assert painted_box(made(layer({(1, 2): 1}), part)) == (10, 25, 15, 30)
    fitted = made(layer({(1, 2): 1}), part, of_set='tilerendersize="grid"')
    assert painted_box(fitted) == (10, 20, 20, 30) and (fitted.picture[20:30, 10:20] == BLUE).all()


@pytest.mark.parametrize(
    ("head", "size", "corners"),
    [
        ('orientation="isometric" tileheight="6"', (40, 24), [(20, 6), (25, 9), (20, 12), (15, 9)]),
        ('orientation="staggered" tileheight="6"', (45, 15), [(20, 3), (25, 6), (20, 9), (15, 6)]),
        (
            'orientation="hexagonal" tileheight="10" hexsidelength="4" staggeraxis="y" staggerindex="even"',
            (45, 31),
            [(15, 7), (20, 10), (20, 14), (15, 17), (10, 14), (10, 10)],
        ),
        (
            'orientation="hexagonal" tileheight="10" hexsidelength="4" staggeraxis="x" staggerindex="odd"',
            (31, 45),
            [(7, 20), (10, 15), (14, 15), (17, 20), (14, 25), (10, 25)],
        ),
    ],
)
def test_cells_of_every_orientation_lie_where_tiled_draws_them(made, head, size, corners):
    tilemap = made(layer({(1, 1): 1}), head=head)
    assert tilemap.bounds[1, :2] * 10 == pytest.approx(size)
    assert_covers(tilemap, corners)
    assert painted_box(tilemap)[::3] == (min(x for x, _ in corners), max(y for _, y in corners))
    ((_,),) = made(layer({(column, row): 1 for column in range(4) for row in range(4)}), head=head).outlines


def test_isometric_objects_lie_on_the_ground_and_near_tiles_are_in_front(made):
    head = 'orientation="isometric" tileheight="6"'
    tilemap = made(objects('<object x="6" y="6" width="12" height="6"/>'), head=head)
    assert_covers(tilemap, [(20, 6), (30, 12), (25, 15), (15, 9)])
    assert painted_box(made(objects('<object gid="1" x="12" y="12"/>'), head=head)) == (15, 2, 25, 12)
    assert made(layer({(1, 1): 2, (2, 2): 1}), head=head).picture[10, 20].tolist() == RED


@pytest.mark.parametrize(
    "name",
    ["No Collision", "non-solid", "NoCollision", "Background Walls", "walls_bg", "Wallpaper", "Swallows"],
)
def test_a_name_that_says_the_opposite_makes_nothing_solid(made, name):
    other, walls = layer({(0, 0): 1}, name), layer({(3, 3): 1}, "StoneWalls")
    assert_covers(made(other + walls), shapely.box(30, 30, 40, 40))
    with pytest.raises(teem.TeemError, match="say which layers are solid"):
        made(other + layer({}, "Ground"))


def test_a_group_does_not_overrule_a_name(made):
    scenery = f'<group name="Background">{layer({(0, 0): 1})}{layer({(1, 1): 1}, "Collision")}</group>'
    solids = f'<group name="Solid">{layer({(2, 2): 1}, "Vines (no collision)")}</group>'
    assert_covers(made(scenery + solids), shapely.box(10, 10, 20, 20))
    with pytest.raises(teem.TeemError, match="say which layers are solid"):
        made(layer({(0, 0): 1}, "Not solid"))
