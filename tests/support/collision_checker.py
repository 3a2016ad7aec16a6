"""A judge of movement against triangles. It shares no code or method with teem: a grid, and closed forms."""

import itertools

import numba
import numpy as np

# float32 moves, and triangles that stand for curved surfaces, are good to about this.
TOLERANCE_M = 1e-3
_MOST_CELLS_ACROSS = 512


def terrain_triangles(terrain):
    rows, columns = terrain.grid.shape
    x, y = (
        terrain.origin[axis] + terrain.spacing[axis] * np.arange(n) for axis, n in ((0, columns), (1, rows))
    )
    points = np.dstack([*np.meshgrid(x, y), terrain.grid])
    south_west, south_east, north_west, north_east = (
        points[:-1, :-1],
        points[:-1, 1:],
        points[1:, :-1],
        points[1:, 1:],
    )
    halves = [south_west, south_east, north_east], [south_west, north_east, north_west]
    return np.concatenate([np.stack(half, axis=2).reshape(-1, 3, 3) for half in halves])


class Checker:
    """Triangles, filed in the columns of a grid over the map."""

    def __init__(self, triangles):
        self.triangles = np.ascontiguousarray(triangles, np.float64)
        self.low, self.high = self.triangles.min(axis=1), self.triangles.max(axis=1)
        self.side = min(int(len(self.triangles) ** 0.5), _MOST_CELLS_ACROSS)
        self.origin = self.low.min(axis=0)[:2]
        self.cell = max((self.high.max(axis=0)[:2] - self.origin).max(), 1.0) / self.side
        first, last = self._cells(self.low), self._cells(self.high)
        self.starts, self.members = _file(first, last, self.side + 1)

    def _cells(self, points):
        return np.clip((points[:, :2] - self.origin) // self.cell, 0, self.side).astype(np.int64)

    def distances(self, starts, ends, reach):
        """How near each straight move comes to a triangle: 0 if it crosses one, and at most `reach`."""
        low, high = np.minimum(starts, ends) - reach, np.maximum(starts, ends) + reach
        grid = self._cells(low), self._cells(high), self.side + 1, self.starts, self.members
        return _distances(
            np.array(starts), np.array(ends), float(reach), *grid, self.triangles, self.low, self.high
        )


def body_radii(group):
    body = group.species.body
    return max(body.length, body.span) / 2 * group.poses().size.astype(float)


def count_violations(world, group, checker, ticks):
    """Run, and count the moves in which a body overlapped a triangle."""
    radii, before, violations = body_radii(group), group.positions, 0
    for _ in range(ticks):
        world.step(1 / world.tick_rate)
        after = group.positions
        assert np.isfinite(after).all()
        violations += (checker.distances(before, after, radii.max()) < radii - TOLERANCE_M).sum()
        before = after
    return violations


def longest_stay_s(track, distance, dt):
    """The longest that any animal of a (frames, n, 3) track keeps within `distance` of where it was."""
    staying = np.ones((len(track), track.shape[1]), bool)
    for lag in itertools.count(1):
        staying = staying[:-1] & (np.linalg.norm(track[lag:] - track[:-lag], axis=2) <= distance)
        if not staying.any():
            return (lag - 1) * dt


@numba.njit(cache=True)
def _file(first, last, side):
    starts = np.zeros(side * side + 1, np.int64)
    for index in range(len(first)):
        for x in range(first[index, 0], last[index, 0] + 1):
            for y in range(first[index, 1], last[index, 1] + 1):
                starts[x * side + y + 1] += 1
    starts = np.cumsum(starts)
    members, filled = np.empty(starts[-1], np.int64), starts.copy()
    for index in range(len(first)):
        for x in range(first[index, 0], last[index, 0] + 1):
            for y in range(first[index, 1], last[index, 1] + 1):
                members[filled[x * side + y]] = index
                filled[x * side + y] += 1
    return starts, members


@numba.njit(cache=True)
def _minus(a, b):
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@numba.njit(cache=True)
def _dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@numba.njit(cache=True)
def _cross(a, b):
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@numba.njit(cache=True)
def _along(a, way, share):
    return a[0] + way[0] * share, a[1] + way[1] * share, a[2] + way[2] * share


@numba.njit(cache=True)
def _between_segments(p, q, r, s):
    u, v, w = _minus(q, p), _minus(s, r), _minus(p, r)
    uu, uv, vv, uw, vw = _dot(u, u) + 1e-30, _dot(u, v), _dot(v, v) + 1e-30, _dot(u, w), _dot(v, w)
    skew = uu * vv - uv * uv
    first = min(max((uv * vw - uw * vv) / skew, 0.0), 1.0) if skew > 0 else 0.0
    second = min(max((uv * first + vw) / vv, 0.0), 1.0)
    first = min(max((uv * second - uw) / uu, 0.0), 1.0)
    gap = _minus(_along(p, u, first), _along(r, v, second))
    return np.sqrt(_dot(gap, gap))


@numba.njit(cache=True)
def _is_over(point, a, b, c, normal):
    return (
        _dot(_cross(_minus(b, a), _minus(point, a)), normal) >= 0
        and _dot(_cross(_minus(c, b), _minus(point, b)), normal) >= 0
        and _dot(_cross(_minus(a, c), _minus(point, c)), normal) >= 0
    )


@numba.njit(cache=True)
def _to_triangle(p, q, a, b, c):
    least = min(_between_segments(p, q, a, b), _between_segments(p, q, b, c), _between_segments(p, q, c, a))
    normal = _cross(_minus(b, a), _minus(c, a))
    area = np.sqrt(_dot(normal, normal))
    if area < 1e-14:
        return least
    from_p, from_q = _dot(_minus(p, a), normal) / area, _dot(_minus(q, a), normal) / area
    if from_p * from_q < 0 and _is_over(_along(p, _minus(q, p), from_p / (from_p - from_q)), a, b, c, normal):
        return 0.0
    if _is_over(p, a, b, c, normal):
        least = min(least, abs(from_p))
    if _is_over(q, a, b, c, normal):
        least = min(least, abs(from_q))
    return least


@numba.njit(cache=True)
def _point(row):
    return row[0], row[1], row[2]


@numba.njit(cache=True)
def _distances(starts, ends, reach, first, last, side, cell_starts, members, triangles, low, high):
    found, last_tested_for = np.full(len(starts), reach), np.full(len(triangles), -1)
    for row in range(len(starts)):
        p, q = _point(starts[row]), _point(ends[row])
        for x in range(first[row, 0], last[row, 0] + 1):
            for index in members[
                cell_starts[x * side + first[row, 1]] : cell_starts[x * side + last[row, 1] + 1]
            ]:
                is_near, last_tested_for[index] = last_tested_for[index] != row, row
                for axis in range(3):
                    is_near &= low[index, axis] - reach <= max(p[axis], q[axis])
                    is_near &= high[index, axis] + reach >= min(p[axis], q[axis])
                if is_near:
                    a, b, c = triangles[index]
                    found[row] = min(found[row], _to_triangle(p, q, _point(a), _point(b), _point(c)))
    return found
