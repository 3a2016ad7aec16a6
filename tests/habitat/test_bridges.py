"""Bridges stand, as solids with perches."""

import io

import numpy as np
import pytest
import trimesh
from support.city_checks import assert_good_perches, crossings_above, of_kind, top_at
from support.city_maps import box, city_of, feature, house, line

import teem

CORNERS = house(5, -110, -60, height=9), house(5, 110, 60, height=9)
ROAD = {"highway": "residential"}
OVERPASS = (
    line((-120, 0), (-30, 0), **ROAD),
    line((-30, 0), (30, 0), bridge="yes", layer=1, **ROAD),
    line((30, 0), (120, 0), **ROAD),
    line((0, -70), (0, 70), highway="primary"),
)


def heights_at(habitat, place):
    return sorted(crossings_above(habitat.triangles(), place)[0].round(2))


def test_an_overpass_clears_the_road_under_it_and_has_ramps_and_perches(tmp_path):
    habitat = teem.Habitat(city=city_of(tmp_path, *CORNERS, *OVERPASS))
    assert [heights_at(habitat, (x, 1)) for x in (-4, 0.3, 4)] == [[5, 5.7]] * 3
    assert habitat.inside([(0.3, 1, 5.3), (0.3, 1, 3), (30.2, 1, 3)]).tolist() == [True, False, True]
    for side in (-1, 1):
        ramp = [top_at(habitat.triangles(), (side * x, 1)) for x in range(31, 100, 4)]
        assert ramp[0] > 5.5 and ramp[-1] == 0 and -0.5 < np.diff(ramp).min() <= np.diff(ramp).max() <= 0
    x, y, z = of_kind(habitat, "bridge").T
    assert len(x) > 130 and np.abs(x).max() < 30 and np.allclose([np.abs(y), z], [[3.625], [6.7]], atol=0.02)
    assert_good_perches(habitat)


def test_a_bridge_spans_a_valley_from_rim_to_rim(tmp_path):
    x = np.linspace(-150, 150, 61)
    terrain = teem.Terrain(np.tile(np.interp(x, (-30, 0, 30), (50, 10, 56)), (41, 1)), size=(300, 200))
    habitat = teem.Habitat(terrain, city=city_of(tmp_path, *CORNERS, *OVERPASS))
    assert heights_at(habitat, (0.5, 1)) == pytest.approx([52.35, 53.05], abs=0.02)
    assert heights_at(habitat, (50, 1)) == [], "it needs no ramp"


@pytest.mark.parametrize(
    ("bridge", "underside"),
    [
        (line((-30, 0), (30, 0), railway="rail", bridge="viaduct"), 4),
        (line((-30, 0), (30, 0), highway="footway", bridge="yes", min_height="20 m", height=90), 20),
        (line((-30, 0), (30, 0), highway="path", bridge="boardwalk"), 0.3),
        (feature("Polygon", [box(-30, -4, 30, 4)], man_made="bridge"), 4),
    ],
)
def test_a_bridge_alone_is_a_city(tmp_path, bridge, underside):
    city = city_of(tmp_path, bridge)
    assert "1 bridge" in city.describe()
    assert heights_at(teem.Habitat(city=city), (0.3, 0.2))[0] == pytest.approx(underside, abs=0.15)


def test_a_higher_layer_clears_the_bridge_under_it_and_a_sidewalk_shares_a_parapet(tmp_path):
    above = line((15, -50), (15, 50), bridge="yes", layer=2, **ROAD)
    sidewalk = line((-30, 4.5), (30, 4.5), bridge="yes", layer=1, highway="footway")
    outline = feature("Polygon", [box(-30, -4, 30, 6)], man_made="bridge")
    habitat = teem.Habitat(city=city_of(tmp_path, *CORNERS, *OVERPASS, above, sidewalk, outline))
    assert heights_at(habitat, (15.3, 1)) == [5, 5.7, 11, 11.7]
    _, y, z = of_kind(habitat, "bridge").T
    assert np.unique(y[z < 8].round()).tolist() == [-4, 6]


def test_a_bridge_is_sat_on_stored_and_exported(tmp_path):
    world, file = (
        teem.World(teem.Habitat(city=city_of(tmp_path, *CORNERS, *OVERPASS)), threads=1),
        io.BytesIO(),
    )
    assert (world.add("pigeon", count=3, seated=["bridge"]).positions[:, 2] > 6.7).all()
    world.save(file)
    restored = teem.restore(io.BytesIO(file.getvalue()), threads=1)
    assert np.array_equal(restored.habitat.triangles(), world.habitat.triangles())
    teem.bake(restored, tmp_path / "a.glb", seconds=0.1, habitat=True)
    scene = trimesh.load(tmp_path / "a.glb")
    drawn = np.concatenate([each.triangles for each in scene.dump()])[..., [0, 2, 1]] * (1, -1, 1)
    assert top_at(drawn, (0.3, 1)) == pytest.approx(5.7, abs=0.01)
