"""The engine's own elementary functions, against the C library's."""

import itertools
import math
import struct
import sys

import numpy as np
import pytest

from teem.engine import elementary

SAMPLES = 3000
SPECIAL = [
    sign * size
    for size in (0.0, 5e-324, 1e-310, 1e-200, 0.5, 1.0, 2.0, 3.0, 710.0, 1e200, sys.float_info.max, math.inf)
    for sign in (1, -1)
] + [math.nan, -math.nan]
OF_ONE = ["sin", "cos", "tan", "asin", "acos", "atan", "exp", "expm1", "log"]
OF_TWO = ["atan2", "pow", "hypot"]
NUMPY_NAMES = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "atan2": "arctan2", "pow": "power"}


def between(low, high):
    return lambda random: random.uniform(low, high, SAMPLES)


def magnitudes(low, high, signs=(1, -1)):
    return lambda random: 10 ** random.uniform(low, high, SAMPLES) * random.choice(signs, SAMPLES)


def right_angles(random):
    return random.integers(-600_000, 600_000, SAMPLES) * (math.pi / 2)


def near_one(random):
    return 1 - magnitudes(-16, 0, signs=(1,))(random)


def whole_numbers(random):
    return random.integers(-40, 40, SAMPLES).astype(float)


RANGES = [
    *itertools.product(["sin", "cos", "tan"], [[between(-7, 7)], [magnitudes(-20, 6)], [right_angles]]),
    *itertools.product(["asin", "acos"], [[between(-1, 1)], [magnitudes(-20, 0)], [near_one]]),
    *itertools.product(["atan"], [[between(-4, 4)], [magnitudes(-20, 20)]]),
    *itertools.product(["exp", "expm1"], [[between(-745, 709.7)], [between(-40, 40)], [magnitudes(-20, 1)]]),
    *itertools.product(["log"], [[between(0, 4)], [magnitudes(-323, 308, signs=(1,))], [near_one]]),
    *itertools.product(["atan2", "hypot"], [[between(-9, 9)] * 2, [magnitudes(-323, 308)] * 2]),
    ("pow", [between(0, 9), between(-9, 9)]),
    ("pow", [between(0.7, 1.42), between(-1900, 1900)]),
    ("pow", [magnitudes(-300, 300, signs=(1,)), between(-1, 1)]),
    ("pow", [magnitudes(-5, 5), whole_numbers]),
]


def ulps(value, expected):
    return abs(value - expected) / math.ulp(expected)


@pytest.mark.parametrize(("name", "ranges"), RANGES)
def test_results_are_within_two_ulps(name, ranges):
    random = np.random.default_rng(0)
    ours, theirs = getattr(elementary, name), getattr(math, name)
    for arguments in zip(*(draw(random).tolist() for draw in ranges), strict=True):
        assert ulps(ours(*arguments), theirs(*arguments)) <= 2, arguments


@pytest.mark.parametrize("name", OF_ONE + OF_TWO)
def test_special_values_are_as_in_c(name):
    for arguments in itertools.product(SPECIAL, repeat=2 if name in OF_TWO else 1):
        if name in ("sin", "cos", "tan") and 1e6 < abs(arguments[0]) < math.inf:
            continue
        try:
            expected = getattr(math, name)(*arguments)
        except (ValueError, OverflowError):  # where C gives NaN or an infinity, as NumPy does
            with np.errstate(all="ignore"):
                expected = float(getattr(np, NUMPY_NAMES.get(name, name))(*arguments))
        value = getattr(elementary, name)(*arguments)
        if math.isnan(expected):
            assert struct.pack("d", value) == struct.pack("d", math.nan), arguments
        elif expected in (0, 1, -1, math.inf, -math.inf):
            assert value.hex() == expected.hex(), arguments
        else:
            assert ulps(value, expected) <= 2, arguments


def test_huge_angles_stay_on_the_circle():
    for angle in magnitudes(6, 18)(np.random.default_rng(0)).tolist():
        sine, cosine = elementary.sin(angle), elementary.cos(angle)
        assert abs(sine) <= 1 and abs(cosine) <= 1
        assert math.hypot(sine, cosine) == pytest.approx(1, abs=1e-12)
        assert abs(sine - math.sin(angle)) <= 2 * math.ulp(angle)


def test_whole_powers_are_exact():
    for base, exponent in itertools.product(range(-12, 13), range(15)):
        assert elementary.pow(float(base), float(exponent)) == base**exponent
    for exponent in range(-1074, 1024):
        assert elementary.pow(2.0, float(exponent)) == math.ldexp(1, exponent)
