"""The field of view that a focal length gives, which depends on the picture's shape."""

import math
from typing import TypeVar

from teem.settings import SettingError
from teem.simulation.view import NARROWEST_VIEW, WIDEST_VIEW, Camera, FollowCamera, OrbitCamera

_Camera = TypeVar("_Camera", Camera, OrbitCamera, FollowCamera)
_KEYS = ("focal_length", "sensor_size", "sensor_fit")


def with_field_of_view(camera: _Camera, size: tuple[int, int]) -> _Camera:
    """The same camera for pictures of this shape, with a field of view in place of any focal length."""
    if camera.focal_length is None:
        return camera
    spanned = {"auto": max(size), "horizontal": size[0], "vertical": size[1]}[camera.sensor_fit]
    sensor_height = camera.sensor_size * size[1] / spanned
    degrees = math.degrees(2 * math.atan(sensor_height / 2 / camera.focal_length))
    if not NARROWEST_VIEW <= degrees <= WIDEST_VIEW:
        raise SettingError(
            f"{camera.focal_length:g} mm sees {degrees:.3g}° from bottom to top, and the limits are "
            f"{NARROWEST_VIEW}° and {WIDEST_VIEW}°; {'raise' if degrees > WIDEST_VIEW else 'lower'} it",
            ("camera", "focal_length"),
        )
    defaults = {key: Camera.model_fields[key].default for key in _KEYS}
    return camera.changed(field_of_view=degrees, **defaults)
