"""Meshes and deformers, baked to pose tables."""
