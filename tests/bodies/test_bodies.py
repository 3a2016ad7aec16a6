import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree

from teem.bodies import bend, pose_table
from teem.errors import TeemError
from teem.species.body import Body
from teem.species.species import read_species

BODIES = {
    "starling": read_species("starling").body,
    "bat": read_species("bat").body,
    "albatross": Body(shape="bird", length=1.1, span=3.2),
    "flying fox": Body(shape="bat", length=0.3, span=1.5),
}
POINTS = np.array([(0, 2, 0), (0, -2, 0), (0, 0.2, 0), (0.1, -0.2, 0)])
LIFTS = np.array([(0, 0, 1), (0, 0, 1), (0, 0, 0), (0, 0, 0)], float)


@pytest.fixture(params=BODIES)
def body(request):
    return BODIES[request.param]


def clip(body, name, level=0):
    table = pose_table(body)
    return table.levels[level].positions[table.clip_names.index(name)]


def travel(poses):
    """For each vertex, the greatest distance between any two of its poses."""
    return np.linalg.norm(poses[:, None] - poses, axis=-1).max(axis=(0, 1))


@pytest.mark.parametrize(("falloff", "a"), [(None, 1 / (2 * 2)), (3.0, 3.0)])
def test_a_vertex_moves_by_the_weighted_average_less_the_bodys_share(falloff, a):
    def average_lift(place):
        weights = [np.exp(-a * np.linalg.norm(place - point)) for point in POINTS]
        return np.average(LIFTS[:, 2], weights=weights)

    vertices = np.vstack([np.zeros(3), POINTS[0], np.random.default_rng(1).uniform(-2, 2, (20, 3))])
    moved = bend(vertices, POINTS, LIFTS, falloff=falloff) - vertices
    relative = np.array([average_lift(vertex) - average_lift(vertex * (1, 0, 1)) for vertex in vertices])
    assert moved[:, 2] == pytest.approx(relative * moved[1, 2] / relative[1])
    assert moved[1, 2] == pytest.approx(1, abs=0.01) and not moved[0].any() and not moved[:, :2].any()


def test_points_that_move_together_or_fall_off_steeply_give_finite_results():
    vertices = np.random.default_rng(2).uniform(-2, 2, (20, 3))
    assert bend(vertices, POINTS, np.ones((5, 4, 3))) == pytest.approx(np.tile(vertices, (5, 1, 1)))
    assert np.isfinite(bend(vertices, POINTS, LIFTS, falloff=1e6)).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vertices": [(0, np.nan, 0)]}, "vertices"),
        ({"vertices": [(0, 0, 0), (1, 2)]}, "vertices"),
        ({"points": np.zeros((4, 3))}, "wing tip"),
        ({"movements": LIFTS[:3]}, "movements"),
        ({"falloff": 0}, "falloff"),
        ({"falloff": "steep"}, "falloff"),
    ],
)
def test_bad_control_points_are_named(changes, message):
    with pytest.raises(TeemError, match=message):
        bend(**{"vertices": POINTS, "points": POINTS, "movements": LIFTS, **changes})


@pytest.mark.parametrize("name", ["flap", "climb"])
def test_the_tips_beat_and_the_body_keeps_still(body, name):
    for level in range(len(pose_table(body).levels)):
        poses, sideways = clip(body, name, level), clip(body, "glide", level)[0, :, 1]
        tips, trunk = [sideways.argmin(), sideways.argmax()], np.abs(sideways) < 0.04 * body.span
        assert np.ptp(poses[:, tips, 2], axis=0).min() >= 0.3 * body.span
        assert travel(poses[:, trunk]).max() < 0.05 * body.span
        assert poses[:, tips, 2].argmax(axis=0).max() <= len(poses) / 8, "phase 0 is wings up"


def test_a_climb_beats_harder_and_a_glide_hardly_at_all(body):
    glide, flap, climb = (travel(clip(body, name)).max() for name in ("glide", "flap", "climb"))
    assert 10 * glide < flap < climb


def test_a_body_has_its_size_and_is_the_same_on_both_sides(body):
    for level in range(len(pose_table(body).levels)):
        length, span, _ = np.ptp(clip(body, "glide", level)[0], axis=0)
        assert length == pytest.approx(body.length, rel=0.1) and span == pytest.approx(body.span, rel=0.1)
        pose = clip(body, "flap", level)[5]
        assert cKDTree(pose).query(pose * (1, -1, 1))[0].max() < 1e-5


def test_every_clip_loops_without_a_jump(body):
    for name in ("flap", "glide", "climb", "idle"):
        poses = clip(body, name)
        steps = np.linalg.norm(np.roll(poses, -1, axis=0) - poses, axis=-1).max(axis=1)
        assert steps[-1] <= steps[:-1].max() < 0.15 * body.span


def test_a_pose_table_is_sound_at_every_level(body):
    table = pose_table(body)
    counts = [len(level.triangles) for level in table.levels]
    assert counts == sorted(set(counts), reverse=True) and counts[-1] <= 10
    assert pose_table(body.changed()) is table
    for level in table.levels:
        assert level.positions.shape == level.normals.shape == (len(table.clip_names), 32, len(level.dye), 3)
        assert not level.positions.flags.writeable
        assert np.linalg.norm(level.positions, axis=-1).max() <= table.radius < body.span
        assert np.abs(np.linalg.norm(level.normals, axis=-1) - 1).max() < 1e-5
        assert np.unique(level.triangles).tolist() == list(range(len(level.dye)))
        fronts = trimesh.triangles.cross(level.positions[0, 0, level.triangles])
        assert ((fronts * level.normals[0, 0, level.triangles].sum(axis=1)).sum(axis=1) > 0).mean() > 0.95
        reds = level.colored((1, 0, 0))
        assert 0 <= reds.min() <= reds.max() <= 1 and reds[:, 0].mean() > 2 * reds[:, 1].mean()
