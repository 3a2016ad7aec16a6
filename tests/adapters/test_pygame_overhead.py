"""What pygame shows of heights, shadows and order, of a user's sheet, and of birds on platforms."""

import itertools

import numpy as np
import pygame
import pytest
from support.aseprite import frame_at, write_sheet

import teem
from teem.adapters.pygame import PixelWorld

SIZE = 400, 300
WHITE, BLUE = (255, 255, 255), (0, 0, 255)
EXACT = {"size_spread": 0}


def shown(world, **options):
    surface = pygame.Surface(SIZE)
    surface.fill(WHITE)
    world.draw(surface, **options)
    return pygame.surfarray.array3d(surface)


def middle_of(mask):
    return np.argwhere(mask).mean(axis=0) + 0.5


def is_shadow(pixels):
    return (np.ptp(pixels, axis=2) == 0) & (pixels[..., 0] < 200)


def is_bird(pixels):
    return (pixels[..., 1] == 200) & (pixels[..., 2] == 0)


def frames_in(pixels):
    return {frame_at(pixel) for pixel in np.unique(pixels[is_bird(pixels)], axis=0)}


def block(rect):
    image = pygame.Surface(rect.size)
    image.fill(BLUE)
    return image, rect


@pytest.mark.parametrize(("lift", "roof"), [(1, 0), (0.5, 40), (0, 0)])
def test_a_flier_is_lifted_over_a_shadow_on_whatever_is_below(tmp_path, lift, roof):
    world = PixelWorld(SIZE, view="overhead", lift=lift)
    if roof:
        world.add_solid(pygame.Rect(150, 150, 100, 100), height=roof)
    bird = world.add("pigeon", count=0, length=16, sprite=write_sheet(tmp_path, [("fly", 1)]))
    bird.group.add(positions=[(*world.to_meters((200, 200)), 1.2)])
    pixels = shown(world)
    assert bird.heights == pytest.approx([120])
    assert middle_of(is_bird(pixels)) == pytest.approx((200, 200 - 120 * lift), abs=1.5)
    assert middle_of(is_shadow(pixels)) == pytest.approx((200, 200 - roof * lift + 60 * (lift == 0)), abs=1.5)


@pytest.mark.parametrize(
    ("at", "height", "is_seen"), [((200, 140), 0, False), ((200, 165), 80, True), ((200, 215), 0, True)]
)
@pytest.mark.parametrize("zoom", [1, 1.25])
def test_birds_are_behind_a_house_on_its_roof_or_before_it(tmp_path, at, height, is_seen, zoom):
    world = PixelWorld(SIZE, view="overhead")
    world.zoom, world.camera = zoom, (30, 10)
    world.add_solid(pygame.Rect(150, 160, 100, 40), height=80)
    world.add_perch(at, height=height, kind="own")
    world.add("pigeon", count=1, length=16, seated="own", sprite=write_sheet(tmp_path, [("idle", 1)]))
    house = block(pygame.Rect(150, 60, 100, 140))
    pixels = shown(world, among=[house])
    assert is_bird(pixels).sum() == is_bird(shown(world)).sum() * is_seen
    assert tuple(pixels[round(125 * zoom), round(180 * zoom)]) == BLUE
    passer_by = pygame.sprite.Sprite()
    passer_by.image, passer_by.rect = block(pygame.Rect(180, 40, 40, 200))
    assert not is_bird(shown(world, among=pygame.sprite.Group(passer_by))).any()
    passer_by.sort_y = 0
    assert is_bird(shown(world, among=passer_by)).any()


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        # Each is the frame that shows toward E, NE, N, NW, W, SW, S and SE. Below 0, it is mirrored.
        ("fly_e fly_ne fly_n fly_nw fly_w fly_sw fly_s fly_se", [1, 2, 3, 4, 5, 6, 7, 8]),
        ("FlyRight FlyUpRight FlyUp FlyDownRight FlyDown", [1, 2, 3, -2, -1, -4, 5, 4]),
        ("fly-down fly-left fly-up", [-2, None, 3, None, 2, None, 1, None]),
        ("right_flying left_flying", [1, 1, None, 2, 2, 2, None, 1]),
    ],
)
def test_tags_give_directions(tmp_path, tags, expected):
    sheet = write_sheet(tmp_path, [(tag, 1) for tag in tags.split()])
    for eighth, wanted in enumerate(expected):
        if wanted:
            world, turn = PixelWorld(SIZE, view="top"), eighth * np.pi / 4
            way = 100 * np.cos(turn), -100 * np.sin(turn)
            world.add("pigeon", length=16, sprite=sheet, body=EXACT, positions=[(200, 150)], velocities=way)
            pixels = shown(world)
            columns, rows = np.nonzero(is_bird(pixels))
            is_beak_left = not is_bird(pixels)[columns.min(), rows.min()]
            assert (frames_in(pixels), is_beak_left) == ({abs(wanted) - 1}, wanted < 0)
            assert np.ptp(columns) > np.ptp(rows), "it is not turned"


@pytest.mark.parametrize(
    ("play", "order"),
    [
        ("forward", [0, 1, 2]),
        ("reverse", [2, 1, 0]),
        ("pingpong", [0, 1, 2, 1]),
        ("pingpong_reverse", [2, 1, 0, 1]),
    ],
)
def test_a_loop_plays_at_the_sheets_own_pace(tmp_path, play, order):
    world, durations = PixelWorld(SIZE, view="top", edge="wrap"), [50, 100, 200]
    world.add(
        "starling", count=1, length=16, sprite=write_sheet(tmp_path, [("fly", 3, play)], durations=durations)
    )
    seen = []
    for _ in range(90):
        world.step(1 / 60)
        seen += frames_in(shown(world))
    runs = [(frame, len(list(ticks))) for frame, ticks in itertools.groupby(seen)][1:-1]
    assert all(ticks == pytest.approx(durations[frame] * 0.06, abs=1) for frame, ticks in runs)
    assert "".join(map(str, 2 * order)) in "".join(str(frame) for frame, _ in runs)


def test_each_state_has_its_frames_and_the_feet_are_on_the_platform(tmp_path):
    tags = ["Idle", "Hop", "Eat", "Fly", "TakeOff", "Land", "circle", "Hurt"]
    world = PixelWorld(SIZE, view="side", seed=2)
    world.add_solid(pygame.Rect(0, 250, 400, 50))
    sheet = write_sheet(tmp_path, [(tag, 1) for tag in tags], trim=True)
    bird = world.add("sparrow", count=1, length=16, seated=True, sprite=sheet, body=EXACT).group
    seen = {}
    for tick in range(1200):
        if tick == 900:
            world.startle((200, 250), 400)
        world.step(1 / 20)
        state, clip = bird.state_names[bird.states[0]], bird.clip_names[bird.poses().clip[0]]
        if (key := state if state == "circle" else clip) not in seen:
            pixels = shown(world)
            seen[key] = tags[frames_in(pixels).pop()]
            if clip == "idle":
                columns, rows = np.nonzero(is_bird(pixels))
                assert (np.ptp(columns) + 1, rows.max() + 1) == (16, 250)
    wanted = {"idle": "Idle", "walk": "Hop", "peck": "Eat", "take_off": "TakeOff", "landing": "Land"}
    wanted |= dict.fromkeys(seen.keys() & {"preen", "stretch"}, "Idle")
    assert seen == dict.fromkeys(seen, "Fly") | wanted | {"circle": "circle"}


def test_a_held_or_struck_bird_shows_its_tag_and_else_lies_belly_up(tmp_path):
    world, tags = PixelWorld(SIZE, view="side", seed=2), ["Fly", "Held", "Struck"]
    sheet = write_sheet(tmp_path, [(tag, 1) for tag in tags])
    bird = world.add("sparrow", positions=[(200, 100)], length=16, sprite=sheet, body=EXACT)
    for edit, tag in (world.hold, "Held"), (world.strike, "Struck"), (world.release, "Fly"):
        edit(bird.ids), world.step(0.05)
        assert tags[frames_in(shown(world)).pop()] == tag

    sea = PixelWorld(SIZE, view="side", seed=2)
    fish = sea.add("sardine", positions=[(200, 150)], velocities=[(50, 0)], length=200, body=EXACT)
    shades = []
    for edit in sea.hold, sea.strike:
        edit(fish.ids), sea.step(1 / 60)
        x, y = fish.positions[0].astype(int)
        shades.append(np.diff(shown(sea)[x, [y - 11, y + 11]].astype(int).sum(axis=1)).item())
    assert shades[0] > 50 and shades[1] < -50, "its pale belly is below, and then above"


@pytest.mark.parametrize(("species", "hops"), [("sparrow", True), ("pigeon", False)])
@pytest.mark.parametrize("seed", [1, 2])
def test_from_the_side_sparrows_hop_and_pigeons_walk_along_a_short_platform(species, hops, seed):
    world = PixelWorld(SIZE, view="side", seed=seed)
    world.add_solid(pygame.Rect(80, 200, 240, 20))
    bird = world.add(species, count=1, length=60, seated=True, routine={"rest": 1000})
    soles, track = [], []
    while len(soles) < 50 and world.world.time < 60:
        world.step(1 / 60)
        if bird.group.state_names[bird.group.states[0]] == "walk":
            soles.append(np.nonzero(shown(world).min(axis=2) < 235)[1].max() + 1)
            track.append(bird.positions[0])
    (left, _), (right, _) = np.min(track, axis=0), np.max(track, axis=0)
    assert 80 < left < right - 30 < 290 and np.ptp(track, axis=0)[1] < 0.01
    assert max(soles) == pytest.approx(200, abs=2) and (min(soles) < 193) == hops


def test_a_built_in_body_faces_eight_ways():
    widths = []
    for way in [(100, 0), (0, 100)]:
        world = PixelWorld(SIZE, view="top")
        body = {"directions": 8, **EXACT}
        world.add("koi", length=24, body=body, positions=[(200, 150)], velocities=way)
        widths.append(np.ptp(np.argwhere(shown(world).min(axis=2) < 250), axis=0))
    # Coming toward the viewer, it is foreshortened.
    assert widths[0][0] == pytest.approx(24, abs=3) and widths[1][0] < widths[1][1] < 19


def test_what_is_no_sprite_is_refused():
    with pytest.raises(teem.TeemError, match="among: should hold sprites with an image and a rect"):
        shown(PixelWorld(SIZE, view="overhead"), among=[pygame.Rect(0, 0, 5, 5)])
