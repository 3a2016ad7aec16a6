import numpy as np
import pytest
import trimesh
from PIL import Image
from support.gltf_rigs import slowly_skinned

from teem.errors import TeemWarning
from teem.habitat.shapes import Mesh, local_pieces

# Triangles, and bounds with Y up, from the samples' manifest.
FACTS = {
    "level/nav_test.obj": (1612, [[-28.889, -4.87, -46.3], [62.495, 17.011, 31.053]]),
    "level/pathfinding_level.glb": (1612, [[-5.778, -0.234, -9.26], [12.499, 4.143, 6.211]]),
    "level/Houses_SecondAge_1_Level3.glb": (2716, [[-0.539, 0.0, -0.893], [0.351, 1.227, 0.279]]),
    "level/kaykit/building_A.gltf": (828, [[-1.0, 0.0, -1.0], [1.0, 1.65, 1.0]]),
    "level/kaykit/bench.obj": (44, [[-0.2, 0.0, -0.075], [0.2, 0.1, 0.075]]),
    "animal/pigeon.glb": (626, [[-1.696, 0.0, -0.627], [1.696, 1.492, 1.009]]),
    "animal/butterfly/scene.gltf": (128, [[-1.571, -0.232, -2.797], [1.571, 0.534, 1.11]]),
    "animal/Fish1.glb": (544, [[-0.577, -1.199, -4.958], [0.577, 1.467, 3.026]]),
    "animal/Shark.glb": (644, [[-2.914, -1.544, -7.981], [2.914, 3.641, 7.85]]),
}
MISSING = {"level/nav_test.obj": "nav_test.mtl", "animal/butterfly/scene.gltf": "baseColor.png"}


def read(samples, name, **options):
    if name not in MISSING:
        return Mesh.from_file(samples / name, **options)
    with pytest.warns(TeemWarning, match=MISSING[name]):
        return Mesh.from_file(samples / name, **options)


@pytest.mark.parametrize("name", FACTS)
def test_a_sample_has_its_manifests_facts(samples, name):
    count, bounds = FACTS[name]
    mesh = read(samples, name)
    y_up = mesh.triangles()[..., [0, 2, 1]] * (1, 1, -1)
    assert len(y_up) == count == sum(len(surface.faces) for surface in mesh._surfaces)
    if name.startswith("animal"):  # The manifest leaves their skins out.
        posed = slowly_skinned(samples / name, None, 0)
        bounds = [posed.min(axis=0), posed.max(axis=0)]
    assert [y_up.min(axis=(0, 1)), y_up.max(axis=(0, 1))] == pytest.approx(np.array(bounds), abs=6e-4)
    assert trimesh.triangles.area(y_up).sum() == pytest.approx(
        trimesh.load_mesh(samples / name).area, rel=0.01
    )


@pytest.mark.parametrize("name", FACTS)
def test_a_samples_enclosing_triangles_leave_no_gap(samples, name):
    corners, _, encloses = local_pieces(read(samples, name))
    everything = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners))
    edges = everything.edges.reshape(-1, 3, 2)[encloses].reshape(-1, 2)
    assert sorted(edges.tolist()) == sorted(edges[:, ::-1].tolist())
    for faces in trimesh.graph.connected_components(everything.face_adjacency):
        if everything.submesh([faces], repair=False)[0].is_volume:
            assert encloses[faces].all()


@pytest.mark.parametrize("name", ["level/kaykit/building_A.gltf", "level/kaykit/bench.obj"])
def test_a_samples_texture_lies_as_trimesh_has_it(samples, name):
    (surface,) = read(samples, name)._surfaces
    picture = Image.open(samples / "level/kaykit/citybits_texture.png").convert("RGB")
    assert np.array_equal(surface.texture[..., :3], picture)
    judged = trimesh.load_mesh(samples / name, process=False).visual.uv * (1, -1) + (0, 1)
    assert np.abs(surface.uvs[:, None] - judged).max(axis=2).min(axis=1).max() < 1e-6
