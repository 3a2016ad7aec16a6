"""Keeping bodies out of solids, the ground and the bounds, whatever their steering asks."""
