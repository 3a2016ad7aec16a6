import json
import math

import numpy as np
import pytest
import shapely
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from teem.errors import TeemError
from teem.habitat.shapes import (
    SHAPES,
    Box,
    Capsule,
    Cylinder,
    Extrusion,
    Mesh,
    Pieces,
    Sphere,
    local_pieces,
    rotation_matrix,
    shape_from_stored,
    shape_to_stored,
    tessellate,
)

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]
COURTYARD = [(2, 2), (5, 2), (5, 5), (2, 5)]
COMB = [(0, 0), (5, 0), (5, 4), (4, 4), (4, 1), (3, 1), (3, 4), (2, 4), (2, 1), (1, 1), (1, 4), (0, 4)]
EXAMPLES = {
    "box": {"size": (1, 2, 3)},
    "sphere": {"radius": 2},
    "cylinder": {"radius": 2, "height": 3},
    "capsule": {"start": (0, 0), "end": (1, 2, 3), "radius": 0.5},
    "extrusion": {"polygon": SQUARE, "height": 3, "holes": [COURTYARD]},
    "mesh": {"vertices": trimesh.creation.icosphere(1).triangles},
}


def judged(triangles):
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))


def one_piece(corners, radius):
    return Pieces(np.array([corners], float), np.array([radius], float), np.zeros(1, bool))


def test_a_box_is_turned_about_its_center_and_then_placed():
    box = Box((2, 4, 6), at=(10, 20), rotation=90)
    solid = judged(box.triangles())
    assert box.at == (10, 20, 0) and box.rotation == 90
    assert solid.is_volume and solid.volume == pytest.approx(48)
    assert solid.bounds.tolist() == [[8, 19, -3], [12, 21, 3]]
    assert local_pieces(box).corners.max(axis=(0, 1)).tolist() == [1, 2, 3]
    assert local_pieces(box).encloses.all() and not local_pieces(box).radii.any()
    assert judged(Box(2).triangles()).volume == pytest.approx(8)


@pytest.mark.parametrize("size", [(0, 2, 3), (2, 0, 3), (2, 3, 0)])
def test_a_box_with_one_size_0_is_a_sheet(size):
    wall = Box(size)
    sheet = judged(wall.triangles())
    assert len(sheet.faces) == 2 and sheet.area == pytest.approx(6)
    assert sheet.extents.tolist() == list(size)
    assert not local_pieces(wall).encloses.any() and wall._surfaces[0].double_sided


@pytest.mark.parametrize("radius", [0.01, 1, 30, 100])
def test_a_cylinder_is_closed_and_within_a_centimeter_of_round(radius):
    solid = judged(Cylinder(radius, 4, at=(0, 0, 2)).triangles())
    assert solid.is_volume
    assert solid.bounds == pytest.approx(np.array([[-radius, -radius, 0], [radius, radius, 4]]))
    footprint = shapely.MultiPoint(solid.vertices[:, :2]).convex_hull
    assert radius - min(0.01, 0.01 * radius) <= footprint.exterior.distance(shapely.Point(0, 0)) <= radius


def test_spheres_and_capsules_are_one_exact_piece():
    assert local_pieces(Sphere(2, at=(5, 5))).corners.tolist() == [[[0, 0, 0]] * 3]
    corners, radii, encloses = local_pieces(Capsule((1, 2), (3, 4, 5), 0.5))
    assert corners.tolist() == [[[1, 2, 0], [3, 4, 5], [3, 4, 5]]]
    assert radii.tolist() == [0.5] and encloses.tolist() == [False]


@pytest.mark.parametrize("kind", EXAMPLES)
def test_a_hollow_shape_is_only_a_skin(kind):
    shape = SHAPES[kind](**EXAMPLES[kind], hollow=True)
    assert not local_pieces(shape).encloses.any() and not local_pieces(shape).radii.any()
    assert judged(shape.triangles()).is_watertight
    assert all(surface.double_sided for surface in shape._surfaces)


@pytest.mark.parametrize(
    ("polygon", "holes"),
    [
        (COMB, []),
        (COMB[::-1], []),
        ([*SQUARE, SQUARE[0]], [COURTYARD, [(6, 6), (6, 8), (8, 8)]]),
        ([(0, 0), (1, 0), (2, 0), (2, 0), (3, 0), (3, 1), (3, 2), (2, 2), (1, 2), (0, 2), (0, 1)], []),
        (np.add(SQUARE, 5e6), [np.add(COURTYARD, 5e6)]),
    ],
)
def test_an_extrusion_is_a_closed_solid_over_its_polygon(polygon, holes):
    shape = Extrusion(polygon, 3, holes=holes, at=(0, 0, 7))
    solid = judged(shape.triangles() - [*polygon[0], 0])
    area = shapely.Polygon(polygon, holes).area
    assert solid.is_volume and solid.volume == pytest.approx(3 * area)
    assert solid.area_faces[solid.face_normals[:, 2] > 0.5].sum() == pytest.approx(area)
    assert solid.bounds[:, 2].tolist() == [7, 10] and local_pieces(shape).encloses.all()


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_outlines_on_a_grid_stay_closed_though_their_corners_line_up(cells):
    outline = shapely.box(-1, -1, 12, 12).segmentize(1)
    holes = [shapely.box(2 * x, 2 * y, 2 * x + 1, 2 * y + 1).exterior.coords[:] for x, y in sorted(cells)]
    solid = judged(Extrusion(outline.exterior.coords[:], 2, holes=holes).triangles())
    assert solid.is_volume and solid.volume == pytest.approx(2 * (169 - len(cells)))
    assert solid.area == pytest.approx(2 * (169 - len(cells)) + 2 * (52 + 4 * len(cells)))


@pytest.mark.parametrize("radius", [0.1, 1, 8])
@pytest.mark.parametrize("end", [(0, 0, 0), (0, 0, 5), (0, 0, -5), (5, 0, 0), (1, -2, 3)])
def test_tessellation_is_closed_and_inscribed(end, radius):
    solid = judged(tessellate(one_piece([(0, 0, 0), end, end], radius)))
    along = np.clip(solid.vertices @ end / max(np.dot(end, end), 1), 0, 1)
    assert np.linalg.norm(solid.vertices - np.outer(along, end), axis=1) == pytest.approx(radius)
    assert solid.is_volume and len(solid.faces) <= 256
    if end != (1, -2, 3):
        assert solid.bounds[1, 2] == pytest.approx(max(end[2], 0) + radius)


def test_tessellation_takes_any_mix_of_pieces():
    triangle = np.array([(0, 0, 0), (4, 0, 0), (0, 3, 1)], float)
    points = tessellate(one_piece(triangle, 0.5)).reshape(-1, 3)
    nearest = trimesh.triangles.closest_point(np.tile(triangle, (len(points), 1, 1)), points)
    assert np.linalg.norm(points - nearest, axis=1).max() == pytest.approx(0.5)

    corners = np.array([triangle[[0, 1, 1]], triangle, triangle[[2, 2, 2]], triangle[[0, 0, 1]]])
    mixed = tessellate(Pieces(corners, np.array([0.1, 0, 0.1, 0.1]), np.zeros(4, bool)))
    assert len(mixed) == 1 + 24 + 12 + 24 and (mixed[0] == triangle).all()
    assert tessellate(Pieces(np.zeros((0, 3, 3)), np.zeros(0), np.zeros(0, bool))).shape == (0, 3, 3)


@given(st.tuples(*[st.floats(-720, 720)] * 3))
def test_rotations_agree_with_scipy(angles):
    turn = Rotation.from_euler("xyz", angles, degrees=True)
    assert rotation_matrix(angles) == pytest.approx(turn.as_matrix())
    assert rotation_matrix(3 * turn.as_quat()) == pytest.approx(turn.as_matrix())
    assert rotation_matrix(angles[2]) == pytest.approx(Rotation.from_euler("z", angles[2], True).as_matrix())


@pytest.mark.parametrize("kind", EXAMPLES)
def test_surfaces_face_outward_and_have_the_color(kind):
    shape = SHAPES[kind](**EXAMPLES[kind], color="#FF8000", at=(9, 9, 9))
    (surface,) = shape._surfaces
    drawn = judged(surface.positions[surface.faces])
    assert drawn.is_volume and drawn.volume >= 0.999 * judged(shape.triangles()).volume
    assert np.linalg.norm(surface.normals, axis=1) == pytest.approx(1)
    agreement = np.einsum("fci,fi->fc", surface.normals[surface.faces], drawn.face_normals)
    assert agreement[drawn.area_faces > 0].min() > 0.95
    assert surface.color == pytest.approx((1, 128 / 255, 0, 1))
    assert surface.positions.dtype == np.float32 and surface.faces.dtype == np.int32


def test_a_surveyed_mesh_is_drawn_as_precisely_as_it_collides():
    triangles = trimesh.creation.box((0.1, 0.2, 0.3)).triangles + np.array([559_705.12, 4_380_220.34, 1700])
    (surface,) = Mesh(triangles)._surfaces
    assert np.abs(surface.positions[surface.faces] + surface.origin - triangles).max() < 1e-6


def test_a_shape_never_changes():
    triangles = np.array(EXAMPLES["mesh"]["vertices"])
    mesh = Mesh(triangles)
    triangles[:] = 0
    assert local_pieces(mesh).corners.any() and local_pieces(mesh) is local_pieces(mesh)
    assert not any(array.flags.writeable for array in (*local_pieces(mesh), mesh._surfaces[0].positions))
    with pytest.raises(AttributeError):
        mesh.at = (1, 2, 3)
    moved = mesh.moved(at=(1, 2))
    assert local_pieces(moved) is local_pieces(mesh) and mesh.at == (0, 0, 0)
    assert moved.triangles() == pytest.approx(np.add(mesh.triangles(), (1, 2, 0)))


@pytest.mark.parametrize("kind", EXAMPLES)
def test_a_stored_shape_comes_back_bit_for_bit(kind):
    shape = SHAPES[kind](**EXAMPLES[kind], at=(0.1, 0.2, 0.3), rotation=(1, 2, 3, 4), color="#102030")
    facts, arrays = shape_to_stored(shape)
    back = shape_from_stored(json.loads(json.dumps(facts)), {name: a.copy() for name, a in arrays.items()})
    assert type(back) is type(shape) and kind in shape.describe() and back.describe() == shape.describe()
    assert np.array_equal(back.triangles(), shape.triangles())
    assert back._surfaces[0].color == shape._surfaces[0].color


@pytest.mark.parametrize(
    "damage",
    [
        lambda facts, arrays: facts.update(kind="cone"),
        lambda facts, arrays: facts.update(settings=None),
        lambda facts, arrays: facts["settings"].update(self=1),
        lambda facts, arrays: facts.update(parts=[]),
        lambda facts, arrays: facts["parts"][0].update(texture="nowhere"),
        lambda facts, arrays: arrays.pop("faces0"),
        lambda facts, arrays: arrays.update(faces0=arrays["faces0"] + 1),
        lambda facts, arrays: arrays.update(positions0=arrays["positions0"] * np.nan),
    ],
)
def test_a_damaged_stored_shape_is_refused(damage):
    facts, arrays = shape_to_stored(Mesh(**EXAMPLES["mesh"]))
    damage(facts, arrays)
    with pytest.raises(TeemError, match="saved shape is damaged"):
        shape_from_stored(facts, arrays)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Box(), "size: is required"),
        (lambda: Box((1, 2)), "size: .* at least 3"),
        (lambda: Box((1, -2, 3)), "size: .* greater than or equal to 0"),
        (lambda: Box((0, 0, 3)), "size: .* capsule"),
        (lambda: Box(1, colour="#ffffff"), "did you mean 'color'"),
        (lambda: Box(1, color="#red"), "color: should be a color such as"),
        (lambda: Box(1, rotation=(1, 2)), "rotation: should be degrees"),
        (lambda: Box(1, rotation=(0, 0, 0, 0)), "rotation: should be degrees"),
        (lambda: Box(1).moved(at=(1, math.nan)), "at: .* finite"),
        (lambda: Sphere(0), "radius: .* greater than 0"),
        (lambda: Cylinder(1), "height: is required"),
        (lambda: Capsule((0, 0), (1,), 1), "end: "),
        (lambda: Extrusion([(0, 0), (2, 2), (2, 0), (0, 2)], 1), r"polygon: .* crosses .* near \(1, 1\)"),
        (lambda: Extrusion([(0, 0), (1, 1), (2, 2)], 1), "polygon: .* not in a line"),
        (lambda: Extrusion(COURTYARD, 1, holes=[SQUARE]), "holes: .* outside"),
        (lambda: Mesh("level.obj"), "from_file"),
        (lambda: Mesh([]), "vertices: is empty"),
        (lambda: Mesh(np.eye(3)), r"vertices: should be shaped"),
        (lambda: Mesh(np.eye(3), [(1, 2, 3)]), "faces: should count the vertices from 0 to 2"),
        (lambda: Mesh(np.eye(3), [(0, 1, 2), (0, 1)]), "faces: .* equal length"),
        (lambda: Mesh([np.full((3, 3), np.nan)]), "NaN"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(TeemError, match=message):
        make()
