"""The body plan of a ray, which swims with its wings."""

from teem.body_plans.base import BodyPlan

PLAN: BodyPlan[None] = BodyPlan(
    foot_depth=lambda _: 0.08,
    marked_parts=("body",),
    lives_in_water=True,
    main_clip="swim",
    screen_pixels=80,
)
