"""What water and wind do to the land: gullies, deserts and dunes. The units are those of `landforms`."""

import math
from typing import NamedTuple

from teem.engine.native.marks import shared
from teem.generators.landforms import RULED_OUT, Plan, Relief, home_share, relief_at
from teem.generators.point_noise import mix, norm, octave, ramp, shown, stripes, swell, wave

# Each set of gullies, and its strength among hills and among mountains.
_GULLIES = (
    (octave("corries", 820), 0.0, 0.9),
    (octave("ravines", 370), 0.6, 1.0),
    (octave("gullies", 170), 1.0, 1.0),
    (octave("furrows", 76), 0.65, 0.9),
    (octave("rills", 33), 0.0, 0.75),
)
_DEPTH_PER_WIDTH = 0.16
# On gentler slopes than these, among hills and among mountains, gullies fade out.
_HILL_RUNOFF, _MOUNTAIN_RUNOFF = 0.12, 0.36
_PINCHING_WIDTH_M = 800.0
_BRANCHING = 0.85
_LEAST_FLANK = 0.15
_FULL_HOLLOWS_CUTTING = 0.085
_LEVEL = 1e-9

_DESERTS, _FRINGES = octave("deserts", 8200), octave("fringes", 420)
_HIGHEST_DUNES_M, _DUNES_END_M, _DESERTS_END_M = 110.0, 190.0, 420.0
_DUNE_BENDS, _DUNE_KINKS, _DUNE_SIZES = octave("bends", 330), octave("kinks", 105), octave("dunes", 210)
_DUNE_PERIOD_M, _DUNE_HEIGHT_M = 105.0, 9.0
_WINDWARD_SHARE = 0.7
_BUMPS, _BUMP_HEIGHT_M = octave("bumps", 61), 0.22
_CRAGS, _CRAG_HEIGHT_M, _CRAG_BUMPS, _CRAGS_FROM = octave("crags", 210), 7.0, 8.0, 0.2
# Waves smooth the ground that is this near the sea's level, less and less up to the second height.
_SWASH_M, _SWASH_END_M = 2.0, 12.0


class Ground(NamedTuple):
    height: float
    slope: float
    hollow: float
    """How hollow the ground is, from about -1 on a spur to 1 in a gully."""
    desert: float
    """How dry the place is, from 0 to 1. Over a half is desert."""
    city: float
    """How urban the place is, from 0 to 1. Near 1 is city."""


@shared
def ground(plan: Plan, x: float, y: float, finest: float) -> Ground:
    """The ground without its lakes."""
    key = plan.key
    relief, rise_x, rise_y = relief_at(plan, x, y)
    height, slope, hollow = _gullied(plan, x, y, finest, relief, rise_x, rise_y)
    desert = 0.0
    if plan.desert < RULED_OUT:
        drought = swell(key, _DESERTS, x, y) - plan.desert
        drought = mix(drought, min(drought, -0.8), home_share(x, y))
        drought -= 2 * ramp(height, _HIGHEST_DUNES_M, _DESERTS_END_M)
        desert = ramp(drought + 0.05 * swell(key, _FRINGES, x, y) - 0.07 * hollow, -0.3, 0.3)
    sand = ramp(desert, 0.55, 1.0) * relief.land * ramp(relief.city, 0.5, 0.0)
    sand *= ramp(height, _DUNES_END_M, _HIGHEST_DUNES_M) * shown(_DUNE_PERIOD_M, finest)
    if sand > 0:
        height += sand * _dunes(plan, x, y)
    bumps = _BUMP_HEIGHT_M * shown(_BUMPS.width, finest) * swell(key, _BUMPS, x, y)
    if relief.rugged > _CRAGS_FROM:
        crags = _CRAG_HEIGHT_M * shown(_CRAGS.width, finest) * (0.8 - abs(swell(key, _CRAGS, x, y)))
        bumps = mix(bumps, crags + _CRAG_BUMPS * bumps, ramp(relief.rugged, _CRAGS_FROM, 0.9) * relief.crest)
    height += bumps * (0.2 + 0.8 * ramp(abs(height), _SWASH_M, _SWASH_END_M)) * (1 - 0.8 * relief.city)
    return Ground(height, slope, hollow, desert, relief.city)


@shared
def _gullied(
    plan: Plan, x: float, y: float, finest: float, relief: Relief, rise_x: float, rise_y: float
) -> tuple[float, float, float]:
    """The height, the slope and the hollowness once gullies are cut into a relief that rises so.

    Stripes run straight downhill, and each finer set runs down the sides of the last, so that they branch.
    On crests and in beds, where downhill has no clear direction, a set only sharpens what is there.
    """
    height, steepness = relief.height, norm(rise_x, rise_y) + _LEVEL
    runoff, flank = steepness / mix(_HILL_RUNOFF, _MOUNTAIN_RUNOFF, relief.rugged), 1.0
    flow_x, flow_y = rise_x / steepness, rise_y / steepness
    profile, hollow = relief.crest - 0.5, 0.0
    alpine = ramp(relief.rugged, 0.03, 0.5)
    for gullies, among_hills, among_mountains in _GULLIES:
        strength = mix(among_hills, among_mountains, alpine) * shown(gullies.width, finest)
        depth = relief.cutting * strength * _DEPTH_PER_WIDTH
        if depth == 0:
            continue
        per_flow = 1 / (norm(flow_x, flow_y) + _LEVEL)
        across_x, across_y = -flow_y * per_flow, flow_x * per_flow
        cosine, sine = stripes(plan.key, gullies, x, y, across_x, across_y)
        presence = min(1.5 * strength, 1.0)
        # Wide gullies need a steeper slope, as they would pinch together around a summit.
        clarity = flank * ramp(runoff, 0.0, 0.8 + gullies.width * (1 / _PINCHING_WIDTH_M))
        profile = mix(profile, cosine, clarity * presence)
        height += depth * gullies.width * profile
        hollow -= 0.3 * profile * strength
        side = 2 * math.pi * depth * clarity * sine
        rise_x, rise_y = rise_x - side * across_x, rise_y - side * across_y
        # Turning by nearly the whole angle at once, and not with the sine, keeps the side gullies straight.
        turn = _BRANCHING * presence * sine / (abs(sine) + 0.3)
        flow_x, flow_y = flow_x - turn * across_x, flow_y - turn * across_y
        flank = mix(flank, mix(_LEAST_FLANK, 1.0, flank * (2 - flank) * ramp(abs(sine), 0.0, 0.6)), presence)
    return height, norm(rise_x, rise_y), hollow * min(relief.cutting / _FULL_HOLLOWS_CUTTING, 1.0)


@shared
def _dunes(plan: Plan, x: float, y: float) -> float:
    """Winding crests across the wind, with a long windward side and a short slip face."""
    bends = 0.4 * swell(plan.key, _DUNE_BENDS, x, y) + 0.08 * swell(plan.key, _DUNE_KINKS, x, y)
    phase = ((x * plan.toward_x + y * plan.toward_y) / _DUNE_PERIOD_M + bends) % 1.0
    climb = min(phase / _WINDWARD_SHARE, (1 - phase) / (1 - _WINDWARD_SHARE))
    profile = mix(0.5 - 0.5 * wave(climb / 2), climb * climb, 0.4)
    return _DUNE_HEIGHT_M * profile * ramp(swell(plan.key, _DUNE_SIZES, x, y), -2.0, 1.3)
