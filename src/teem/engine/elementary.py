"""Sines, logarithms and the like, with the same bits on every platform.

C libraries differ in the last bit. These use only operations that IEEE 754 rounds exactly, and each NaN that
they return is `math.nan`, since processors differ in the sign of one that they make. A *pair* is a float and
its rounding error, which together hold twice the digits.
"""

import math

import numpy as np

from teem.engine.native.marks import inline, shared

Pair = tuple[float, float]

# The leading parts end in zero bits, so that their whole multiples are exact.
_HALF_PI = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21)
_LOG_2 = (0.6931471805601177, -1.7239444525614835e-13)
_QUARTER_PI = (0.7853981633974483, 3.061616997868383e-17)
_ATAN_HALF = (0.4636476090008061, 2.2698777452961687e-17)
_TWO_THIRDS = (0.6666666666666666, 3.700743415417188e-17)
_HUGE, _TINY = float(1 << 500), 1 / (1 << 500)
_GROW, _SHRINK = float(1 << 600), 1 / (1 << 600)

# Taylor series, highest power first and without the leading terms, which are added with more care.
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, 0, -1))
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(9, 1, -1))
_ATAN = tuple((-1) ** n / (2 * n + 1) for n in range(14, 0, -1))
_EXP = tuple(1 / math.factorial(n) for n in range(13, 1, -1))
_LOG = tuple(2 / (2 * n + 1) for n in range(11, 1, -1))


@inline
def _series(x: float, terms: tuple[float, ...]) -> float:
    """Evaluate a polynomial two terms at a time, which halves the chain of operations that must wait."""
    total = terms[0] * x + terms[1]
    for index in range(2, len(terms), 2):
        total = total * (x * x) + (terms[index] * x + terms[index + 1])
    return total


@inline
def _sum(a: float, b: float) -> Pair:
    total = a + b
    b_taken = total - a
    return total, (a - (total - b_taken)) + (b - b_taken)


@inline
def _product(a: float, b: float) -> Pair:
    """Dekker's exact product, from halves of 26 bits."""
    a_spread, b_spread = a * 134217729.0, b * 134217729.0
    a_high, b_high = a_spread - (a_spread - a), b_spread - (b_spread - b)
    a_low, b_low = a - a_high, b - b_high
    return a * b, ((a_high * b_high - a * b) + a_high * b_low + a_low * b_high) + a_low * b_low


@inline
def _two_to(power: int) -> float:
    return float(np.int64((power + 1023) << 52).view(np.float64))


@inline
def _turned_sine(x: float, quarter_turns: int) -> float:
    """The sine of `x` and some quarter turns. Beyond 1.6e6 it is off by about the spacing of floats there."""
    if not abs(x) < 4e15:  # from here on, floats are too far apart to name an angle
        return float(quarter_turns) if abs(x) < math.inf else math.nan
    count = float(np.rint(x * (2 / math.pi)))
    rest, error = _sum(x - count * _HALF_PI[0], -count * _HALF_PI[1])
    rest, error = _sum(rest, error - count * _HALF_PI[2])
    quadrant, square = int(count) + quarter_turns, rest * rest
    if quadrant & 1:
        head = 1.0 - 0.5 * square
        value = head + ((1.0 - head) - 0.5 * square + square * square * _series(square, _COS) - rest * error)
    else:
        value = rest + (rest * square * _series(square, _SIN) + error * (1.0 - 0.5 * square))
    return -value if quadrant & 2 else value


@shared
def sin(x: float) -> float:
    return x if x == 0.0 else _turned_sine(x, 0)


@shared
def cos(x: float) -> float:
    return _turned_sine(x, 1)


@shared
def tan(x: float) -> float:
    return sin(x) / cos(x) if abs(x) < math.inf else math.nan


@shared
def atan2(y: float, x: float) -> float:
    if x != x or y != y:
        return math.nan
    is_steep = abs(y) > abs(x)
    rise, run = (abs(x), abs(y)) if is_steep else (abs(y), abs(x))
    if run == math.inf or run == 0.0:
        rise, run = (1.0 if rise == math.inf else 0.0), 1.0
    scale = 0.25 if run > _HUGE else _GROW if run < _TINY else 1.0
    rise, run = rise * scale, run * scale
    # The series is for the angle from the nearest of three slopes.
    slope, known = (1.0, _QUARTER_PI) if rise > 0.72 * run else (0.5, _ATAN_HALF)
    if rise < 0.3 * run:
        slope, known = 0.0, (0.0, 0.0)
    rest = (rise - slope * run) / (run + slope * rise)
    small = rest + (rest * (rest * rest) * _series(rest * rest, _ATAN) + known[1])
    eighths, sign = (2.0, -1.0) if is_steep else (0.0, 1.0)
    if math.copysign(1.0, x) < 0.0:
        eighths, sign = 4.0 - eighths, -sign
    head, error = _sum(eighths * _QUARTER_PI[0], sign * known[0])
    return math.copysign(head + (sign * small + (error + eighths * _QUARTER_PI[1])), y)


@shared
def atan(x: float) -> float:
    return atan2(x, 1.0)


@shared
def asin(x: float) -> float:
    return atan2(x, math.sqrt((1.0 - x) * (1.0 + x))) if abs(x) <= 1.0 else math.nan


@shared
def acos(x: float) -> float:
    return atan2(math.sqrt((1.0 - x) * (1.0 + x)), x) if abs(x) <= 1.0 else math.nan


@inline
def _exp_parts(x: float, error: float) -> tuple[int, float, float]:
    """Split e to the power of a pair as `2**power * (1 + rest + tail)`."""
    count = float(np.rint(x * 1.4426950408889634))
    rest, error = _sum(x - count * _LOG_2[0], error - count * _LOG_2[1])
    return int(count), rest, rest * rest * _series(rest, _EXP) + error * (1.0 + rest)


@inline
def _exp_of_pair(x: float, error: float) -> float:
    if not abs(x) < 750.0:
        return math.inf if x > 0.0 else 0.0 if x < 0.0 else math.nan
    power, rest, tail = _exp_parts(x, error)
    head, error = _sum(1.0, rest)
    # In two steps, since the whole power of two may be out of range when the result is not.
    return (head + (error + tail)) * _two_to(power >> 1) * _two_to(power - (power >> 1))


@shared
def exp(x: float) -> float:
    return _exp_of_pair(x, 0.0)


@shared
def expm1(x: float) -> float:
    if not 0.0 < abs(x) < 36.0:
        return x if x == 0.0 else exp(x) - 1.0 if x == x else math.nan
    power, rest, tail = _exp_parts(x, 0.0)
    head, error = _sum(1.0 - _two_to(-power), rest)
    return (head + (error + tail)) * _two_to(power)


@inline
def _log_pair(x: float) -> Pair:
    """The logarithm of a positive, finite number, with the ten more bits that `pow` needs."""
    bits = int(np.float64(x * _GROW if x < _TINY else x).view(np.int64))
    power = (bits - 0x3FE6A09E667F3BCD) >> 52  # which leaves a factor from √½ up to √2
    factor = float(np.int64(bits - (power << 52)).view(np.float64))
    count = float(power - 600 if x < _TINY else power)
    # log(factor) = 2 s + 2/3 s³ + 2/5 s⁵ + ...
    divisor, divisor_error = _sum(factor, 1.0)
    s = (factor - 1.0) / divisor
    back, back_error = _product(s, divisor)
    s_error = ((factor - 1.0) - back - back_error - s * divisor_error) / divisor
    square, square_error = _product(s, s)
    cube, cube_error = _product(s, square)
    second, tail = _product(cube, _TWO_THIRDS[0])
    tail += cube * _TWO_THIRDS[1] + (cube_error + s * square_error) * _TWO_THIRDS[0]
    tail += 2.0 * s_error * (1.0 + square) + count * _LOG_2[1] + cube * square * _series(square, _LOG)
    head, first_error = _sum(count * _LOG_2[0], 2.0 * s)
    head, second_error = _sum(head, second)
    return _sum(head, first_error + second_error + tail)


@shared
def log(x: float) -> float:
    if 0.0 < x < math.inf:
        return _log_pair(x)[0]
    return x if x > 0.0 else -math.inf if x == 0.0 else math.nan


@shared
def pow(x: float, y: float) -> float:
    if y == 0.0 or x == 1.0:
        return 1.0
    is_whole = np.floor(y) == y
    if x != x or y != y or (-math.inf < x < 0.0 and not is_whole):
        return math.nan
    size = abs(x)
    if 0.0 < size < math.inf and abs(y) < _HUGE:
        logarithm, logarithm_error = _log_pair(size)
        exponent, error = _product(y, logarithm)
        size = _exp_of_pair(exponent, error + y * logarithm_error)
    elif size != 1.0:
        size = math.inf if (size > 1.0) == (y > 0.0) else 0.0
    is_odd = is_whole and np.floor(0.5 * y) != 0.5 * y
    return math.copysign(size, x) if is_odd else size


@shared
def hypot(x: float, y: float) -> float:
    if not (abs(x) < math.inf and abs(y) < math.inf):
        return math.inf if abs(x) == math.inf or abs(y) == math.inf else math.nan
    size = abs(x) + abs(y)
    scale, back = (_SHRINK, _GROW) if size > _HUGE else (_GROW, _SHRINK) if size < _TINY else (1.0, 1.0)
    x, y = x * scale, y * scale
    return math.sqrt(x * x + y * y) * back
