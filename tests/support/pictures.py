"""Small pictures of worlds, and a pinhole camera that says where things must show in them."""

import numpy as np

import teem
from teem.render import Renderer

SIZE = (320, 180)
MAGENTA = {"color": "#ff00ff", "color_spread": 0, "size_spread": 0}
NOON = teem.Sky(sun_elevation=80, haze=0, clouds=0)
GRAY = np.full((2, 2, 3), 90, np.uint8)
FAR_OUT = np.array([1e7, -1e7, 0])


def project(camera, points, size=SIZE):
    """Rows of column and row in pixels, which are NaN behind the camera."""
    forward = np.subtract(camera.target, camera.position)
    right = np.cross(forward, (0, 0, 1)) if forward[:2].any() else np.array([1.0, 0, 0])
    axes = np.array([right, np.cross(forward, right), forward])
    local = np.subtract(points, camera.position) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T
    focal = size[1] / 2 / np.tan(np.radians(camera.field_of_view) / 2)
    return np.divide(size, 2) + focal * local[:, :2] / np.where(local[:, 2:] > 0, local[:, 2:], np.nan)


def in_frame(camera, points):
    pixels = project(camera, points)
    return ((pixels > 0) & (pixels < SIZE)).all(axis=1)


def magenta(picture):
    red, green, blue = np.moveaxis(picture.astype(int), -1, 0)
    return np.minimum(red, blue) - green


def draw(world, camera=None, size=SIZE):
    with Renderer(world, size) as renderer:
        return renderer.draw(camera)


def from_above(height, at=(0, 0)):
    return teem.Camera(position=(*at, height), target=(*at, 0))


def place(terrain=None, sky=NOON, **habitat):
    return teem.World(teem.Habitat(terrain, **habitat), threads=1, sky=sky)


def waves(xy):
    return 12 * np.sin(xy[:, 0] / 9) * np.cos(xy[:, 1] / 13) + 40 * np.sin(xy[:, 0] / 170)
