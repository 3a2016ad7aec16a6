"""Sunlight, air and shadow maps."""
