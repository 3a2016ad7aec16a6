"""The body plan of a frog."""

from teem.body_plans.base import BodyPlan

FOOT_DEPTH = 0.25

PLAN: BodyPlan[None] = BodyPlan(
    foot_depth=lambda _: FOOT_DEPTH,
    marked_parts=("body", "legs"),
    main_clip="walk",
    deformer="still",
    floats=lambda _: True,
    hides=True,
    screen_pixels=30,
)
