"""Bringing animals into a world: where they start, and in what state."""
