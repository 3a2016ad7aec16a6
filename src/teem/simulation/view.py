"""How a world is lit and looked at. Neither changes what the animals do."""

import itertools
import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import pydantic

from teem.errors import unknown
from teem.settings import Coordinate, SettingError, Settings, setting, text_keys

STEEPEST_ELEVATION = 89.0  # degrees
LEAST_DISTANCE_M, MOST_DISTANCE_M = 0.02, 1e7
NARROWEST_VIEW, WIDEST_VIEW = 0.1, 150  # degrees
_USUAL_VIEW = 40.0  # degrees
_USUAL_SENSOR_MM = 36.0  # Blender's
_LEAST_TARGET_DISTANCE_M = 1e-6
_MOST_KEYFRAMES = 100_000

Place = tuple[Coordinate, Coordinate, Coordinate]
_Shift = Annotated[float, pydantic.Field(ge=-10, le=10)]
_SensorFit = Literal["auto", "horizontal", "vertical"]


def _field_of_view() -> Any:
    about = "From the picture's bottom to its top."
    return setting(_USUAL_VIEW, about, unit="°", ge=NARROWEST_VIEW, le=WIDEST_VIEW)


def _focal_length() -> Any:
    return setting(None, "In place of `field_of_view`.", unit="mm", ge=1, le=10_000)


def _sensor_size() -> Any:
    about = "With `focal_length`, the sensor's side that `sensor_fit` names."
    return setting(_USUAL_SENSOR_MM, about, unit="mm", ge=1, le=1000)


def _sensor_fit() -> Any:
    return setting("auto", 'The side of the picture that `sensor_size` spans. "auto" is the longer.')


def _roll() -> Any:
    about = "Counterclockwise about its line of sight, seen from behind."
    return setting(0.0, about, unit="°", ge=-1e6, le=1e6)


def _shift() -> Any:
    return setting((0, 0), "Lens shift: how far the frame moves right and up, in heights of the picture.")


def _with_one_lens(camera: Any) -> Any:
    # A saved camera has every key, so only a value that isn't the default counts as given.
    if camera.focal_length is not None and camera.field_of_view != _USUAL_VIEW:
        raise ValueError("focal_length and field_of_view say the same thing; remove one of them")
    if camera.focal_length is None and (camera.sensor_size, camera.sensor_fit) != (_USUAL_SENSOR_MM, "auto"):
        raise ValueError("sensor_size and sensor_fit need a focal_length; add one, or remove them")
    return camera


def _distance(about: str) -> Any:
    return setting(None, about, unit="m", ge=LEAST_DISTANCE_M, le=MOST_DISTANCE_M)


def _elevation(default: float) -> Any:
    about = "How steeply it looks down."
    return setting(default, about, unit="°", ge=-STEEPEST_ELEVATION, le=STEEPEST_ELEVATION)


class Sky(Settings):
    """The sun and the air. The colors of sky and light follow the sun's elevation."""

    sun_azimuth: float = setting(
        250.0, "Where the sun stands, clockwise from north: 90 is east.", unit="°", ge=-360, le=360
    )
    sun_elevation: float = setting(
        14.0, "The sun's height above the horizon. Under about 8 it is dusk.", unit="°", ge=-10, le=90
    )
    haze: float = setting(1.0, "How thick the air is: 0 is clear, 1 a fair day and 10 mist.", ge=0, le=100)
    clouds: float = setting(0.4, "How much of the sky has thin, high cloud.", ge=0, le=1)


class Camera(Settings):
    """A fixed camera. Unless it rolls, Z is up in its picture, or north if it looks straight down."""

    position: Place = setting(..., "Where the camera is.", unit="m")
    target: Place = setting(..., "What it looks at.", unit="m")
    field_of_view: float = _field_of_view()
    focal_length: float | None = _focal_length()
    sensor_size: float = _sensor_size()
    sensor_fit: _SensorFit = _sensor_fit()
    roll: float = _roll()
    shift: tuple[_Shift, _Shift] = _shift()

    _has_one_lens = pydantic.model_validator(mode="after")(_with_one_lens)

    @pydantic.model_validator(mode="after")
    def _looks_somewhere(self) -> Self:
        if math.dist(self.position, self.target) < _LEAST_TARGET_DISTANCE_M:
            raise ValueError("position and target are the same point; move one of them")
        return self


class OrbitCamera(Settings):
    """A camera that circles the animals, or a point."""

    kind: Literal["orbit"] = "orbit"
    target: Place | None = setting(None, "What it circles. By default, the main crowd.", unit="m")
    distance: float | None = _distance("From the target. By default, enough to frame the crowd.")
    bearing: float = setting(180.0, "Where it stands at time 0, clockwise from north.", unit="°")
    elevation: float = _elevation(10.0)
    speed: float = setting(10.0, "Clockwise, seen from above.", unit="°/s", ge=-3600, le=3600)
    field_of_view: float = _field_of_view()
    focal_length: float | None = _focal_length()
    sensor_size: float = _sensor_size()
    sensor_fit: _SensorFit = _sensor_fit()
    roll: float = _roll()
    shift: tuple[_Shift, _Shift] = _shift()

    _has_one_lens = pydantic.model_validator(mode="after")(_with_one_lens)


class FollowCamera(Settings):
    """A camera that flies with one animal."""

    kind: Literal["follow"] = "follow"
    animal: int | str | None = setting(
        None, "Its id, or a group's name for one in its midst. By default, the first group."
    )
    distance: float | None = _distance("From the animal. By default, it suits the animal's size.")
    bearing: float = setting(50.0, "0 is behind the animal, 90 on its left and 180 ahead.", unit="°")
    elevation: float = _elevation(12.0)
    lag: float = setting(0.8, "How long it takes to swing after a turn.", unit="s", ge=0, le=1e6)
    field_of_view: float = _field_of_view()
    focal_length: float | None = _focal_length()
    sensor_size: float = _sensor_size()
    sensor_fit: _SensorFit = _sensor_fit()
    roll: float = _roll()
    shift: tuple[_Shift, _Shift] = _shift()

    _has_one_lens = pydantic.model_validator(mode="after")(_with_one_lens)


class Keyframe(Camera):
    """Where a keyframed camera is at one time."""

    time: float = setting(..., "On the world's clock.", unit="s", ge=0, le=1e12)


class KeyframedCamera(Settings):
    """A camera that glides through its keyframes, and stands still before the first and after the last."""

    kind: Literal["keyframed"] = "keyframed"
    keyframes: tuple[Keyframe, ...] = setting(
        ..., "Tables of `time` and a fixed camera's keys.", max_length=_MOST_KEYFRAMES
    )

    @pydantic.field_validator("keyframes", mode="before")
    @classmethod
    def _are_in_order(cls, tables: Any) -> Any:
        if not isinstance(tables, list | tuple) or not tables:
            raise ValueError("should be a list of tables, each with a time, a position and a target")
        keyframes = [_keyframe(table, number) for number, table in enumerate(tables, 1)]
        for early, late in itertools.pairwise(keyframes):
            if late.time <= early.time:
                raise ValueError(f"time {late.time:g} comes after {early.time:g}; list them by rising time")
        return keyframes


AnyCamera = Camera | OrbitCamera | FollowCamera | KeyframedCamera

CAMERA_KINDS: dict[str, type[AnyCamera]] = {
    "fixed": Camera,
    "orbit": OrbitCamera,
    "follow": FollowCamera,
    "keyframed": KeyframedCamera,
}
_TELLING_KEYS = {"keyframes": "keyframed", "animal": "follow", "speed": "orbit"}


def checked_camera(camera: Any) -> AnyCamera | None:
    """A camera from itself, or from a table whose `kind` or keys say which it is."""
    if camera is None or isinstance(camera, AnyCamera):
        return camera
    if not isinstance(camera, Mapping):
        fault = f"should be a Camera, such as Camera(position=…, target=…) or OrbitCamera(), not {camera!r}"
        raise SettingError(fault, ("camera",))
    table = text_keys(camera)
    kind = table.pop("kind", next((kind for key, kind in _TELLING_KEYS.items() if key in table), "fixed"))
    if not isinstance(kind, str) or kind not in CAMERA_KINDS:
        raise SettingError(unknown("kind", kind, CAMERA_KINDS), ("camera", "kind"))
    for key in table.keys() - CAMERA_KINDS[kind].model_fields.keys():
        if owners := [f'"{name}"' for name, each in CAMERA_KINDS.items() if key in each.model_fields]:
            fault = f"is not for the {kind} camera; remove it, or set kind = {' or '.join(owners)}"
            raise SettingError(fault, ("camera", key))
    try:
        return CAMERA_KINDS[kind](**table)
    except SettingError as error:
        raise error.within("camera") from None


def _keyframe(table: Any, number: int) -> Keyframe:
    if isinstance(table, Keyframe):
        return table
    if not isinstance(table, Mapping):
        raise ValueError(f"number {number} should be a table with a time, a position and a target")
    try:
        return Keyframe(**text_keys(table))
    except SettingError as error:
        raise ValueError(f"number {number}: {error}") from None
