import numpy as np
import pytest
import shapely
import trimesh
from PIL import Image

from teem.errors import TeemError, TeemWarning
from teem.habitat.shapes import Mesh, local_pieces, shape_from_stored, shape_to_stored

VERTICES = "v 0 0 0\nv 1.5 0 0\nv 0 2 3\n"
TRIANGLE = [[[0, 0, 0], [1.5, 0, 0], [0, 2, 3]]]
PLAIN = VERTICES + "f 1 2 3\n"
TEXTURED = "mtllib look.mtl\n" + VERTICES + "vt 0 0\nvt 1 0\nvt 0 1\nusemtl old wood\nf 1/1 2/2 3/3\n"
PIXELS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (9, 9, 9)]], np.uint8)


@pytest.fixture
def read(tmp_path):
    def read(content, mtl=None, **options):
        (tmp_path / "level.obj").write_bytes(content if isinstance(content, bytes) else content.encode())
        if mtl is not None:
            (tmp_path / "look.mtl").write_text(mtl)
        return Mesh.from_file(tmp_path / "level.obj", **{"up": "z", **options})

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.strip(),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("utf-16"),
        ("o café\n" + PLAIN).encode("cp1252") + b"\x1a",
        PLAIN.replace(" ", " \t").replace("\n", "  # note\n\n  "),
        PLAIN.replace("1.5", "1,5"),
        PLAIN.replace("1.5 0 0", "+15E-1 0 0 1.0"),
        "# from C:\\models\\\n" + VERTICES + "f 1 \\\n 2 \\\r\n3",
        "v 9 9 9\n" + VERTICES + "f -3 -2 -1\nv nan 8 8\n",
        "f 1 2 3\n" + VERTICES,
        VERTICES + "f 1\nf 1 2 3\nf\nf 1/1 2/1 # stray\n",
        PLAIN + "f 1 2",
        PLAIN + "f 3/1 3/1",
        VERTICES + "vt 0\nvn 0 0 1\ng a b\ns off\nl 1 2\np 1\nf 1/1 2//1 3/1/1",
        VERTICES + "usemtl (null)\nf 1// 2/0/0 3/7/7",
    ],
)
def test_the_ways_to_write_one_triangle(read, content):
    mesh = read(content)
    assert mesh.triangles().tolist() == TRIANGLE
    assert np.linalg.norm(mesh._surfaces[0].normals, axis=1) == pytest.approx(1)


def test_y_is_up_by_default_and_scale_comes_before_rotation_and_place(read, tmp_path):
    read(PLAIN)
    assert Mesh.from_file(tmp_path / "level.obj").triangles()[0, 2].tolist() == [0, -3, 2]
    assert read(PLAIN, up="Y", scale=2, rotation=90, at=(10, 0)).triangles()[0, 2].tolist() == [16, 0, 4]


@pytest.mark.parametrize(
    "outline",
    [
        [(0, 0), (4, 0), (1, 1), (0, 4)],
        [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)],
        [(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (1, 2), (1, 3), (0, 3), (0, 2), (0, 1)],
    ],
)
@pytest.mark.parametrize("direction", [1, -1])
def test_concave_polygons_cover_just_their_outline(read, outline, direction):
    for start in range(len(outline)):
        corners = np.roll(outline[::direction], start, axis=0)
        vertices = "".join(f"v 5 {y} {z}\n" for y, z in corners)
        triangles = read(vertices + "f " + " ".join(map(str, range(1, len(corners) + 1)))).triangles()
        areas = direction * trimesh.triangles.cross(triangles)[:, 0] / 2
        assert len(triangles) == len(corners) - 2 and areas.min() >= 0
        assert areas.sum() == pytest.approx(shapely.Polygon(corners).area)


@pytest.mark.parametrize("white", [1, 255])
def test_vertex_colors(read, white):
    (surface,) = read(f"v 0 0 0 {white} 0 0\nv 1 0 0 0 {white / 2} 0\nv 0 1 0\nf 1 2 3")._surfaces
    assert surface.colors[surface.faces[0]].tolist() == [[1, 0, 0], [0, 0.5, 0], [1, 1, 1]]
    assert surface.color == (1, 1, 1, 1)


def test_each_material_is_a_surface_and_one_shell_may_have_several(read):
    vertices = "mtllib look.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
    faces = "usemtl red\nf 1 3 2\nusemtl glass\nf 1 2 4\nusemtl red\nf 2 3 4\nf 1 4 3"
    mesh = read(vertices + faces, "newmtl red\nKd 1 0 0\nd 1\nTr 1\nnewmtl glass\n\tKd 0.5\nTr 0.75")
    assert [(len(each.faces), each.color, each.alpha_mode) for each in mesh._surfaces] == [
        (3, (1, 0, 0, 1), "opaque"),
        (1, (0.5, 0.5, 0.5, 0.25), "blend"),
    ]
    assert local_pieces(mesh).encloses.all()


def test_blender_writes_linear_colors(read):
    (surface,) = read(TEXTURED, "# Blender 4.2 MTL File\nnewmtl old wood\nKd 0.2158605 0 1")._surfaces
    assert surface.color == pytest.approx((128 / 255, 0, 1, 1))


@pytest.mark.parametrize(
    "name",
    [
        "Textures/old wood.png",
        "textures\\OLD WOOD.PNG",
        '-bm 1.0 -clamp off -s 1 1 1 "Textures/old wood.png"',
        "C:\\Users\\Ann\\level\\Textures\\old wood.png",
        "old wood.png",
    ],
)
def test_textures_are_found_and_not_mirrored(read, tmp_path, name):
    (tmp_path / "Textures").mkdir()
    Image.fromarray(PIXELS).save(tmp_path / "Textures" / "old wood.png")
    (surface,) = read(TEXTURED, f"newmtl old wood\nKd 0 0 0\nmap_Kd {name}")._surfaces
    assert np.array_equal(surface.texture, PIXELS) and surface.color == (1, 1, 1, 1)
    assert surface.uvs[surface.faces[0]].tolist() == [[0, 1], [1, 1], [0, 0]]


def test_a_texture_keeps_its_scale_offset_and_alpha_through_a_snapshot(read, tmp_path):
    leaf = np.dstack([PIXELS, np.eye(2, dtype=np.uint8) * 255])
    Image.fromarray(leaf).save(tmp_path / "1.png")
    mesh = read(TEXTURED, "newmtl old wood\nmap_Kd -s 2 3 -o 0.5 1.png")
    (surface,) = shape_from_stored(*shape_to_stored(mesh))._surfaces
    assert surface.uvs[surface.faces[0]].tolist() == [[0.5, 1], [2.5, 1], [0.5, -2]]
    assert np.array_equal(surface.texture, leaf) and surface.alpha_mode == "mask"


@pytest.mark.parametrize(
    ("mtl", "message"),
    [
        (None, "'look.mtl' is missing"),
        ("newmtl old wood\nmap_Kd wood.png", "'wood.png' is missing"),
        ("newmtl old wood\nmap_Kd level.obj", "not a readable picture"),
        ("newmtl old wood\nKd nan 0 0", "broken number"),
        ("newmtl stone", "'old wood' is in no .mtl"),
    ],
)
def test_missing_looks_warn_once_and_leave_the_shape(read, mtl, message):
    with pytest.warns(TeemWarning, match=f"level.obj: .*{message}") as caught:
        mesh = read(TEXTURED, mtl)
    assert len(caught) == 1 and mesh.triangles().tolist() == TRIANGLE
    assert mesh._surfaces[0].texture is None and mesh._surfaces[0].uvs is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (VERTICES + "l 1 2", "is empty"),
        (PLAIN.replace("1.5", "nan"), "NaN"),
        (PLAIN.replace("1.5", "-1.#IND00"), "NaN"),
        (PLAIN.replace("1.5", "1e30"), "check its scale"),
        (PLAIN + "v 1 2", "line 5: a vertex needs three numbers"),
        (PLAIN + "f 2 1", "line 5: a face needs"),
        (PLAIN + "f 1", "line 5: a face needs"),
        (PLAIN + "f 3 2 1\nv 5 5 5\nf 4 1", "line 7: a face needs"),
        (VERTICES + "f 0 1 2", "counted from 1"),
        (VERTICES + "f -4 1 2", "line 4"),
        (VERTICES + "f 1 2 9", "uses vertex 9, but there are only 3"),
        (b"L\x01\0\0\x02", "is not text"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_broken_files_are_named(read, content, message):
    with pytest.raises(TeemError, match=f"level.obj: .*{message}"):
        read(content)


@pytest.mark.parametrize("stray", ["f", "f 4", "f 1 9"])
def test_a_closed_mesh_may_end_in_any_stray_face(read, stray):
    assert len(read(f"{VERTICES}v 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n{stray}").triangles()) == 4


def test_other_formats_and_bad_options_are_named(read, tmp_path):
    (tmp_path / "level.fbx").write_text("Kaydara")
    with pytest.raises(TeemError, match=r"level\.fbx: .* export it as \.glb"):
        Mesh.from_file(tmp_path / "level.fbx")
    with pytest.raises(TeemError, match="no such file"):
        Mesh.from_file(tmp_path / "gone.obj")
    with pytest.raises(TeemError, match="up: should be 'y' or 'z'"):
        read(PLAIN, up="north")
    with pytest.raises(TeemError, match="scale: should be greater than 0"):
        read(PLAIN, scale=0)
