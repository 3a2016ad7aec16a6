"""Judging a city's perches and roofs from its triangles alone."""

import numpy as np
from scipy.spatial import cKDTree

from support.collision_checker import Checker

UP = np.array([0, 0, 1.0])


def of_kind(habitat, kind):
    return habitat.perches.positions[habitat.perches.kinds == kind]


def crossings_above(triangles, place):
    """The heights at which an upright line meets triangles, and 1 or -1 as each faces up or down."""
    a, b, c = np.moveaxis(triangles - (*place[:2], 0), 1, 0)
    shares = np.array([p[:, 0] * q[:, 1] - p[:, 1] * q[:, 0] for p, q in ((b, c), (c, a), (a, b))])
    hit = (shares > 0).all(axis=0) | (shares < 0).all(axis=0)
    shares, heights = shares[:, hit], np.array([a[hit, 2], b[hit, 2], c[hit, 2]])
    # Measured from one corner, so that a level roof's height isn't rounded.
    rise = (shares * (heights - heights[0])).sum(axis=0) / shares.sum(axis=0)
    return heights[0] + rise, np.sign(shares[0])


def top_at(triangles, place):
    return crossings_above(triangles, np.add(place, (1e-4, 2e-4)))[0].max(initial=0.0)


def assert_good_perches(habitat, most=2000):
    triangles, perches, kinds = habitat.triangles(), habitat.perches.positions, habitat.perches.kinds
    assert not cKDTree(perches).query_pairs(0.65)
    random = np.random.default_rng(0)
    each = [random.permutation(np.flatnonzero(kinds == kind))[: most // 10] for kind in np.unique(kinds)]
    rows, checker = np.concatenate(each), Checker(triangles)
    perches, is_plaza = perches[rows], kinds[rows] == "plaza"
    gaps = checker.distances(perches, perches, 2.0)
    assert gaps[~is_plaza].max() < 0.002
    assert gaps[is_plaza].min(initial=2) >= 1.5
    above_ground = perches[:, 2] - habitat.terrain.height(perches)
    assert above_ground.min() > -0.002 and above_ground[is_plaza].max(initial=0) < 0.002
    assert checker.distances(perches + 0.01 * UP, perches + UP, 0.1).min() > 0
    for perch in random.permutation(perches)[: most // 50] + np.array([1e-5, 2e-5, 0.01]):
        near = triangles[((checker.low[:, :2] < perch[:2]) & (checker.high[:, :2] > perch[:2])).all(axis=1)]
        heights, facings = crossings_above(near, perch)
        assert facings[heights > perch[2]].sum() == 0, f"{perch} is inside a solid"
