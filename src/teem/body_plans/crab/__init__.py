"""The body plan of a crab, which walks sideways."""

from teem.body_plans.base import BodyPlan

FOOT_DEPTH = 0.4

PLAN: BodyPlan[None] = BodyPlan(
    foot_depth=lambda _: FOOT_DEPTH,
    marked_parts=("body", "legs"),
    main_clip="walk",
    deformer="still",
    hides=True,
    screen_pixels=36,
)
