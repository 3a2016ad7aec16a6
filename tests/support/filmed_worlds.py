"""Small worlds and a pinhole camera, for the tests of cameras, overlays and the viewer."""

import numpy as np

import teem

SIZE = (480, 270)
MAGENTA = {"color": "#ff00ff", "color_spread": 0, "size_spread": 0}
NOON = teem.Sky(sun_elevation=80, haze=0, clouds=0)
ALONE = {"cohesion": 0, "alignment": 0, "flock_attraction": 0, "flock_shape": 0}


@teem.routine(states=["fly", "approach", "rest"], weights={"approach": ALONE})
def visit_posts(animals, flight_time=0.5, rest_time=3.0):
    tired = animals.is_in("fly") & (animals.time_in_state > flight_time)
    animals.enter("approach", animals.reserve(tired, radius=300))
    animals.enter("rest", animals.is_in("approach") & (animals.distances < 0.02))
    rested = animals.is_in("rest") & (animals.time_in_state > rest_time)
    animals.release(rested)
    animals.enter("fly", rested)


def flock(count=30, **settings):
    world = teem.World(seed=1, sky=NOON)
    return world, world.add("starling", count=count, at=(0, 0, 50), body=MAGENTA, **settings)


def posts(birds=1):
    """Birds that fly to three perches, 4 m apart."""
    world = teem.World(teem.Habitat(terrain=teem.Terrain.flat(size=400)), seed=1, sky=NOON)
    world.add_perch([(-4, 0, 4), (0, 0, 4), (4, 0, 4)])
    return world, world.add("starling", count=birds, at=(-20, 0, 12), radius=2, routine="visit_posts")


def project(camera, points, size=SIZE):
    """Rows of column and row in pixels."""
    forward = np.subtract(camera.target, camera.position)
    right = np.cross(forward, (0, 0, 1)) if forward[:2].any() else np.array([1.0, 0, 0])
    axes = np.array([right, np.cross(forward, right), forward])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    local = np.subtract(np.atleast_2d(points), camera.position) @ axes.T
    focal = size[1] / 2 / np.tan(np.radians(camera.field_of_view) / 2)
    return np.divide(size, 2) + focal * local[:, :2] / local[:, 2:]


def channels(picture):
    return np.moveaxis(np.asarray(picture)[..., :3].astype(int), -1, 0)


def is_magenta(picture):
    red, green, blue = channels(picture)
    return np.minimum(red, blue) - green > 30


def is_red(picture):
    red, green, blue = channels(picture)
    return (red > 200) & (green < 70) & (blue < 70)
