"""The body plan of a jellyfish."""

from teem.body_plans.base import BodyPlan

PLAN: BodyPlan[None] = BodyPlan(
    foot_depth=lambda _: 0.5,
    marked_parts=("body",),
    lives_in_water=True,
    main_clip="swim",
    deformer="still",
    screen_pixels=48,
)
