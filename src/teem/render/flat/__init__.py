"""Drawing a 2D world, from above or from the side."""
