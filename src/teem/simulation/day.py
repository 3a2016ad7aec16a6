"""The time of day, which moves the sun and wakes the animals."""

import math

from teem.routines.resources import HOURS
from teem.settings import Settings, setting
from teem.simulation.view import Sky

NOON = 12
_DEEPEST_SUN = -10.0
# The sun moves in steps of this many degrees, so that what is drawn of its light can be kept for a while.
_SUN_STEP = 0.5


class Day(Settings):
    """The time of day. The sun rises in the east at 6, and sets at 18."""

    hour: float = setting(12.0, "The hour at time 0.", unit="h", ge=0, le=HOURS)
    length: float = setting(86400.0, "The length of a whole day and night.", unit="s", ge=1, le=1e15)
    noon_elevation: float = setting(55.0, "How high the sun gets, in the south.", unit="°", gt=0, le=90)


def sky_at(day: Day, sky: Sky, hour: float) -> Sky:
    angle, tilt = (hour - NOON) * math.tau / HOURS, math.radians(day.noon_elevation)
    east, south, up = -math.sin(angle), math.cos(angle) * math.cos(tilt), math.cos(angle) * math.sin(tilt)
    azimuth, elevation = (
        round(math.degrees(each) / _SUN_STEP) * _SUN_STEP
        for each in (math.atan2(east, -south) % math.tau, math.asin(up))
    )
    return sky.model_copy(update={"sun_azimuth": azimuth, "sun_elevation": max(elevation, _DEEPEST_SUN)})
