import numpy as np
import pytest
from scipy.spatial import ConvexHull, cKDTree

import teem
from teem.bodies import LIFT_OFF_PHASE, TOUCHDOWN_PHASE, pose_table
from teem.errors import TeemError
from teem.species.body import Body, looks
from teem.species.body_model import CLIPS

LOOKS = {name: Body(look=name) for name in looks()}
CLIPS_OF = {
    "bird": {"flap", "glide", "climb", "idle", "take_off", "landing", "walk", "peck"},
    "bat": {"flap", "glide", "climb", "idle", "take_off", "landing"},
    "butterfly": {"flap", "glide", "idle", "take_off", "landing"},
    "fish": {"swim", "coast", "turn_left", "turn_right"},
}
MORE_CLIPS = {"chicken": {"run", "leap", "coast", "swim"}} | {
    look: {"coast", "swim", "dabble"} for look in ("duck", "duck_hen", "duckling")
}


def every(*shapes):
    chosen = {name: body for name, body in LOOKS.items() if body.shape in (shapes or CLIPS_OF)}
    return pytest.mark.parametrize("body", chosen.values(), ids=list(chosen))


def poses_of(body, clip, level=0):
    table = pose_table(body)
    return table.levels[level].positions[table.clip_index(clip)]


def crossings(edges, triangles):
    """How many of (n, 2, 3) segments pass through the inside of (m, 3, 3) triangles."""
    low, high = edges.min(axis=1)[:, None], edges.max(axis=1)[:, None]
    rows, columns = np.nonzero(((low < triangles.max(axis=1)) & (high > triangles.min(axis=1))).all(axis=-1))
    (start, end), (a, b, c) = edges[rows].swapaxes(0, 1), triangles[columns].swapaxes(0, 1)

    def side(p, q, r, s):
        return np.sign(np.einsum("ij,ij->i", np.cross(q - p, r - p), s - p))

    turns = side(start, end, a, b) + side(start, end, b, c) + side(start, end, c, a)
    return np.count_nonzero((side(a, b, c, start) * side(a, b, c, end) < 0) & (np.abs(turns) == 3))


def test_the_crossing_check_sees_a_crossing():
    triangle = np.array([[(0, 0, 0), (1, 0, 0.1), (0, 1, 0)]])
    assert [crossings(np.array([[(x, 0.4, -1), (x, 0.5, 1)]]), triangle) for x in (0.2, 0.9)] == [1, 0]


@every()
def test_a_look_has_its_size_and_answers_to_every_clip(body):
    table, size = pose_table(body), max(body.length, body.span)
    perched = {"step_left", "step_right", "preen", "stretch"} if body.shape == "bird" else set()
    assert set(table.clip_names) == CLIPS_OF[body.shape] | MORE_CLIPS.get(body.look, perched)
    counts = [len(level.triangles) for level in table.levels]
    assert counts == sorted(set(counts), reverse=True) and counts[1] < 200 and counts[-1] <= 10
    length, span, _ = np.ptp(table.pose("glide", 0), axis=0)
    assert body.shape == "butterfly" or length == pytest.approx(body.length, rel=0.05)
    assert span <= 1.2 * body.span if body.shape == "fish" else span == pytest.approx(body.span, rel=0.1)
    assert all(np.isfinite(table.pose(clip, 0.3)).all() for clip in (*CLIPS, "somersault"))
    for level, mesh in enumerate(table.levels):
        assert np.isfinite(mesh.normals).all() and 0 <= mesh.uvs.min() <= mesh.uvs.max() <= 1
        for clip in {"flap", "climb", "swim"} - MORE_CLIPS.get(body.look, set()):
            assert np.ptp(poses_of(body, clip, level), axis=0).max() > 0.1 * size


@every("bird", "bat", "butterfly")
def test_take_off_and_landing_join_rest_to_flight_with_the_feet_down(body):
    table, size = pose_table(body), max(body.length, body.span)
    resting = table.pose("idle", 0)
    joins = [("take_off", 0, resting), ("landing", 1, resting)]
    joins += [("take_off", 1, table.pose("climb", 0)), ("landing", 0, table.pose("flap", 0))]
    for clip, phase, pose in joins:
        assert np.abs(table.pose(clip, phase) - pose).max() < 1e-3 * size
    assert poses_of(body, "idle")[..., 2].min(axis=1) == pytest.approx(-table.foot_depth, rel=0.04)
    if body.shape != "bat":
        for clip, phase in (("take_off", LIFT_OFF_PHASE), ("landing", TOUCHDOWN_PHASE)):
            assert table.pose(clip, phase)[:, 2].min() == pytest.approx(-table.foot_depth, rel=0.06)


@every("bird", "bat")
def test_wings_are_folded_at_rest(body):
    for level in range(4):
        assert np.ptp(poses_of(body, "idle", level)[..., 1]) < 0.62 * body.length
    assert 0.62 * body.length < 0.4 * body.span or body.look == "duckling", "whose wings are stubs"


@every("bird")
def test_legs_show_at_rest_and_in_landing_and_not_in_flight(body):
    table = pose_table(body)
    feet = table.pose("idle", 0)[:, 2] < -0.93 * table.foot_depth
    for clip in ("flap", "glide", "climb"):
        assert np.linalg.norm(table.pose(clip, 0.3)[feet], axis=1).max() < body.bird.girth * body.length
    reaching = table.pose("landing", 0.45)[feet]
    assert (
        reaching[:, 2].max() < -0.9 * body.bird.girth * body.length
        and reaching[:, 0].mean() > 0.05 * body.length
    )
    left, right = (
        poses_of(body, "walk")[:, feet & (table.pose("idle", 0)[:, 1] * side > 0), 0].mean(1)
        for side in (1, -1)
    )
    assert np.corrcoef(left, right)[0, 1] * (1 if body.bird.hops else -1) > 0.99
    pecking = table.pose("peck", 0.55 if body.bird.scratches else 0.3)[:, 2]
    assert pecking[table.pose("glide", 0)[:, 0].argmax()] == pytest.approx(-table.foot_depth, rel=0.1)


@pytest.mark.parametrize(
    "body", [LOOKS["swallowtail"], LOOKS["morpho"].changed(butterfly={"stroke": (-70, 88), "flex": 0.25})]
)
def test_butterfly_wings_never_pass_through_each_other_or_the_body(body):
    table = pose_table(body)
    mesh, spread = table.levels[0], table.pose("glide", 0)[table.levels[0].triangles].mean(axis=1)
    is_wing = mesh.translucency[mesh.triangles[:, 0]] > 0
    piece = is_wing * (1 + (spread[:, 0] > 0) + 2 * (spread[:, 1] > 0))
    poses = [table.pose(clip, phase) for clip in table.clip_names for phase in np.linspace(0, 1, 9)]
    poses += [(table.pose("idle", phase) + table.pose("flap", phase)) / 2 for phase in (0, 0.25, 0.5)]
    for pose in poses:
        corners = pose.astype(float)[mesh.triangles]
        # A wing may touch its neighbor along the edge that they share.
        corners += 1e-4 * (corners.mean(axis=1, keepdims=True) - corners)
        for wing in (1, 2):
            own, others = corners[piece == wing], corners[(piece != wing) & (piece != 2 * wing - 3)]
            for first, second in ((own, others), (others, own)):
                edges = np.stack([first, np.roll(first, 1, axis=1)], axis=2).reshape(-1, 2, 3)
                assert crossings(edges, second) == 0
        assert cKDTree(pose).query(pose * (1, -1, 1))[0].max() < 1e-6, "so the right side stands for both"


def test_butterfly_wings_swing_as_set_and_bend_like_paper_with_the_tips_trailing():
    def angles(**build):
        poses = poses_of(LOOKS["monarch"].changed(butterfly=build), "flap")
        flat = pose_table(LOOKS["monarch"]).pose("glide", 0)
        on_wing = pose_table(LOOKS["monarch"]).levels[0].translucency > 0
        hinge, middle, tip = (
            np.where(on_wing, np.abs(flat[:, 1] - share * flat[:, 1].max()), 9).argmin()
            for share in (0.04, 0.3, 1)
        )
        arms = poses[:, [middle, tip]] - poses[:, [hinge]]
        assert np.ptp(np.linalg.norm(arms[:, 1], axis=-1)) < 0.05 * flat[:, 1].max(), "it doesn't stretch"
        return np.degrees(np.arctan2(arms[..., 2], arms[..., 1]))

    stiff, usual = angles(stroke=(-45, 45), flex=0), angles()
    assert (stiff.min(), stiff.max()) == pytest.approx((-45, 45), abs=0.1)
    assert usual[:, 1].max() > 80 and usual[:, 1].min() < -45
    assert usual[:, 1].argmin() > usual[:, 0].argmin()


@every("fish")
def test_a_wave_travels_tailward_and_grows(body):
    poses = poses_of(body, "swim")
    mean = poses.mean(axis=0)
    behind_head = mean[:, 0] < 0.2 * body.length
    beats = (
        np.fft.rfft(poses[:, behind_head, 1], axis=0)[1][np.argsort(-mean[behind_head, 0])] * 2 / len(poses)
    )
    stations = np.array([part.mean() for part in np.array_split(beats, 6)])
    assert (np.angle(stations[1:] / stations[:-1]) < 0).all(), "each station lags the one before"
    assert abs(stations[-1]) > 3 * abs(stations[0])
    assert np.ptp(poses[:, mean[:, 0].argmin(), 1]) == pytest.approx(body.fish.sweep * body.length, rel=0.15)
    ends = [mean[:, 0].argmax(), mean[:, 0].argmin()]
    assert (poses_of(body, "turn_left")[:, ends, 1].mean(axis=0) > 0.05 * body.length).all()
    assert np.ptp(poses_of(body, "coast"), axis=0).max() < 0.05 * body.length


def test_settings_change_the_shape_and_the_markings():
    def wing_area(**build):
        return ConvexHull(pose_table(Body(bird=build)).pose("glide", 0)[:, :2]).volume

    assert wing_area(pointed=0, wing_breadth=0.5) > 1.15 * wing_area(pointed=1, wing_breadth=0.2)
    mark = {"on": "wing", "color": "#00ff00", "at": (0.5, 0.5), "size": (9, 9), "side": "under"}
    table = pose_table(Body(look="monarch", marks=[mark]))
    mesh, pixels = table.levels[0], table.coat.colored((1, 0, 0))
    forewing = (mesh.translucency > 0) & (table.pose("glide", 0)[:, 0] > 0.005)
    upper, under = (
        pixels[*(uvs[forewing] * pixels.shape[1::-1]).astype(int).T[::-1], :3]
        for uvs in (mesh.uvs, mesh.back_uvs)
    )
    assert (under == (0, 255, 0)).all() and upper[:, 0].max() > 240 and upper[:, 1].max() < 60
    assert (mesh.normals[table.clip_index("glide"), 0, forewing, 2] > 0.5).all(), (
        "the front is the upper side"
    )


def test_a_look_can_be_overridden_in_part_and_replaced():
    gull = Body(look="Gull", span=2, colors={"beak": "black"}, bird={"legs": 0.3})
    assert (gull.span, gull.length, gull.bird.legs, gull.bird.webbed) == (2, 0.6, 0.3, True)
    assert gull.colors.head == LOOKS["gull"].colors.head != gull.colors.beak
    assert gull.changed(look="koi") == LOOKS["koi"] == Body(**LOOKS["koi"].model_dump(mode="json"))
    assert not gull.changed(shape="fish").marks
    assert not LOOKS["koi"].changed(color="blue").palette and not Body(look="koi", color="blue").palette


def colors_of(**body):
    group = teem.World(seed=3, threads=1).add("starling", count=4000, body={"color_spread": 0, **body})
    before = group.poses().color
    group.remove(group.ids[:100])
    assert np.array_equal(group.poses().color, before[100:]), "an animal keeps its color"
    return before


def test_colors_come_from_a_weighted_palette_or_a_range_of_grays():
    assert colors_of(palette={"#ff0000": 6, "#00ff00": 3, "#0000ff": 1}).mean(axis=0) == pytest.approx(
        (0.6, 0.3, 0.1), abs=0.03
    )
    assert len(np.unique(colors_of(palette=["white", "yellow", "orange", "blue", "violet"]), axis=0)) == 5
    grays = colors_of(grays=(0.1, 0.9))
    assert not np.ptp(grays, axis=1).any()
    assert np.quantile(grays, (0, 0.5, 1)) == pytest.approx((0.1, 0.5, 0.9), abs=0.03)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"look": "pidgeon"}, "body.look: unknown look 'pidgeon'; did you mean 'pigeon'"),
        ({"color": "yelow"}, "body.color: .*did you mean 'yellow'"),
        ({"palette": "red"}, "body.palette: should be a list"),
        ({"palette": {"red": 0}}, "body.palette: .*greater than 0"),
        ({"palette": ["red"], "grays": (0, 1)}, "body.grays: .*remove one"),
        ({"colors": {"beek": "red"}}, "body.colors: unknown key 'beek'; did you mean 'beak'"),
        ({"marks": [{"on": "wing", "color": "red", "at": (0, 0)}]}, "body.marks.1.size: is required"),
        ({"bird": {"neck": 0.4, "tail": 0.5}}, "body.bird: beak, neck, tail .*shorten"),
        ({"butterfly": {"stroke": (45, -45)}}, "body.butterfly.stroke: .*lower angle first"),
        ({"fish": {"dorsal": (0.5, 0.4, 0.1)}}, "body.fish.dorsal: .*later end"),
        (
            {"marks": [{"on": "fins", "color": "red", "at": (0, 0), "size": (1, 1)}]},
            "no marks on 'fins'; choose",
        ),
        ({"model": 3}, "body.model: "),
    ],
)
def test_bad_settings_are_named(body, message):
    with pytest.raises(TeemError, match=message):
        teem.Species.load("starling", body=body)


@pytest.mark.parametrize("shape", ["bird", "butterfly", "fish"])
@pytest.mark.parametrize("limit", ["ge", "le"])
def test_builds_at_the_ends_of_their_ranges_are_finite(shape, limit):
    fields = type(getattr(Body(), shape)).model_fields
    ends = {
        key: getattr(rule, limit)
        for key, field in fields.items()
        for rule in field.metadata
        if hasattr(rule, limit)
    }
    if (shape, limit) == ("bird", "le"):
        ends |= {"neck": 0, "tail": 0.1}
    size = {"length": 100, "span": 0.001} if limit == "ge" else {"length": 0.001, "span": 100}
    table = pose_table(Body(shape=shape, **size, **{shape: ends}))
    assert all(
        np.isfinite(level.positions).all() and np.isfinite(level.normals).all() for level in table.levels
    )
