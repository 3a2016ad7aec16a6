"""Searching space: neighbors among points, and queries against solids."""
