"""The bits that a solid carries in the hierarchy, by which a sweep can pass over it."""

MOVING = 1
"""The solid moves in this tick."""
NO_FOOTING = 2
"""Animals sit on the solid's perches, if it has any, and nowhere else on it."""
FOLIAGE = 4
"""The solid is plants, which don't block sight."""
THREAT_BODY = 8
"""A threat stands in the solid, and so isn't hidden by it."""
