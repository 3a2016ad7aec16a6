"""The body plan of a bat."""

from teem.body_plans.base import BodyPlan
from teem.meshes.coloring import Share as Share
from teem.readers.heading import HeadingHints as HeadingHints
from teem.settings import Settings as Settings
from teem.settings import setting as setting

PLAN: BodyPlan[None] = BodyPlan(
    foot_depth=lambda _: 0.2,
    has_part_colors=False,
    hanging_depth=0.44,
    deformer="control_points",
)
