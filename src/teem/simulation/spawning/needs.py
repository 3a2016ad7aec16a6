"""What placing has to know of a group's species."""

from teem.behaviors.depth_band import DepthBand
from teem.behaviors.height_band import HeightBand
from teem.behaviors.separation import Separation
from teem.engine.native.intrinsics import node_of, viewed
from teem.engine.native.marks import native
from teem.engine.runtime.documents import Node, text_of
from teem.engine.runtime.text import refuse
from teem.locomotion.room import Needs, Room
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.tuning import Tuning

_SPACING_PER_SEPARATION = 1.2
_SPACING_PER_RADIUS = 8.0


@native
def room_for(environment: EnvironmentData, group: GroupData) -> Room:
    region = environment.regions[group.tuning.medium]
    if region is None:
        refuse(f"this world has no room for group '{group.name}' in its medium; pack it with such a species")
    return Room(group.heap, region.space, environment.habitat_data.solids, _needs_of(group.tuning))


@native
def species_name(group: GroupData) -> str:
    return text_of(group.tuning.species["name"], group.name)


@native
def spacing_of(tuning: Tuning, radius: float) -> float:
    """The distance at which neighbors start, in m, if the largest has this radius."""
    node, scale = _behavior(tuning, "separation")
    if node is None:
        return _SPACING_PER_RADIUS * radius * tuning.lead.body.radius / tuning.ball_radius
    return _SPACING_PER_SEPARATION * viewed(Separation, node, scale).radius


@native
def _needs_of(tuning: Tuning) -> Needs:
    growth, size, largest = 0.0, 0.0, ""
    for cohort in tuning.cohorts:
        growth = max(growth, (1 + cohort.profile.body.size_spread) * cohort.profile.scale)
    for kind in tuning.species["kinds"]:
        if kind.get("size", 1.0) > size:
            size, largest = kind.get("size", 1.0), kind["name"].text()
    (high, height_scale), (deep, depth_scale) = (
        _behavior(tuning, "height_band"),
        _behavior(tuning, "depth_band"),
    )
    heights, depths = viewed(HeightBand, high, height_scale), viewed(DepthBand, deep, depth_scale)
    usual = tuning.ball_radius
    radius = usual / tuning.lead.scale * growth * size
    return Needs(
        largest, radius, usual, (heights.min, heights.max), high is not None, (depths.min, depths.max)
    )


@native
def _behavior(tuning: Tuning, name: str) -> tuple[Node | None, float]:
    """The settings and the scale of the first cohort that has it. With None, a view gives the defaults."""
    for cohort in tuning.cohorts:
        if name in node_of(cohort.profile.behaviors):
            return node_of(cohort.profile.behaviors)[name], cohort.profile.scale
    return node_of(tuning.lead.behaviors)[name], tuning.lead.scale
