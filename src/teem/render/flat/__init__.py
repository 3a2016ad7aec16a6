"""The painters of a 2D world, seen from above or from the side."""
