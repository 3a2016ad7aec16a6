"""Rays, swept spheres, nearest points and insides, against brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.collision_checker import Checker
from support.flocks import speeds

import teem


def clutter(rng, origin):
    soup = rng.uniform(-10, 10, (300, 1, 3)) + rng.normal(0, 1, (300, 3, 3))
    boxes = [
        teem.Box(rng.uniform(0.1, 4, 3), at=origin + rng.uniform(-10, 10, 3), rotation=rng.uniform(0, 360, 3))
        for _ in range(20)
    ]
    return teem.Habitat(solids=[teem.Mesh(soup, at=origin, rotation=(10, 20, 30)), *boxes])


@given(st.integers(0, 999), st.sampled_from([0.0, 1e7]))
def test_the_nearest_point_is_that_of_brute_force(seed, out):
    rng = np.random.default_rng(seed)
    habitat, points = clutter(rng, np.full(3, out)), out + rng.uniform(-15, 15, (100, 3))
    checker, found = Checker(habitat.triangles()), habitat.nearest(points)
    assert np.allclose(found.distance, checker.distances(points, points, 50), atol=1e-6)
    assert checker.distances(found.position, found.position, 1).max() < 1e-6
    assert np.array_equal(np.isfinite(habitat.nearest(points, 2).distance), found.distance < 2)


@given(st.integers(0, 999), st.sampled_from([0.0, 1e7]), st.sampled_from([0.0, 0.05, 0.6]))
def test_a_sweep_stops_at_the_first_touch(seed, out, radius):
    rng = np.random.default_rng(seed)
    habitat = clutter(rng, np.full(3, out))
    checker, (starts, ends) = Checker(habitat.triangles()), out + rng.uniform(-12, 12, (2, 100, 3))
    ends[:30, :2] = starts[:30, :2]
    is_clear = checker.distances(starts, starts, 1) > radius + 1e-4
    starts, ends = starts[is_clear], ends[is_clear]
    found = habitat.sweep(starts, ends, radius)
    is_hit = np.isfinite(found.distance)
    stops = starts + (ends - starts) * np.minimum(found.distance / speeds(ends - starts), 1)[:, None]
    assert is_hit.any()
    assert (checker.distances(starts, stops, 1) > radius).all()
    assert np.allclose(checker.distances(stops[is_hit], stops[is_hit], 1), radius, atol=2e-5)


@pytest.mark.parametrize(
    ("shape", "holds"),
    [
        (teem.Box((4, 6, 2), rotation=90), lambda p: (np.abs(p) < (3, 2, 1)).all(axis=1)),
        (teem.Sphere(3), lambda p: speeds(p) < 3),
        (teem.Capsule((0, 0, -1), (0, 0, 1), 2), lambda p: speeds(p - np.clip(p, (0, 0, -1), (0, 0, 1))) < 2),
        (
            teem.Extrusion(
                [(-3, -3), (3, -3), (3, 3), (-3, 3)], 2, holes=[[(-1, -1), (1, -1), (1, 1), (-1, 1)]]
            ),
            lambda p: (np.abs(np.abs(p[:, :2]).max(axis=1) - 2) < 1) & (np.abs(p[:, 2] - 1) < 1),
        ),
        (teem.Box(4, hollow=True), lambda p: np.zeros(len(p), bool)),
    ],
)
def test_inside_matches_the_shapes_formula(shape, holds):
    points = np.random.default_rng(1).uniform(-4, 4, (3000, 3))
    assert np.array_equal(teem.Habitat(solids=[shape]).inside(points), holds(points))


def test_an_empty_habitat_finds_nothing():
    habitat = teem.Habitat()
    assert habitat.triangles().shape == (0, 3, 3)
    assert habitat.nearest((0, 0, 0)).distance == habitat.sweep((0, 0, 0), (1, 1, 1)).distance == np.inf
    with pytest.raises(teem.TeemError, match="points"):
        habitat.nearest((0, 0, np.nan))


def test_rays_from_one_point_have_normals_and_places():
    habitat = teem.Habitat(solids=teem.Box((10, 10, 2), at=(0, 0, -1)))
    hits = habitat.sweep((0, 0, 3), [(1, 0, -3), (0, 2, -3), (-1, -1, -3)], radius=0.5)
    assert hits.normal == pytest.approx(np.tile((0, 0, 1), (3, 1)), abs=1e-6)
    assert hits.position[:, 2] == pytest.approx(0, abs=1e-3)
