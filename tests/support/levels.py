"""Small levels that trap careless animals. Those with a start return it too."""

import teem


def sheet(*, x, width, height):
    """A wall of no thickness, across the X axis."""
    return teem.Box((0, width, height), at=(x, 0, 0))


def closed_room():
    return [teem.Box((9, 7, 3), at=(0, 0, 1.6), hollow=True)], (0, 0, 1.6)


def low_ceiling():
    return [teem.Box((400, 400, 0), at=(0, 0, 1.2))], (0, 0, 0.6)


def corner():
    """Two roofed walls that meet at 30°, straight ahead."""
    walls = [teem.Box((62, 0, 6), at=(-10, side * 8, 3), rotation=-15 * side) for side in (-1, 1)]
    return [*walls, teem.Box((80, 40, 0), at=(-10, 0, 5))], (5, 0, 2)


def wedge():
    """A ceiling that slopes down to the ground, straight ahead."""
    return [teem.Box((60, 400, 0), at=(0, 0, 2), rotation=(0, 8, 0))], (-5, 0, 1.3)


def dead_end(width):
    """A tunnel 4 m high that is open at x = 0, and closed at x = 40."""
    sides = [teem.Box((40, 0, 5), at=(20, side * width / 2, 1.5)) for side in (-1, 1)]
    return [*sides, teem.Box((40, width, 0), at=(20, 0, 4)), teem.Box((0, width, 5), at=(40, 0, 1.5))]


def wall_with_gap(y, width):
    return [teem.Box((1, 200, 100), at=(0, y + side * (100 + width / 2), 0)) for side in (-1, 1)]
