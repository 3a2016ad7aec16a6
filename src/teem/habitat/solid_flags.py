"""The bits that a solid carries in the hierarchy, by which a sweep can pass over it."""

MOVING = 1
"""It moves in this tick."""
NO_FOOTING = 2
"""Animals sit on its perches, if it has any, and nowhere else on it."""
FOLIAGE = 4
"""It hides nothing."""
THREAT_BODY = 8
"""A threat stands in it, and so isn't hidden by it."""
