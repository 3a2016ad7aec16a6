"""The body plan of a bat."""

from teem.body_plans.base import BodyPlan

PLAN: BodyPlan[None] = BodyPlan(
    foot_depth=lambda _: 0.2,
    has_part_colors=False,
    hanging_depth=0.44,
    deformer="control_points",
    screen_pixels=44,
)
