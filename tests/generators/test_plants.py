"""Where plants stand, the solids that they are, and how they are drawn."""

import dataclasses

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from teem.errors import TeemError
from teem.generators import biomes
from teem.generators.plants import KINDS, Stand, perches_of, pieces_of, plant_models, scatter
from teem.generators.stand import BROADLEAF, BUSH, CACTUS, CONIFER, FLOWER, ROCK, VARIANTS, WIDTHS
from teem.habitat.plants import Plants

SEEDS = [0, 1, 2]
FOUR_TILES = [[-128, -128], [128, 128]]
EVERY_SHAPE = [(kind, variant) for kind in range(len(KINDS)) for variant in range(VARIANTS)]


def rolling(points):
    return 20 + 12 * np.sin(points[:, 0] / 23) + 9 * np.cos(points[:, 1] / 31)


def lakes(points):
    return np.full(len(points), 8.0)


def stripes(points):
    """Each biome in turn, with the green ones more often. It doesn't know of the lakes."""
    return np.array([0, 1, 0, 2, 1, 3, 4, 0, 5, 6, 1], np.uint8)[(points[:, 0] // 24 % 11).astype(int)]


def mixed(rectangle, seed, **settings):
    return scatter(rectangle, seed, Plants(**settings), rolling, lakes, stripes)


def uniform(biome, seed=0, rise=0.0, rectangle=((0, 0), (384, 384)), **settings):
    return scatter(
        rectangle,
        seed,
        Plants(**settings),
        lambda points: 30 + rise * points[:, 0],
        lambda points: np.full(len(points), -np.inf),
        lambda points: np.full(len(points), biome, np.uint8),
    )


def counts(stand):
    return np.bincount(stand.kind, minlength=len(KINDS))


def rows_of(stand):
    return sorted(map(tuple, np.column_stack(dataclasses.astuple(stand)).tolist()))


def clearance(points, corners, radii):
    """(points, pieces) distances to the pieces' surfaces, below 0 inside."""
    start, axis = corners[:, 0], corners[:, 1] - corners[:, 0]
    offsets = points[:, None] - start
    along = np.clip((offsets * axis).sum(-1) / np.maximum((axis * axis).sum(-1), 1e-30), 0, 1)
    return np.linalg.norm(offsets - along[..., None] * axis, axis=-1) - radii


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("offset", [0, -1e7])
def test_rectangles_give_exactly_the_plants_of_their_union(seed, offset):
    whole = mixed(np.add([[-150, -60], [170, 140]], offset), seed)
    # The cuts run exactly through plants.
    cut_x, cut_y = whole.position[len(whole) // 2, 0], whole.position[len(whole) // 3, 1]
    xs, ys = [offset - 150, cut_x, offset + 170], [offset - 60, cut_y, offset + 140]
    parts = [mixed([[xs[i], ys[j]], [xs[i + 1], ys[j + 1]]], seed) for i in (0, 1) for j in (0, 1)]
    assert len(whole) > 300 and rows_of(Stand.joined(parts)) == rows_of(whole)


def test_seeds_and_tiles_differ():
    first, second = (uniform(biomes.FOREST, rectangle=[[x, 0], [x + 128, 128]]) for x in (0, 128))
    other = uniform(biomes.FOREST, seed=1, rectangle=[[0, 0], [128, 128]])
    assert len(np.intersect1d(first.height, second.height)) < 3
    assert not len(np.intersect1d(first.position[:, 0], other.position[:, 0]))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("corner", [(0, 0), (-128, 256), (128e5, -128e5)])
def test_a_tile_asks_only_about_its_own_ground(seed, corner):
    asked = []

    def noting(function):
        return lambda points: (asked.append(points - corner), function(points))[1]

    scatter([corner, np.add(corner, 128)], seed, Plants(flower=9), *map(noting, (rolling, lakes, stripes)))
    assert np.concatenate(asked).min() >= 0 and np.concatenate(asked).max() < 128


@pytest.mark.parametrize("seed", SEEDS)
def test_plants_stand_on_dry_ground_that_suits_them(seed):
    stand = mixed([[-400, -400], [400, 400]], seed)
    assert counts(stand).all()
    assert np.array_equal(stand.position[:, 2], rolling(stand.position))
    assert stand.position[:, 2].min() > 8.2
    biome = stripes(stand.position)
    assert not np.isin(biome, (biomes.WATER, biomes.CITY)).any()
    assert (biome[np.isin(stand.kind, (BROADLEAF, CONIFER, FLOWER))] <= biomes.FOREST).all()
    assert (biome[stand.kind == CACTUS] == biomes.DESERT).all()
    assert (stand.kind[biome == biomes.SNOW] == ROCK).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_forests_are_wooded_and_meadows_have_lone_trees_and_drifts(seed):
    forest, meadow = uniform(biomes.FOREST, seed), uniform(biomes.MEADOW, seed)
    assert counts(forest)[:2].sum() > 9 * 220
    assert 9 < counts(meadow)[:2].sum() < 9 * 10
    flowers = meadow.position[meadow.kind == FLOWER]
    in_squares, _, _ = np.histogram2d(flowers[:, 0], flowers[:, 1], bins=24)
    # Evenly random flowers would have a variance equal to their mean.
    assert len(flowers) > 9 * 200 and in_squares.var() > 5 * in_squares.mean()


def test_steep_slopes_have_conifers_and_cliffs_nothing():
    steep = counts(uniform(biomes.FOREST, rise=0.75))
    assert steep[CONIFER] > 1000 and steep[BROADLEAF] == steep[FLOWER] == 0
    assert len(uniform(biomes.FOREST, rise=1.5)) == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_there_is_room_to_fly_between_trunks_and_under_crowns(seed):
    stand = uniform(biomes.FOREST, seed, density=100, bush=0, rock=0, flower=0)
    gaps, _ = KDTree(stand.position).query(stand.position, 2)
    assert gaps[:, 1].min() > 5.5
    corners, radii = pieces_of(stand)
    lowest = corners[:, :, 2].min(axis=1) - radii - 30
    is_trunk = lowest < 0
    assert is_trunk.sum() == len(stand) and radii[is_trunk].max() < 0.4
    assert lowest[~is_trunk].min() > 2


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "settings", [{}, {"density": 3, "flower": 9}, {"bush": 20, "rock": 20, "flower": 50}]
)
def test_each_perch_is_on_its_own_plant_and_clear_of_all_others(seed, settings):
    stand = mixed(FOUR_TILES, seed, **settings)
    tops, kinds = perches_of(stand)
    assert len(tops) == len(stand)
    assert (kinds[stand.kind <= CONIFER] == "tree").all() and (kinds[stand.kind == BUSH] == "bush").all()
    assert (kinds[stand.kind == FLOWER] == "flower").all() and (kinds[stand.kind == ROCK] == "rock").all()
    corners, radii = pieces_of(stand)
    assert len(radii) <= 4 * len(stand) and np.array_equal(corners[:, 1], corners[:, 2])
    for top, near in zip(tops, KDTree(corners[:, 0, :2]).query_ball_point(tops[:, :2], 6), strict=True):
        gaps = np.sort(clearance(top[None], corners[near], radii[near])[0])
        assert abs(gaps[0]) < 1e-9 and (gaps[1:] > 0.01).all()


@pytest.mark.parametrize("seed", range(8))
def test_no_plant_reaches_over_another_ones_middle_so_no_slope_can_bury_a_perch(seed):
    stand = uniform(biomes.MEADOW, seed, broadleaf=15, bush=5, rock=15, flower=100)
    places = stand.position[:, :2]
    assert (KDTree(places).query_ball_point(places, stand.width / 2, return_length=True) == 1).all()


def test_multipliers_and_the_area_rule_the_numbers():
    usual = counts(uniform(biomes.FOREST))
    assert counts(uniform(biomes.FOREST, density=0.5))[:2].sum() == pytest.approx(
        usual[:2].sum() / 2, rel=0.1
    )
    assert counts(uniform(biomes.FOREST, conifer=0))[CONIFER] == 0 < usual[CONIFER]
    assert counts(uniform(biomes.FOREST, bush=2))[BUSH] == pytest.approx(2 * usual[BUSH], rel=0.2)
    everywhere = uniform(biomes.FOREST)
    within = uniform(biomes.FOREST, rectangle=[[-1e6, -1e6], [1e6, 1e6]], area=[[0, 0], [300, 0], [0, 300]])
    assert rows_of(within) == rows_of(everywhere[everywhere.position[:, :2].sum(axis=1) < 300])


@pytest.mark.parametrize("biome", [biomes.MEADOW, biomes.FOREST])
def test_a_tile_holds_at_most_700_plants_times_the_flowers_asked_for(biome):
    for flower in (1, 2):
        places = uniform(biome, flower=flower).position
        assert 250 < np.histogram2d(places[:, 0], places[:, 1], 3, [[0, 384]] * 2)[0].max() <= 700 * flower


def test_an_empty_stand_has_no_pieces_or_perches():
    stand = uniform(biomes.FOREST, density=0)
    assert [part.shape for part in (*pieces_of(stand), *perches_of(stand))] == [(0, 3, 3), (0,), (0, 3), (0,)]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Plants(flowers=2), "did you mean 'flower'"),
        (lambda: Plants(density=-1), "density"),
        (lambda: Plants(area=[1, 2, 3]), "area: should be three or more corners"),
        (lambda: mixed([[0, 0], [60_000, 60_000]], 0), "give them an area"),
        (lambda: mixed([[9, 0], [0, 9]], 0), "rectangle"),
        (lambda: mixed([[0, 0], [np.nan, 9]], 0), "rectangle"),
    ],
)
def test_bad_input_is_explained(attempt, message):
    with pytest.raises(TeemError, match=message):
        attempt()


def one_plant(kind, variant):
    numbers = (np.array([number], np.float32) for number in (2, 2 * WIDTHS[kind, variant], 0.9))
    return Stand(np.uint8([kind]), np.array([[5.0, -3, 0]]), *numbers, np.uint8([variant]), np.float32([0]))


def drawn(plant, level):
    """The vertices, and points all over the faces, placed as an instance is."""
    model = plant_models()[plant.kind[0]][plant.variant[0]][level]
    scaled = model.positions.astype(float) * np.concatenate([plant.width, plant.width, plant.height])
    vertices = Rotation.from_euler("z", float(plant.yaw[0])).apply(scaled) + plant.position
    weights = np.array([(a, b, 12 - a - b) for a in range(13) for b in range(13 - a)]) / 12
    return vertices, (weights @ vertices[model.triangles]).reshape(-1, 3)


@pytest.mark.parametrize(("kind", "variant"), EVERY_SHAPE)
def test_what_is_drawn_lies_inside_the_pieces_and_touches_the_perch(kind, variant):
    plant = one_plant(kind, variant)
    for level in range(3):
        vertices, surface = drawn(plant, level)
        assert clearance(surface, *pieces_of(plant)).min(axis=1).max() < 1e-5
        assert np.linalg.norm(vertices - perches_of(plant)[0], axis=1).min() < 1e-5
        assert vertices[:, 2].min() < 0


@pytest.mark.parametrize(("kind", "variant"), EVERY_SHAPE)
def test_what_is_drawn_nearly_fills_the_pieces(kind, variant):
    plant = one_plant(kind, variant)
    corners, radii = pieces_of(plant)
    random = np.random.default_rng(0)
    piece = random.integers(len(radii), size=2000)
    centers = corners[piece, 0] + random.random((2000, 1)) * (corners[piece, 1] - corners[piece, 0])
    directions, axes = random.normal(size=(2000, 3)), corners[piece, 1] - corners[piece, 0]
    directions -= axes * ((directions * axes).sum(1) / np.maximum((axes * axes).sum(1), 1e-30))[:, None]
    points = centers + directions * (radii[piece] / np.linalg.norm(directions, axis=1))[:, None]
    shell = points[(clearance(points, corners, radii).min(axis=1) > -1e-9) & (points[:, 2] > 0)]
    size = max(plant.height[0], plant.width[0])
    for level, usual, worst in ((0, 0.03, 0.12), (1, 0.07, 0.2)):
        gaps, _ = KDTree(drawn(plant, level)[1]).query(shell)
        assert np.median(gaps) < usual * size and gaps.max() < worst * size


@pytest.mark.parametrize(("kind", "variant"), EVERY_SHAPE)
def test_models_are_sound_and_within_their_budgets(kind, variant):
    for model, most in zip(plant_models()[kind][variant], (300, 60, 11), strict=True):
        assert len(model.triangles) <= most
        assert np.hypot(*model.positions.T[:2]).max() <= 0.5 + 1e-6 and model.positions[:, 2].max() == 1
        assert model.colors.min() >= 0 and model.colors.max() <= 1
        np.testing.assert_allclose(np.linalg.norm(model.normals, axis=1), 1, atol=1e-5)
        first, second, third = np.moveaxis(model.positions[model.triangles], 1, 0)
        assert np.linalg.norm(np.cross(second - first, third - first), axis=1).min() > 0
        assert (np.cross(first, second) * third).sum() > 0, "the faces should wind outward"
        assert model.normals[model.positions[:, 2].argmax(), 2] > 0.8
