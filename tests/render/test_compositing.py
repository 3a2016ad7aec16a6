"""Footage to lay over other footage: alpha, holdouts, motion blur, frame numbers and lenses."""

import av
import numpy as np
import pytest
from PIL import Image
from support.filmed_worlds import NOON, flock
from support.flocks import only

import teem
from teem.render import Renderer, record

SIZE = (160, 90)
SIDE_ON = teem.Camera(position=(0, -3, 20), target=(0, 0, 20))
WALL = teem.Box(size=(4, 0.1, 40), at=(2, -1, 20))  # it hides the right half


def birds(places, solids=(), velocity=(10, 0, 0), **settings):
    world = teem.World(teem.Habitat(teem.Terrain.flat(), solids=solids), seed=1, **{"sky": NOON} | settings)
    if len(places):
        world.add(only(), positions=places, velocities=[velocity] * len(places))
    return world


def near_and_far(solids=(), **settings):
    """Meshes and impostors, some of them across the wall's edge."""
    depths = np.geomspace(3, 150, 24)
    places = np.column_stack(
        [np.resize([0, -0.3, 0.2], 24) * depths, depths - 3, 20 + np.linspace(0, 0.3, 24) * depths]
    )
    return birds(places, solids, **settings)


def drawn(world, camera=SIDE_ON, **options):
    with Renderer(world, SIZE, camera=camera, **options) as renderer:
        return renderer.draw().astype(float)


def alpha(world, camera=SIDE_ON, **options):
    return drawn(world, camera, transparent=True, **options)[..., 3] / 255


def over(picture, plate):
    share = picture[..., 3:] / 255
    return picture[..., :3] * share + plate * (1 - share)


def linear(srgb):
    return np.where(srgb < 10.3, srgb / 255 / 12.92, ((srgb / 255 + 0.055) / 1.055) ** 2.4)


def middle_and_spread(shares):
    columns, weights = np.arange(shares.shape[1]) + 0.5, shares.sum(axis=0) / shares.sum()
    return weights @ columns, weights @ (columns - weights @ columns) ** 2


def test_over_the_empty_scene_it_is_the_ordinary_picture():
    layer, plate = drawn(near_and_far([WALL]), transparent=True), drawn(birds([], [WALL]))
    is_edge = (layer[..., 3] > 0) & (layer[..., 3] < 255)
    errors = np.abs(over(layer, plate) - drawn(near_and_far([WALL])))[:, :78][is_edge[:, :78]]
    assert len(errors) > 50 and errors.max() < 3


@pytest.mark.parametrize("shutter", [0, 180])
@pytest.mark.parametrize("quality", ["low", "high"])
def test_dark_birds_have_no_fringe_in_any_haze(quality, shutter):
    """The edges' colors don't depend on what is behind them, and are as dark as a bird."""
    layers = []
    for behind in ([], [teem.Box(size=(900, 1, 400), at=(0, 400, 200), color="#ffffff")]):
        (world := near_and_far([WALL, *behind], sky=NOON.changed(haze=30))).run(1 / 60)
        layers.append(drawn(world, transparent=True, quality=quality, shutter=shutter))
    edges = layers[0][(layers[0][..., 3] > 0) & (layers[0][..., 3] < 128), :3]
    assert len(edges) > 50 and 15 < edges.mean() < 60
    assert np.array_equal(*layers)


def test_the_habitat_hides_and_does_not_show():
    free, hidden = alpha(near_and_far()), alpha(near_and_far([WALL]))
    assert free[:, 81:].sum() > 10 and not hidden[:, 80:].any()
    assert np.array_equal(free[:, :79], hidden[:, :79])
    assert not drawn(birds([], [WALL]), transparent=True).any()


def test_a_holdouts_slanted_edge_is_smooth():
    camera = teem.Camera(position=(0, -3, 20), target=(0, 0, 20), field_of_view=2, roll=20)
    free, hidden = (alpha(birds([(0, 0, 20)], solids), camera) for solids in ((), [WALL]))
    assert {0.25, 0.5, 0.75} <= set((hidden[free == 1] * 4).round() / 4)


def test_a_halo_keeps_its_color_and_its_light():
    world = teem.World(seed=1, sky=teem.Sky(sun_elevation=-10, clouds=0, haze=0))
    group = world.add("firefly", count=60, at=(0, 0, 20), radius=0.7)
    flash = group.clip_names.index("flash")
    for _ in range(100):
        world.run(0.2)
        if (is_lit := group.poses().clip == flash).any():
            break
    place = group.poses().position[is_lit][0]
    layer = drawn(world, teem.Camera(position=place - (0, 0.6, 0), target=place), transparent=True)
    faint = layer[(layer[..., 3] > 0) & (layer[..., 3] < 30), :3]
    assert len(faint) > 100 and np.abs(np.median(faint, axis=0) - (199, 255, 56)).max() < 3


def test_in_2d_only_what_floats_above_hides():
    def pond(*solids):
        world = teem.World(teem.Habitat(solids=solids), dimensions=2, seed=1)
        world.add("koi", positions=[(0, 0)], velocities=[(0.3, 0)])
        return world

    above = teem.Camera(position=(0, 0, 2), target=(0, 0, 0))
    free, hidden = alpha(pond(), above), alpha(pond(teem.Box(size=(2, 2, 0.1), at=(1, 0, 0.8))), above)
    assert free.max() == 1 and (free > 0).mean() < 0.2 and free[:, 82:].any()
    assert not hidden[:, 82:].any() and np.array_equal(free[:, :78], hidden[:, :78])
    (world := pond()).run(0.1)
    assert (
        middle_and_spread(alpha(world, above, shutter=360, fps=1))[1]
        > 1.2 * middle_and_spread(alpha(world, above))[1]
    )


@pytest.mark.parametrize("is_baked", [False, True])
@pytest.mark.parametrize("is_transparent", [False, True])
def test_blur_is_the_mean_of_the_true_moments_in_linear_light(is_transparent, is_baked, tmp_path):
    """The truth is 40 sharp pictures of a bake with that many frames."""
    below = teem.Camera(position=(0, -1, 18.6), target=(0, 0, 20))
    teem.bake(birds([(-1, 0, 20)]), tmp_path / "fine.npz", seconds=0.15, fps=960)
    fine, truth = teem.play(tmp_path / "fine.npz"), 0

    def light(picture):
        return linear(picture[..., :3]) * (picture[..., 3:] / 255 if is_transparent else 1)

    with Renderer(fine, SIZE, camera=below, transparent=is_transparent) as renderer:
        for moment in (np.arange(40) - 19.5) / 40 / 48:
            fine.seek(0.1 + moment)
            truth += light(renderer.draw().astype(float)) / 40
    world = birds([(-1, 0, 20)])
    if is_baked:
        teem.bake(world, tmp_path / "shot.npz", seconds=0.2, fps=60)
        world = teem.play(tmp_path / "shot.npz")
    world.run(0.1)
    sharp, blurred = (
        np.abs(light(drawn(world, below, transparent=is_transparent, shutter=each, fps=24)) - truth).sum()
        for each in (0, 180)
    )
    assert blurred < 0.06 * sharp


def test_a_camera_that_flies_along_keeps_the_body_sharp_and_blurs_the_wings():
    (world := birds([(0, 0, 20)])).run(0.1)
    camera = teem.FollowCamera(bearing=90, elevation=0, distance=0.6)
    sharp, blurred = (alpha(world, camera, shutter=each, fps=24) for each in (0, 180))
    assert (blurred > 0.98).sum() > 0.4 * (sharp > 0.98).sum()
    # A few ghosts would leave a few levels.
    assert len(np.unique((blurred * 255).round())) > 100


@pytest.mark.parametrize("kind", ["keyframed", "orbit"])
def test_a_moving_camera_blurs_what_stands_still(kind):
    post = teem.Box(size=(0.3, 0.3, 60), at=(0, 0, 20), color="#000000")
    keys = [{"time": time, "position": (x, -10, 40), "target": (x, 0, 42)} for time, x in ((0, -2), (0.2, 2))]
    orbit = teem.OrbitCamera(target=(0, 5, 45), distance=15, elevation=-15, bearing=150, speed=300)
    camera = teem.KeyframedCamera(keyframes=keys) if kind == "keyframed" else orbit
    (world := birds([], [post])).run(0.1)
    sharp, blurred = (
        np.abs(np.diff(drawn(world, camera, shutter=each)[40, :, 2])).max() for each in (0, 180)
    )
    assert blurred < 0.6 * sharp


def test_blur_changes_neither_the_run_nor_the_frame_times(tmp_path):
    def filmed(shutter):
        (world, _), seen = flock(), []

        def each_frame(world):
            seen.append((world.tick, world.groups["starling"].poses().position.tobytes()))

        record(
            world,
            tmp_path / "a.mov",
            seconds=0.2,
            fps=24,
            size=(32, 18),
            shutter=shutter,
            each_frame=each_frame,
        )
        return seen, world.state_hash(), world.groups["starling"].poses().position.tobytes()

    assert filmed(0) == filmed(360)


def test_labels_are_of_the_frames_own_moment():
    (world := birds([(-1, 0, 20)])).run(0.1)
    masks = []
    for shutter in (0, 360):
        with Renderer(world, SIZE, camera=SIDE_ON, shutter=shutter) as renderer:
            renderer.draw()
            masks.append(renderer.labels().mask)
    assert np.array_equal(*masks) and masks[0].max() >= 0


@pytest.mark.parametrize(("name", "decoder"), [("a.mov", "prores"), ("a.webm", "libvpx-vp9")])
def test_video_keeps_the_alpha_and_the_edges_colors(name, decoder, tmp_path):
    options = {"seconds": 2 / 30, "size": (161, 91), "transparent": True}
    for output in (name, "last.png"):
        record(flock()[0], tmp_path / output, **options)
    still = np.asarray(Image.open(tmp_path / "last.png")).astype(float)
    with av.open(str(tmp_path / name)) as film:
        codec = (
            av.CodecContext.create(decoder, "r") if name == "a.webm" else film.streams.video[0].codec_context
        )
        frames = [frame for packet in film.demux() for frame in codec.decode(packet)]
    assert len(frames) == 2 and frames[1].format.name.startswith("yuva")
    seen, is_animal = (
        frames[1].to_ndarray(format="rgba", src_colorspace="ITU709").astype(float),
        still[..., 3] > 0,
    )
    errors = np.abs(over(seen, 255) - over(still, 255))[is_animal]
    assert is_animal.sum() > 50 and errors.mean() < (1 if name == "a.mov" else 4)


def test_frames_are_numbered_from_the_first_frame(tmp_path):
    record(flock()[0], tmp_path / "####.png", seconds=0.1, size=(32, 18), first_frame=1001, transparent=True)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["1001.png", "1002.png", "1003.png"]


def test_a_credit_and_overlays_have_alpha():
    plain = drawn(birds([(0, 0, 20)]), transparent=True)
    marked = drawn(birds([(0, 0, 20)]), transparent=True, credit="Somebody", overlays=["labels"])
    assert not plain[-20:].any() and over(marked, 0)[-20:].max() > 150
    assert marked[:-20, :, 3].sum() > plain[:-20, :, 3].sum()


@pytest.mark.parametrize(
    ("name", "options", "cure"),
    [
        ("a.mp4", {"transparent": True}, "no alpha.*use .mov"),
        ("a.gif", {"transparent": True}, "no alpha.*use .mov"),
        ("a.png", {"transparent": "yes"}, "True or False"),
        ("a.mov", {"first_frame": 1}, "write frames/%04d.png"),
        ("##.png", {"first_frame": -1}, "first_frame"),
        ("##.png", {"first_frame": 1.5}, "first_frame"),
        ("a.png", {"shutter": 400}, "shutter.*360"),
        ("a.png", {"shutter": float("nan")}, "shutter"),
        ("a.png", {"camera": {"kind": "orbit", "focal_length": 1}}, "focal_length.*raise it"),
        ("a.png", {"camera": {"kind": "orbit", "focal_length": 50, "field_of_view": 30}}, "remove one"),
        ("a.png", {"camera": {"kind": "follow", "sensor_size": 24}}, "need a focal_length"),
    ],
)
def test_a_mistake_names_its_cure_and_writes_nothing(name, options, cure, tmp_path):
    with pytest.raises(teem.TeemError, match=cure):
        record(flock()[0], tmp_path / name, seconds=0.1, size=(32, 18), **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["fixed", "orbit", "follow", "keyframed"])
def test_every_kind_of_camera_takes_a_focal_length_a_roll_and_a_shift(kind):
    def matrices(**lens):
        place = {"position": (0, -3, 20), "target": (0, 0, 20), **lens}
        keys = {"fixed": place, "keyframed": {"keyframes": [{"time": 0, **place}]}}.get(kind, lens)
        with Renderer(birds([(0, 0, 20)]), SIZE, camera={"kind": kind, **keys}) as renderer:
            renderer.draw()
            return renderer.labels().intrinsics, renderer.labels().extrinsics[:3, :3]

    (inner, rolled), (_, level) = (
        matrices(focal_length=45, roll=30, shift=(0.1, 0.2)),
        matrices(focal_length=45),
    )
    assert np.allclose(inner, [[200, 0, 80 - 9], [0, 200, 45 + 18], [0, 0, 1]])
    assert np.allclose(level @ rolled[0], (np.cos(np.pi / 6), -0.5, 0))
