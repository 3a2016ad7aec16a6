"""Saving and restoring a world."""
