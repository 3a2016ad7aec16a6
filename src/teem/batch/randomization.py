"""How a clip's light, camera and colors differ by seed. None of it changes what the animals do."""

import colorsys
import math
import random
from collections.abc import Collection
from typing import Any

import numpy as np

from teem.colors import rgb
from teem.render.camera.animal_finder import Drawables
from teem.render.lens import camera_at, camera_axes
from teem.render.renderer import Renderer
from teem.simulation.view import STEEPEST_ELEVATION, AnyCamera, Camera
from teem.simulation.world import World
from teem.species.body import Body

KINDS = ("light", "camera", "colors")

_SKY = {"sun_azimuth": (0.0, 360.0), "sun_elevation": (5.0, 75.0), "clouds": (0.0, 1.0)}
_HAZE_FACTORS = (0.4, 2.0)
_EXPOSURES = (0.8, 1.15)
_WARMTHS = (-0.07, 0.07)
_BEARINGS, _ELEVATIONS = (-30.0, 30.0), (-4.0, 12.0)  # degrees
_ZOOMS = (0.8, 1.5)
_PANS = (-0.12, 0.12)  # of the picture's height
_FIELDS_OF_VIEW = (0.1, 150.0)
_SHORT_OF_SOLIDS = 0.7
_DYE_SHARES, _DYE_SATURATIONS, _DYE_VALUES = (0.2, 0.8), (0.0, 0.8), (0.1, 0.95)


def _rng(seed: int, purpose: str) -> random.Random:
    return random.Random(f"{purpose} {seed}")


def vary_light(world: World, fixed: Collection[Any]) -> np.ndarray:
    """Change the sky but for its `fixed` keys, and return gains for the pictures' red, green and blue."""
    rng = _rng(world.seed, "light")
    sky = {key: rng.uniform(*ends) for key, ends in _SKY.items()}
    sky["haze"] = min(world.sky.haze * rng.uniform(*_HAZE_FACTORS), 100)
    world.sky = world.sky.changed(**{key: value for key, value in sky.items() if key not in fixed})
    return rng.uniform(*_EXPOSURES) * (1 + rng.uniform(*_WARMTHS) * np.array([1, 0, -1]))


def vary_colors(world: World) -> None:
    for name, group in world.groups.items():
        rng = _rng(world.seed, f"colors {name}")
        if kinds := group.species.kinds:
            group.set(kinds={key: {"body": _dyed(kind.body, rng)} for key, kind in kinds.items()})
        else:
            group.set(body=_dyed(group.species.body, rng))


def _dyed(body: Body, rng: random.Random) -> dict[str, Any]:
    """The body's main colors, moved part of the way to one random color. The markings stay."""
    hsv = rng.random(), rng.uniform(*_DYE_SATURATIONS), rng.uniform(*_DYE_VALUES)
    dye, share = np.array(colorsys.hsv_to_rgb(*hsv)), rng.uniform(*_DYE_SHARES)
    if body.model or body.sprite:
        files = (key for key in ("model", "sprite") if getattr(body, key))
        return {"color": _hex(dye / dye.max()), **{key: {"tint": share} for key in files}}
    if body.grays:
        own = [(np.full(3, gray), 1.0) for gray in np.linspace(*body.grays, 5)]
    else:
        own = [(np.array(rgb(color)), weight) for color, weight in body.palette or [(body.color, 1.0)]]
    return {"palette": [(_hex(color + share * (dye - color)), weight) for color, weight in own]}


def _hex(color: np.ndarray) -> str:
    return f"#{bytes(np.rint(255 * color).astype(np.uint8)).hex()}"


class JitteredRenderer(Renderer):
    """A renderer whose camera is swung about its target, zoomed and aimed a little aside."""

    def __init__(self, world: World, size: tuple[int, int], number: int, **options: Any) -> None:
        super().__init__(world, size, **options)
        rng = _rng(world.seed, f"camera {number}")
        self._bearing, self._elevation = rng.uniform(*_BEARINGS), rng.uniform(*_ELEVATIONS)
        self._zoom, self._pan = rng.uniform(*_ZOOMS), np.array([rng.uniform(*_PANS) for _ in range(2)])
        self._share = 1.0

    def _aim(self, camera: AnyCamera | None, drawables: Drawables) -> Camera:
        shot = super()._aim(camera, drawables)
        eye, target = np.array(shot.position), np.array(shot.target)
        height = 2 * math.tan(math.radians(shot.field_of_view) / 2)
        if self.world.dimensions == 3:
            eye = self._jittered(eye, target)
        aside = height * math.dist(eye, target) * self._pan @ camera_axes(target - eye)[:2]
        if self.world.dimensions == 2:
            eye += aside  # so that it still looks straight down
        field = np.clip(math.degrees(2 * math.atan(height / 2 / self._zoom)), *_FIELDS_OF_VIEW)
        return camera_at(eye, target + aside, float(field)).changed(roll=shot.roll, shift=shot.shift)

    def _jittered(self, eye: np.ndarray, target: np.ndarray) -> np.ndarray:
        east, north, up = eye - target
        bearing = math.degrees(math.atan2(east, north)) + self._bearing
        elevation = math.degrees(math.atan2(up, math.hypot(east, north))) + self._elevation
        elevation = max(-STEEPEST_ELEVATION, min(elevation, STEEPEST_ELEVATION))
        way = self._controller.eye(target, math.dist(eye, target), bearing, elevation) - eye
        scenery = self._controller.scenery
        if scenery.has_obstacles and (length := float(np.linalg.norm(way))):
            # It stays short of a wall once it has met one, or it would jump at every tree.
            free = float(scenery.free_lengths(eye, eye + way))
            self._share = min(self._share, _SHORT_OF_SOLIDS * free / length)
        return eye + self._share * way
