"""Real cities, from OpenStreetMap files and GeoJSON."""

import gzip
import itertools
import json
import warnings

import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from affine import Affine
from PIL import Image
from support.city_checks import assert_good_perches, crossings_above, of_kind, top_at
from support.city_maps import HOME, box, degrees, feature, house, osm, square, way

import teem
from teem.habitat.habitat import state_of
from teem.render import record


@pytest.fixture
def read(tmp_path):
    def read(*features, name="town.geojson", **members):
        content = features[0] if features and not isinstance(features[0], dict) else None
        text = (
            json.dumps({"type": "FeatureCollection", "features": features, **members})
            if content is None
            else content
        )
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return teem.City.from_file(tmp_path / name)

    return read


def triangles_of(city):
    return teem.Habitat(city=city).triangles()


def quietly(path):
    with warnings.catch_warnings(action="ignore", category=teem.TeemWarning):
        return teem.City.from_file(path)


@pytest.mark.parametrize(
    ("tags", "meters"),
    [
        ({"height": "12 m"}, 12),
        ({"height": "12,5m"}, 12.5),
        ({"height": 17.25}, 17.25),
        ({"HEIGHT": "8;14"}, 14),
        ({"height": "40'"}, 12.192),
        ({"height": "40 ft"}, 12.192),
        ({"height": "11'6\""}, 3.505),
        ({"building__levels": "5"}, 15),
        ({"building__levels": "5", "height": "21"}, 21),
        ({"building__levels": 2, "roof__shape": "gabled", "roof__height": "4"}, 10),
        ({"height": "30", "roof__shape": "dome"}, 30),
        ({"height": "30", "roof__shape": "pyramidal"}, 30),
        ({"tags": {"height": "19"}}, 19),
        ({"other_tags": '"height"=>"23"'}, 23),
    ],
)
def test_heights(read, tags, meters):
    assert triangles_of(read(house(**tags)))[..., 2].max() == pytest.approx(meters, abs=1e-3)


def test_a_city_is_centered_in_true_meters_with_north_up(read):
    triangles = triangles_of(read(house(10, -300, -400, height=10), house(10, 300, 400, height=20)))
    assert np.allclose(
        [triangles.min(axis=(0, 1))[:2], triangles.max(axis=(0, 1))[:2]], [[-310, -410], [310, 410]], atol=0.1
    )
    assert (top_at(triangles, (300, 400)), top_at(triangles, (-300, -400))) == (20, 10)


def test_a_city_on_the_date_line_is_whole(read):
    ring = square(10, home=(180, -17))
    assert np.ptp(triangles_of(read(feature("Polygon", [ring], building="yes")))[..., 0]) == pytest.approx(
        20, abs=0.1
    )


def test_a_courtyard_is_open_and_ways_with_missing_nodes_are_counted(read):
    nodes = dict(enumerate(square(20)[:4] + square(8)[:4], start=1))
    members = "".join(f'<member type="way" ref="{ref}" role=""/>' for ref in (1, 2, 3))
    tags = '<tag k="type" v="multipolygon"/><tag k="building" v="yes"/><tag k="height" v="12 m"/>'
    ways = (
        way(1, (1, 2, 3)),
        way(2, (1, 4, 3)),
        way(3, (5, 6, 7, 8, 5)),
        way(4, (1, 2, 99, 1), building="yes"),
    )
    text = osm(nodes, f'<relation id="1">{members}{tags}</relation>', *ways)
    for name, content in (
        ("a.osm", text),
        ("b.osm", "\ufeff" + text),
        ("c.osm.gz", gzip.compress(text.encode())),
    ):
        with pytest.warns(teem.TeemWarning, match="skipped 1 with missing nodes"):
            city = read(content, name=name)
        habitat = teem.Habitat(city=city)
        assert dict(city._skipped) == {"with missing nodes": 1}
        assert [top_at(habitat.triangles(), (x, 0)) for x in (0, 14)] == pytest.approx([0, 12])
        assert habitat.inside([(0, 0, 5), (14, 0, 5)]).tolist() == [False, True]
        assert (np.abs(of_kind(habitat, "roof")[:, :2]).max(axis=1) < 9).sum() > 60


def test_parts_stand_in_for_their_building_and_may_be_raised(read):
    parts = [
        feature("Polygon", [square(10, x)], building__part="yes", **tags)
        for x, tags in ((-10, {"height": 50}), (10, {"height": 20, "min_height": 12}))
    ]
    outline = [degrees(x, y) for x, y in ((-20, -10), (20, -10), (20, 10), (-20, 10), (-20, -10))]
    habitat = teem.Habitat(city=read(feature("Polygon", [outline], building="yes", height=50), *parts))
    assert sorted(crossings_above(habitat.triangles(), (11, 2))[0].round(3)) == [12, 20]
    assert top_at(habitat.triangles(), (-11, 2)) == pytest.approx(50)
    assert_good_perches(habitat)


def part(west, east, **tags):
    return feature("Polygon", [box(west, -5, east, 5)], building__part="yes", **tags)


@pytest.mark.parametrize(
    ("outline", "parts", "tops"),
    [
        ({"height": 60}, [part(-20, -10, height=60), part(-10, 12, height=15)], (60, 15, 15)),
        ({"height": 60}, [part(-20, -10, height=60)], (60, 9, 9)),
        ({"height": 60, "building__levels": 4}, [part(-20, -10, height=60, min_height=30)], (60, 12, 12)),
        (
            {"building__levels": 20},
            [part(-20, -10, building__levels=20), part(-10, 12, height=6)],
            (60, 6, 6),
        ),
        ({"building__levels": 9}, [part(-20, -10, building__levels=9)], (27, 27, 27)),
        ({"height": 20}, [part(-20, -10, height=60)], (60, 20, 20)),
        ({"height": 20}, [part(-20, -10, height=4)], (4, 20, 20)),
    ],
)
def test_what_no_part_covers_is_not_as_high_as_the_spire(read, outline, parts, tops):
    habitat = teem.Habitat(
        city=read(feature("Polygon", [box(-20, -5, 20, 5)], building="yes", **outline), *parts)
    )
    assert [top_at(habitat.triangles(), (x, 1)) for x in (-15, 1, 17)] == pytest.approx(tops)
    assert habitat.inside([(-15, 1, 2)]).all()


@pytest.mark.parametrize(
    ("tags", "stands"),
    [
        ({"location": "underground"}, False),
        ({"layer": -1, "building__levels": 0}, False),
        ({"layer": -2, "building__levels__underground": 2}, False),
        ({"building__levels": 0, "building__levels__underground": 2}, False),
        ({"layer": -1, "level": "-2;-1"}, False),
        ({"layer": -1}, True),
        ({"layer": -1, "building__levels": 3, "building__levels__underground": 2}, True),
    ],
)
def test_an_underground_building_takes_its_parts_along(read, tags, stands):
    beside = house(5, 40, height=9), house(5, -40, height=9)
    habitat = teem.Habitat(
        city=read(*beside, house(20, **tags), part(-15, -5, height=6), part(5, 15, height=4, layer=1))
    )
    assert habitat.inside([(0, 15, 2), (-10, 0, 2), (10, 0, 2)]).tolist() == [stands, stands, True]


def test_osmiums_lines_and_areas_are_one_thing_each(read):
    kinds = {"building": "yes"}, {"barrier": "wall"}, {"highway": "residential"}, {"leisure": "park"}
    lines = [feature("LineString", square(10, 30 * x), **tags) for x, tags in enumerate(kinds)]
    areas = [feature("MultiPolygon", [[square(10, 30 * x)[::-1]]], **tags) for x, tags in enumerate(kinds)]
    alone, both = read(*lines), read(*lines, *areas)
    assert np.array_equal(triangles_of(both), triangles_of(alone)) and both.describe() == alone.describe()


def test_what_josm_has_deleted_is_gone(read):
    nodes = dict(enumerate(square(10)[:4] + square(10, 50)[:4], start=1))
    gone = way(2, (5, 6, 7, 8, 5), building="yes").replace("<way", "<way action='delete' visible='true'")
    tree = '<node id="-9" action="delete" lon="24.94" lat="60.17"><tag k="natural" v="tree"/></node>'
    kept = way(-1, (1, 2, 3, 4, 1), building="yes").replace("<way", '<way action="modify"')
    assert "100 × 100 m, 1 building, centered" in read(osm(nodes, kept, gone, tree)).describe()


@pytest.mark.parametrize("dialect", ["xml", "json"])
@pytest.mark.parametrize("out", ["body", "geom", "tags geom"])
def test_overpass_in_each_of_its_forms(read, dialect, out):
    rings = {1: square(20), 2: square(8), 3: square(5, 0, 12)}
    tags = {"type": "multipolygon", "building": "yes", "height": "12"}
    points = {n: [{"lon": lon, "lat": lat} for lon, lat in ring] for n, ring in rings.items()}
    ids = {n: [10 * n + corner % 4 for corner in range(5)] for n in rings}
    members = [{"type": "way", "ref": n} | ({"geometry": points[n]} if "geom" in out else {}) for n in (1, 2)]
    tower = {"type": "way", "id": 3, "tags": {"building": "yes", "height": "30"}}
    tower |= ({"nodes": ids[3]} if "tags" not in out else {}) | (
        {"geometry": points[3]} if "geom" in out else {}
    )
    elements = [tower, tower, {"type": "relation", "id": 1, "members": members, "tags": tags}]
    if out == "body":
        elements += [{"type": "way", "id": n, "nodes": ids[n]} for n in rings]
        elements += [{"type": "node", "id": ids[n][i], **points[n][i]} for n in rings for i in range(4)]

    def xml(name, table):
        nodes = itertools.zip_longest(table.get("nodes", ()), table.get("geometry", ()))
        inner = [xml("nd", (point or {}) | ({"ref": ref} if ref else {})) for ref, point in nodes]
        inner += [xml("member", each) for each in table.get("members", ())]
        inner += [xml("tag", {"k": k, "v": v}) for k, v in table.get("tags", {}).items()]
        plain = " ".join(f'{k}="{v}"' for k, v in table.items() if not isinstance(v, list | dict))
        return f"<{name} {plain}>{''.join(inner)}</{name}>"

    as_xml = osm({}, *(xml(each["type"], each) for each in elements))
    triangles = triangles_of(read(as_xml if dialect == "xml" else json.dumps({"elements": elements})))
    assert [top_at(triangles, place) for place in ((0, 0), (14, 0), (1, 13))] == pytest.approx([0, 12, 30])
    assert len(triangles) == 12 + 32


def test_a_shared_wall_is_no_roof_edge(read):
    habitat = teem.Habitat(city=read(house(10, -10, height=9), house(10, 10, height=9)))
    x, y, _ = of_kind(habitat, "roof").T
    assert not ((np.abs(x) < 1) & (np.abs(y) < 9)).any() and len(x) > 140


def test_everything_mapped_becomes_its_own_kind(read):
    points = {
        "bench": {"amenity": "bench"},
        "trash_can": {"amenity": "waste_basket"},
        "mailbox": {"amenity": "post_box"},
        "news_rack": {"vending": "newspapers"},
        "street_lamp": {"highway": "street_lamp"},
        "stop_sign": {"highway": "stop"},
        "transformer": {"power": "transformer"},
        "tree": {"natural": "tree"},
    }
    lines = {kind: {"barrier": kind} for kind in ("fence", "hedge", "wall")} | {
        "wire": {"power": "minor_line"}
    }
    things = [feature("Point", degrees(-70 + 20 * i, 60), **tags) for i, tags in enumerate(points.values())]
    things += [
        feature("LineString", [degrees(-70, -60 + 9 * i), degrees(70, -60 + 9 * i)], **tags)
        for i, tags in enumerate(lines.values())
    ]
    things += [house(15, height=25), feature("Point", degrees(0, 0), aeroway="helipad")]
    things += [
        feature("Polygon", [square(20, x, 10)], **tags)
        for x, tags in ((-50, {"leisure": "park"}), (50, {"natural": "water"}))
    ]
    habitat = teem.Habitat(city=read(*things))
    for index, kind in enumerate(points):
        assert np.abs(of_kind(habitat, kind)[:, :2] - (-70 + 20 * index, 60)).max() < 2
    for index, kind in enumerate(lines):
        assert np.abs(of_kind(habitat, kind)[:, 1] + 60 - 9 * index).max() < 1.2
    assert (
        np.allclose(of_kind(habitat, "helipad"), [(0, 0, 25.2)], atol=0.1)
        and len(of_kind(habitat, "pole")) == 2
    )
    assert habitat.biome([(-50, 10), (0, 0), (50, 10)]).tolist() == ["meadow", "city", "water"]
    assert state_of(habitat).water.level((50, 10)) > habitat.terrain.height((50, 10)) + 1
    assert_good_perches(habitat)


def test_plain_footprints_a_named_projection_and_broken_shapes(read):
    to_utm = pyproj.Transformer.from_crs(4326, 32635, always_xy=True).transform
    footprint = feature("Polygon", [[to_utm(*corner) for corner in square(10)]], height=7)
    broken = [feature("Polygon", [[[0, 0]]]), {"type": "Feature", "geometry": None}, feature("Polygon", "x")]
    with pytest.warns(teem.TeemWarning, match="skipped 3 with broken shapes"):
        city = read(footprint, *broken, crs={"properties": {"name": "urn:ogc:def:crs:EPSG::32635"}})
    assert np.allclose(triangles_of(city).max(axis=(0, 1)), (10, 10, 7), atol=0.01)
    assert city._plan.credit is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n1,2", "is not a map"),
        ('{"type": "FeatureCollection", "features": [', "line 1, column 44: not valid JSON"),
        ('{"things": []}', "not GeoJSON"),
        ('{"elements": []}', "nothing usable"),
        ('{"elements": [{"id": 1}]}', "not a whole OpenStreetMap file"),
        (osm({1: HOME}, "<remark>runtime error: Query timed out</remark>"), "Overpass says.*timed out"),
        ('<!DOCTYPE osm [<!ENTITY a SYSTEM "a.txt">]><osm/>', "declares XML entities"),
        ('{"type": "FeatureCollection", "features": []}', "nothing usable"),
        (feature("LineString", square(10)[:2], highway="residential"), "nothing usable"),
        (feature("Point", HOME, building="entrance"), "nothing usable"),
        (
            feature("Point", (385_000, 6_672_000), amenity="bench"),
            "can't be longitude and latitude; export it in WGS",
        ),
        (feature("Point", (47.6, -122.3), amenity="bench"), "put the longitude first"),
        (feature("Point", (float("nan"), 0), amenity="bench"), "can't be longitude and latitude"),
        (
            feature("Polygon", [[(0, 0), (30, 0), (30, 20), (0, 0)]], building="yes"),
            "past the limit of 20 km",
        ),
        (osm({}), "nothing usable"),
        (
            osm({1: HOME}, way(1, (1, 2, 3, 1), building="yes")),
            "nothing usable.*skipped 1 with missing nodes",
        ),
        (osm({1: (385_000, 6_672_000)}), "can't be longitude and latitude"),
        (osm({1: (24, 120)}), "node 1 has coordinates that can't be longitude and latitude"),
        (osm({1: HOME})[:-9], "not a whole OpenStreetMap file"),
        ("<html></html>", "not a whole OpenStreetMap file"),
    ],
)
def test_an_unusable_map_is_explained(read, content, message):
    with pytest.raises(teem.TeemError, match=f"town.geojson: .*{message}"):
        read(content)


@pytest.mark.parametrize("system", [4326, 32635, 3857])
def test_a_city_takes_its_place_on_a_georeferenced_terrain(read, tmp_path, system):
    project = pyproj.Transformer.from_crs(4326, system, always_xy=True).transform
    (x, y), cell = project(*HOME), 0.0005 if system == 4326 else 30
    heights = np.full((60, 60), 100, np.float32)
    heights[:25, 35:] = 140
    profile = {"width": 60, "height": 60, "count": 1, "dtype": "float32", "crs": f"EPSG:{system}"}
    corner = Affine(cell, 0, x - 30 * cell, 0, -cell, y + 30 * cell)
    with rasterio.open(tmp_path / "dem.tif", "w", driver="GTiff", transform=corner, **profile) as file:
        file.write(heights[None])
    terrain = teem.Terrain.from_file(tmp_path / "dem.tif")
    home = pyproj.Transformer.from_crs(system, 4326, always_xy=True).transform(x + 15 * cell, y + 15 * cell)
    city = read(feature("Polygon", [square(10, home=home)], building="yes", height=12))
    corners = teem.Habitat(terrain, city=city).triangles().reshape(-1, 3)
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    assert np.allclose(middle[:2], terrain.bounds[1, :2] / 2, atol=0.1) and corners[:, 2].max() == 152
    with pytest.raises(teem.TeemError, match="is off the terrain"):
        teem.Habitat(terrain, city=read(feature("Polygon", [square(10, home=(25.5, 60))], building="yes")))


def test_the_credit_is_on_recordings(read, tmp_path):
    pictures = []
    for members in ({"copyright": "Data from www.openstreetmap.org"}, {}):
        world = teem.World(teem.Habitat(city=read(house(), **members)))
        camera = teem.Camera(position=(0, -60, 20), target=(0, 0, 5))
        record(world, tmp_path / "a.png", seconds=0.1, size=(320, 180), quality="low", camera=camera)
        pictures.append(np.array(Image.open(tmp_path / "a.png"), int))
    rows, columns, _ = np.nonzero(np.abs(pictures[0] - pictures[1]) > 40)
    assert len(rows) > 200 and rows.min() > 150 and columns.min() > 140


@pytest.mark.parametrize(
    ("name", "tallest", "benches"),
    [
        ("Helsinki.osm.pbf", 70, 162),
        ("DERIVED_helsinki.geojson", 70, 162),
        ("neukolln.osm", 50, 22),
        ("seattle_triangle.osm", 152.3, 4),
        ("broadway.geojson", 83.6, 0),
        ("ny.geojson", 11.7, 0),
    ],
)
def test_samples(samples, name, tallest, benches):
    habitat = teem.Habitat(city=quietly(samples / "city" / name))
    assert habitat.city._plan.credit == "© OpenStreetMap contributors"
    assert state_of(habitat).solids.box()[1, 2] == pytest.approx(tallest)
    assert len(of_kind(habitat, "bench")) >= 2.3 * benches
    assert 50_000 < len(habitat.perches) < 200_000 or "helsinki" not in name.lower()
    if len(habitat.perches) < 20_000:  # tests/soak judges the others
        assert_good_perches(habitat)


def test_helsinki_has_its_roofs_and_courtyards_where_another_export_has_them(samples):
    city = quietly(samples / "city" / "Helsinki.osm.pbf")
    habitat, (lon, lat) = teem.Habitat(city=city), city._georeference.center
    project = pyproj.Proj(proj="aeqd", lon_0=lon, lat_0=lat, ellps="WGS84")
    entries = json.loads((samples / "city" / "DERIVED_helsinki.geojson").read_text(encoding="utf-8"))[
        "features"
    ]
    outlines = [
        shapely.transform(shapely.geometry.shape(each["geometry"]), project, interleaved=False)
        for each in entries
        if each["geometry"]["type"] == "MultiPolygon"
        and {"building", "building:part"} & each["properties"].keys()
    ]
    built = shapely.union_all(outlines)
    places = np.random.default_rng(0).uniform((-500, -800), (500, 800), (6000, 2))
    places = places[~shapely.dwithin(built.boundary, shapely.points(places), 1.0)]
    is_built = shapely.contains_xy(built, *places.T)
    filled = shapely.union_all([shapely.Polygon(part.exterior) for part in shapely.get_parts(built)])
    is_courtyard = shapely.contains_xy(filled, *places.T) & ~is_built
    sky, ground = (np.column_stack([places, np.full(len(places), z)]) for z in (200, 2))
    is_roofed = habitat.sweep(sky, ground).normal[:, 2] > 0.9999
    assert is_courtyard.sum() > 50 and is_roofed[is_courtyard].mean() < 0.02
    assert is_roofed[is_built].mean() > 0.93 and is_roofed[~is_built].mean() < 0.01
